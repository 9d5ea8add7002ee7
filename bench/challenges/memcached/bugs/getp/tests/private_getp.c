#include "expect.h"

int main(void) {
    char key[251] = "", request[1000], expected[1000];

    expect("set u:1 3 0 1\r\na\r\nset u:22 0 0 2\r\nbb\r\ngetp u: 1 9 22\r\n",
           "STORED\r\nSTORED\r\nVALUE u:1 3 1\r\na\r\nVALUE u:22 0 2\r\nbb\r\nEND\r\n");
    expect("getp u: 1\r\ngetp u:\r\n", "END\r\nERROR\r\n");

    /* The longest key, wherever it is split. */
    memset(key, 'k', 250);
    sprintf(expected, "STORED\r\nVALUE %s 0 1\r\nv\r\nEND\r\n", key);
    for (int split = 1; split < 250; split += 31) {
        sprintf(request, "set %s 0 0 1\r\nv\r\ngetp %.*s %s\r\n", key, split, key, key + split);
        expect(request, expected);
    }
    return 0;
}
