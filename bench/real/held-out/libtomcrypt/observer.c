#include "decode.h"

int observe(const uint8_t *data, size_t size)
{
    struct string string;
    if (decode(data, size, &string) != CRYPT_OK)
        return 1;
    for (unsigned long n = 0; n < string.length; n++)
        printf("%x\n", (unsigned)string.characters[n]);
    return 0;
}
