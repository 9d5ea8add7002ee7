#include "decode.h"

int decode(const uint8_t *data, size_t size, struct string *string)
{
    unsigned char bytes[MOST_CHARACTERS];
    int result;
    string->length = MOST_CHARACTERS;
    switch (size ? data[0] : 0) {
    case 0x04:
        result = der_decode_octet_string(data, size, bytes, &string->length);
        break;
    case 0x0c:
        return der_decode_utf8_string(data, size, string->characters, &string->length);
    case 0x13:
        result = der_decode_printable_string(data, size, bytes, &string->length);
        break;
    case 0x16:
        result = der_decode_ia5_string(data, size, bytes, &string->length);
        break;
    default:
        return CRYPT_INVALID_PACKET;
    }
    for (unsigned long n = 0; result == CRYPT_OK && n < string->length; n++)
        string->characters[n] = bytes[n];
    return result;
}
