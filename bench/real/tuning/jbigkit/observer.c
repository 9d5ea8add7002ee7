#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jbig.h"

/* The decoder aborts if it cannot allocate the image, so the header's sizes are limited. */
static int is_small(const unsigned char *header)
{
    return header[2] <= 8 && !header[4] && !header[5] && header[6] < 8 && !header[8] &&
           !header[9] && header[10] < 8;
}

int observe(const uint8_t *data, size_t size)
{
    if (size < 20)
        return 1;
    unsigned char *copy = memcpy(malloc(size), data, size);
    int result = copy[19] & JBG_VLENGTH ? jbg_newlen(copy, size) : JBG_EOK;
    int accepted = 0;
    if (result == JBG_EOK && is_small(copy)) {
        struct jbg_dec_state state;
        jbg_dec_init(&state);
        accepted = jbg_dec_in(&state, copy, size, NULL) == JBG_EOK;
        if (accepted) {
            printf("%lu %lu\n", jbg_dec_getwidth(&state), jbg_dec_getheight(&state));
            for (int plane = 0; plane < jbg_dec_getplanes(&state); plane++)
                fwrite(jbg_dec_getimage(&state, plane), 1, jbg_dec_getsize(&state), stdout);
        }
        jbg_dec_free(&state);
    }
    free(copy);
    return !accepted;
}
