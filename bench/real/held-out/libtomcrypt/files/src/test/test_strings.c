/* Encodes a string of each type, and checks what is decoded. */
#include <assert.h>
#include <wchar.h>

#include "decode.h"

static void check(const unsigned char *encoded, unsigned long size, const wchar_t *wanted)
{
    struct string string;
    assert(decode(encoded, size, &string) == CRYPT_OK);
    assert(string.length == wcslen(wanted) && !wmemcmp(string.characters, wanted, string.length));
    assert(decode(encoded, size - 1, &string) != CRYPT_OK);
}

int main(void)
{
    __typeof__(der_encode_octet_string) *encoders[] = {
        der_encode_octet_string, der_encode_printable_string, der_encode_ia5_string};
    unsigned char encoded[64];
    unsigned long size;
    for (int n = 0; n < 3; n++) {
        size = sizeof encoded;
        assert(encoders[n]((const unsigned char *)"Test User", 9, encoded, &size) == CRYPT_OK);
        check(encoded, size, L"Test User");
    }
    const wchar_t wide[] = L"Gr\u00fc\u00dfe, 5 \u20ac each";
    size = sizeof encoded;
    assert(der_encode_utf8_string(wide, wcslen(wide), encoded, &size) == CRYPT_OK);
    check(encoded, size, wide);
    return 0;
}
