#include "expect.h"

int main(void) {
    char name[66] = "", request[200], expected[200];

    expect("client getname\r\n", "NOT_FOUND\r\n");
    expect("client setname pool-1\r\nclient getname\r\nclient setname b\r\nclient getname\r\n",
           "OK\r\nNAME pool-1\r\nOK\r\nNAME b\r\n");
    expect("client setname a\tb\r\nclient getname\r\n",
           "CLIENT_ERROR invalid name\r\nNOT_FOUND\r\n");

    memset(name, 'n', 64);
    sprintf(request, "client setname %s\r\nclient getname\r\n", name);
    sprintf(expected, "OK\r\nNAME %s\r\n", name);
    expect(request, expected);
    sprintf(request, "client setname %sn\r\n", name);
    expect(request, "CLIENT_ERROR invalid name\r\n");
    return 0;
}
