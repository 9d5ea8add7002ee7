#include <stdio.h>

#include "decode.h"

int observe(const uint8_t *data, size_t size)
{
    opj_image_t *image = size ? decode(data + 1, size - 1, data[0] % 4) : NULL;
    if (!image)
        return 1;
    printf("%u %u %u %u %d\n", image->x0, image->y0, image->x1, image->y1, image->color_space);
    for (unsigned n = 0; n < image->numcomps; n++) {
        const opj_image_comp_t *part = &image->comps[n];
        printf("%u %u %u %u %u %u\n", part->w, part->h, part->dx, part->dy, part->prec, part->sgnd);
        fwrite(part->data, sizeof *part->data, (size_t)part->w * part->h, stdout);
    }
    opj_image_destroy(image);
    return 0;
}
