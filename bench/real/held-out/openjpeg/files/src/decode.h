#include <stddef.h>
#include <stdint.h>

#include "openjpeg.h"

/* Decodes a small JPEG 2000 codestream as `opj_decompress -r reduce` does. NULL if it is refused. */
opj_image_t *decode(const uint8_t *data, size_t size, unsigned reduce);
