#include <stdint.h>
#include <stdio.h>

#include "convert.h"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    return !freopen("/dev/null", "w", stdout);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    convert(data, size);
    return 0;
}
