#include "expect.h"

int main(void) {
    expect("set a 0 60 1\r\nx\r\nstats ttls\r\n", "STORED\r\nEND\r\n");
    expect("stats ttls on\r\nset a 0 60 1 noreply\r\nx\r\nset b 0 33 1 noreply\r\nx\r\n"
           "set c 0 1 1 noreply\r\nx\r\nset d 0 0 1 noreply\r\nx\r\n"
           "set e 0 2592000 1 noreply\r\nx\r\nstats ttls\r\n",
           "OK\r\nSTAT 1 1\r\nSTAT 32 2\r\nSTAT 2097152 1\r\nEND\r\n");
    /* An hour from now, as a Unix time. */
    expect("stats ttls on\r\nms a 1 T1700003700\r\nx\r\nstats ttls\r\nstats reset\r\nstats ttls\r\n",
           "OK\r\nHD\r\nSTAT 2048 1\r\nEND\r\nRESET\r\nEND\r\n");
    expect("stats ttls on\r\nset a 0 1800000000 1\r\nx\r\nmg a t\r\n",
           "OK\r\nSTORED\r\nHD t99999900\r\n");
    return 0;
}
