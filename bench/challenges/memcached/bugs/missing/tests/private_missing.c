#include "expect.h"

int main(void) {
    static char request[16000], expected[40000];

    expect("set b 0 0 1\r\nx\r\nmissing a b ccc\r\n", "STORED\r\nMISS a\r\nMISS ccc\r\nEND\r\n");
    expect("set b 0 0 1\r\nx\r\nmissing b\r\nmissing\r\n", "STORED\r\nEND\r\nERROR\r\n");

    /* More keys than the tokenizer takes at once, and more than the first buffer holds. */
    char *in = request + sprintf(request, "missing");
    char *out = expected;
    for (int i = 0; i < 2000; i++) {
        in += sprintf(in, " k%d", i);
        out += sprintf(out, "MISS k%d\r\n", i);
    }
    strcpy(in, "\r\n");
    strcpy(out, "END\r\n");
    expect(request, expected);
    return 0;
}
