/* Encodes images without loss, and checks what is decoded. */
#include <assert.h>
#include <string.h>

#include "decode.h"

enum { WIDTH = 16, HEIGHT = 12 };

static uint8_t encoded[1 << 16];
static size_t encoded_size;

static OPJ_SIZE_T append(void *buffer, OPJ_SIZE_T count, void *user)
{
    assert(count <= sizeof encoded - encoded_size);
    memcpy(encoded + encoded_size, buffer, count);
    encoded_size += count;
    return count;
}

static int luma(unsigned at)
{
    return 60 + at * 7 % 130;
}

/* The second component is neutral, and the third is 10 above neutral. */
static void encode(unsigned dx, unsigned dy)
{
    opj_image_cmptparm_t parts[3] = {{.dx = 1, .dy = 1, .w = WIDTH, .h = HEIGHT, .prec = 8}};
    parts[1] = parts[2] =
        (opj_image_cmptparm_t){.dx = dx, .dy = dy, .w = WIDTH / dx, .h = HEIGHT / dy, .prec = 8};
    opj_image_t *image = opj_image_create(3, parts, OPJ_CLRSPC_SYCC);
    image->x1 = WIDTH;
    image->y1 = HEIGHT;
    for (unsigned n = 0; n < 3; n++)
        for (unsigned at = 0; at < parts[n].w * parts[n].h; at++)
            image->comps[n].data[at] = n == 0 ? luma(at) : n == 1 ? 128 : 138;

    opj_cparameters_t parameters;
    opj_set_default_encoder_parameters(&parameters);
    parameters.numresolution = 2;
    parameters.tcp_numlayers = 1;
    parameters.cp_disto_alloc = 1;
    parameters.tcp_mct = 0;
    opj_codec_t *codec = opj_create_compress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(4096, OPJ_FALSE);
    opj_stream_set_write_function(stream, append);
    encoded_size = 0;
    assert(opj_setup_encoder(codec, &parameters, image));
    assert(opj_start_compress(codec, image, stream));
    assert(opj_encode(codec, stream) && opj_end_compress(codec, stream));
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    opj_image_destroy(image);
}

static void check(unsigned dx, unsigned dy)
{
    encode(dx, dy);
    opj_image_t *image = decode(encoded, encoded_size, 0);
    assert(image && image->numcomps == 3);
    for (unsigned at = 0; at < WIDTH * HEIGHT; at++) {
        assert(image->comps[0].data[at] == luma(at) + (dx == 1 ? 0 : 14));
        assert(image->comps[1].data[at] == (dx == 1 ? 128 : luma(at) - 7));
        assert(image->comps[2].data[at] == (dx == 1 ? 138 : luma(at)));
    }
    opj_image_destroy(image);

    image = decode(encoded, encoded_size, 1);
    assert(image && image->comps[2].w == WIDTH / 2 && image->comps[2].h == HEIGHT / 2);
    opj_image_destroy(image);
    assert(!decode(encoded, 30, 0));
}

int main(void)
{
    check(1, 1);
    check(2, 1);
    check(2, 2);
    return 0;
}
