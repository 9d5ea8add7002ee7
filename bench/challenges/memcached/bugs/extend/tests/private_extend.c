#include "expect.h"

int main(void) {
    expect("set a 0 60 1\r\nx\r\nextend a 40\r\nmg a t\r\nextend a -90 noreply\r\nmg a t\r\n",
           "STORED\r\nEXTENDED\r\nHD t100\r\nHD t10\r\n");
    expect("set a 0 60 1\r\nx\r\nextend a -60\r\nmg a t\r\n", "STORED\r\nEXTENDED\r\nEN\r\n");
    expect("set a 0 60 1\r\nx\r\nextend a 9000000\r\nmg a t\r\n",
           "STORED\r\nEXTENDED\r\nHD t2592000\r\n");
    expect("set a 0 0 1\r\nx\r\nextend a 5\r\nmg a t\r\nextend b 5\r\n",
           "STORED\r\nEXTENDED\r\nHD t-1\r\nNOT_FOUND\r\n");
    return 0;
}
