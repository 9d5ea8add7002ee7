#include "ares_setup.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"

#include "ares_private.h"

static void print_bytes(const char *name, const void *bytes, size_t size)
{
    printf("%s ", name);
    for (size_t n = 0; n < size; n++)
        printf("%02x", ((const unsigned char *)bytes)[n]);
    printf("\n");
}

/* The library leaves the rest of an abbreviated address unset, so such a one is not printed. */
static void print_if_spelt_out(const char *name, const void *address, const char *text)
{
    char dotted[16];
    if (strstr(text, ares_inet_ntop(AF_INET, address, dotted, sizeof dotted)))
        printf("%s %s\n", name, dotted);
}

/* Only the bits of a pattern's prefix are set, and only they decide how answers are sorted. */
static void print_pattern(const struct apattern *pattern, const char *text)
{
    printf("family %d\n", pattern->family);
    if (pattern->type == PATTERN_MASK) {
        print_if_spelt_out("address", &pattern->addrV4, text);
        print_if_spelt_out("mask", &pattern->mask.addr4, text);
        return;
    }
    const unsigned char *bytes = (const unsigned char *)&pattern->addr;
    for (int bit = 0; bit < pattern->mask.bits; bit++)
        putchar('0' + (bytes[bit / 8] >> (7 - bit % 8) & 1));
    printf("\n");
}

int observe(const uint8_t *data, size_t size)
{
    ares_channel channel = open_channel();
    if (!channel)
        return 1;
    char *text = memcpy(calloc(size + 1, 1), data, size);
    int accepted = 0;
    for (int six = 0; six < 2; six++) {
        unsigned char address[16] = {0};
        if (ares_inet_pton(six ? AF_INET6 : AF_INET, text, address) == 1) {
            print_bytes("address", address, six ? 16 : 4);
            accepted = 1;
        }
    }
    if (ares_set_sortlist(channel, text) == ARES_SUCCESS) {
        for (int n = 0; n < channel->nsort; n++)
            print_pattern(&channel->sortlist[n], text);
        accepted |= channel->nsort > 0;
    }
    free(text);
    ares_destroy(channel);
    return !accepted;
}
