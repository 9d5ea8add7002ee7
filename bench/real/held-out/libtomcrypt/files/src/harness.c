#include "decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct string string;
    decode(data, size, &string);
    return 0;
}
