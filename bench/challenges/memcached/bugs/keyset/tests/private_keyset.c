#include "expect.h"

int main(void) {
    expect("set a 0 0 1\r\nx\r\nset b 0 0 1\r\ny\r\n"
           "keyset add s a\r\nkeyset add t b\r\nkeyset add s b\r\nkeyset get s\r\nkeyset get t\r\n",
           "STORED\r\nSTORED\r\nOK\r\nOK\r\nOK\r\n"
           "VALUE a 0 1\r\nx\r\nVALUE b 0 1\r\ny\r\nEND\r\nVALUE b 0 1\r\ny\r\nEND\r\n");
    expect("keyset add s a\r\nkeyset add t a\r\nkeyset drop s\r\nkeyset get s\r\nkeyset get t\r\n",
           "OK\r\nOK\r\nOK\r\nNOT_FOUND\r\nEND\r\n");
    expect("set b 0 0 1\r\ny\r\nkeyset add s a\r\nkeyset drop s\r\nkeyset add s b\r\nkeyset get s\r\n",
           "STORED\r\nOK\r\nOK\r\nOK\r\nVALUE b 0 1\r\ny\r\nEND\r\n");
    return 0;
}
