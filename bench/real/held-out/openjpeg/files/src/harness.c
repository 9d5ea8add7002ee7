#include "decode.h"

/* The first byte says how many resolutions to leave out. The rest is a codestream. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size)
        opj_image_destroy(decode(data + 1, size - 1, data[0] % 4));
    return 0;
}
