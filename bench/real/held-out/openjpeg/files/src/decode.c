#include <string.h>

#include "decode.h"

#include "color.h"

struct input {
    const uint8_t *data;
    size_t size, at;
};

static OPJ_SIZE_T read_input(void *buffer, OPJ_SIZE_T count, void *user)
{
    struct input *input = user;
    if (input->at == input->size)
        return (OPJ_SIZE_T)-1;
    if (count > input->size - input->at)
        count = input->size - input->at;
    memcpy(buffer, input->data + input->at, count);
    input->at += count;
    return count;
}

static OPJ_BOOL seek_input(OPJ_OFF_T to, void *user)
{
    struct input *input = user;
    if (to < 0 || (size_t)to > input->size)
        return OPJ_FALSE;
    input->at = to;
    return OPJ_TRUE;
}

static OPJ_OFF_T skip_input(OPJ_OFF_T count, void *user)
{
    return seek_input(((struct input *)user)->at + count, user) ? count : -1;
}

static int is_small(const opj_image_t *image)
{
    return image->numcomps <= 4 && image->x1 <= 256 && image->y1 <= 256;
}

opj_image_t *decode(const uint8_t *data, size_t size, unsigned reduce)
{
    struct input input = {data, size, 0};
    opj_stream_t *stream = opj_stream_create(4096, OPJ_TRUE);
    opj_stream_set_user_data(stream, &input, NULL);
    opj_stream_set_user_data_length(stream, size);
    opj_stream_set_read_function(stream, read_input);
    opj_stream_set_seek_function(stream, seek_input);
    opj_stream_set_skip_function(stream, skip_input);

    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    parameters.cp_reduce = reduce;
    opj_codec_t *codec = opj_create_decompress(OPJ_CODEC_J2K);
    opj_image_t *image = NULL;
    int decoded = opj_setup_decoder(codec, &parameters) && opj_read_header(stream, codec, &image) &&
                  is_small(image) && opj_set_decode_area(codec, image, 0, 0, 0, 0) &&
                  opj_decode(codec, stream, image) && opj_end_decompress(codec, stream);
    opj_destroy_codec(codec);
    opj_stream_destroy(stream);
    for (unsigned n = 0; decoded && n < image->numcomps; n++)
        decoded = image->comps[n].data != NULL;
    if (!decoded) {
        opj_image_destroy(image);
        return NULL;
    }
    /* A codestream names no colour space, and subsampling implies YCC. */
    if (image->numcomps == 3 && image->comps[0].dx == image->comps[0].dy && image->comps[1].dx != 1)
        color_sycc_to_rgb(image);
    return image;
}
