#include "convert.h"

int observe(const uint8_t *data, size_t size)
{
    for (const char *const *language = languages; *language; language++)
        if (convert(*language, data, size, stdout))
            return 1;
    return 0;
}
