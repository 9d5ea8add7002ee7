#include <stdint.h>

#include "tomcrypt.h"

enum { MOST_CHARACTERS = 1024 };

struct string {
    unsigned long length;
    wchar_t characters[MOST_CHARACTERS];
};

/* Decodes one DER string, of the type that its tag names. Returns a CRYPT_ code. */
int decode(const uint8_t *data, size_t size, struct string *string);
