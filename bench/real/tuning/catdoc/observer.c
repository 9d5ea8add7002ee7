#include <stdint.h>

#include "convert.h"

int observe(const uint8_t *data, size_t size)
{
    return convert(data, size);
}
