#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"

/* Parses the text as an address, and as a sort list. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ares_channel channel = open_channel();
    if (!channel)
        return 0;
    char *text = memcpy(calloc(size + 1, 1), data, size);
    unsigned char address[16];
    ares_inet_pton(AF_INET, text, address);
    ares_inet_pton(AF_INET6, text, address);
    ares_set_sortlist(channel, text);
    free(text);
    ares_destroy(channel);
    return 0;
}
