#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "jbig.h"

/* The decoder aborts if it cannot allocate the image, so the header's sizes are limited. */
static int is_small(const unsigned char *header)
{
    return header[2] <= 8 && !header[4] && !header[5] && header[6] < 8 && !header[8] &&
           !header[9] && header[10] < 8;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 20)
        return 0;
    unsigned char *copy = memcpy(malloc(size), data, size);
    int result = copy[19] & JBG_VLENGTH ? jbg_newlen(copy, size) : JBG_EOK;
    if (result == JBG_EOK && is_small(copy)) {
        struct jbg_dec_state state;
        jbg_dec_init(&state);
        jbg_dec_in(&state, copy, size, NULL);
        jbg_dec_free(&state);
    }
    free(copy);
    return 0;
}
