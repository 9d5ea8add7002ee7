/* Runs the input as a script, one command a line. */
#include <stddef.h>
#include <stdint.h>

#include "pantry.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pantry *pantry = pantry_new();

    pantry_run(pantry, (const char *)data, size);
    pantry_free(pantry);
    return 0;
}
