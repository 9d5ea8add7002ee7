#include <assert.h>
#include <string.h>

#include "channel.h"

static int round_trips(int family, const char *text)
{
    unsigned char address[16];
    char back[64];
    return ares_inet_pton(family, text, address) == 1 &&
           ares_inet_ntop(family, address, back, sizeof back) && !strcmp(back, text);
}

int main(void)
{
    unsigned char address[16];
    assert(round_trips(AF_INET, "192.0.2.1"));
    assert(round_trips(AF_INET6, "2001:db8::1"));
    assert(round_trips(AF_INET6, "::ffff:192.0.2.1"));
    assert(ares_inet_pton(AF_INET, "192.0.2.256", address) != 1);
    assert(ares_inet_pton(AF_INET6, "1::2::3", address) != 1);

    ares_channel channel = open_channel();
    assert(channel);
    struct ares_addr_port_node *servers;
    assert(ares_set_servers_ports_csv(channel, "192.0.2.1:54,[2001:db8::1]:55") == ARES_SUCCESS);
    assert(ares_get_servers_ports(channel, &servers) == ARES_SUCCESS);
    assert(servers->family == AF_INET && servers->udp_port == 54);
    assert(servers->next->family == AF_INET6 && !servers->next->next);
    ares_free_data(servers);

    struct ares_options options;
    int given;
    assert(ares_set_sortlist(channel, "10.0.0.0/8 192.0.2.0/255.255.255.0 fe80::/10") == 0);
    assert(ares_save_options(channel, &options, &given) == ARES_SUCCESS);
    assert(options.nsort == 3);
    ares_destroy_options(&options);
    ares_destroy(channel);
    return 0;
}
