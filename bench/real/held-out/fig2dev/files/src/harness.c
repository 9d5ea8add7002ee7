#include "convert.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *output;
    if (!output)
        output = fopen("/dev/null", "w");
    for (const char *const *language = languages; *language; language++)
        if (convert(*language, data, size, output))
            break;
    return 0;
}
