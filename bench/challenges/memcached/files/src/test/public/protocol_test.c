/* The commands of memcached 1.6.18, whose own tests in t/ need Perl and a listening server. */
#include "expect.h"

static void test_storage(void) {
    expect("set foo 5 0 3\r\nbar\r\nget foo\r\n", "STORED\r\nVALUE foo 5 3\r\nbar\r\nEND\r\n");
    expect("get foo\r\n", "END\r\n");
    expect("add foo 0 0 1\r\na\r\nadd foo 0 0 1\r\nb\r\n", "STORED\r\nNOT_STORED\r\n");
    expect("replace foo 0 0 1\r\na\r\n", "NOT_STORED\r\n");
    expect("set foo 0 0 1 noreply\r\nb\r\nappend foo 0 0 1\r\nc\r\nprepend foo 0 0 1\r\na\r\n"
           "get foo bar\r\n",
           "STORED\r\nSTORED\r\nVALUE foo 0 3\r\nabc\r\nEND\r\n");
    expect("set foo 0 0 1\r\na\r\ngets foo\r\ncas foo 0 0 1 9\r\nb\r\ncas foo 0 0 1 1\r\nb\r\n",
           "STORED\r\nVALUE foo 0 1 1\r\na\r\nEND\r\nEXISTS\r\nSTORED\r\n");
    expect_part("set foo 0 0 1\r\nabc\r\n", "CLIENT_ERROR bad data chunk\r\n");
}

static void test_changes(void) {
    expect("set n 0 0 1\r\n9\r\nincr n 3\r\ndecr n 20\r\n", "STORED\r\n12\r\n0\r\n");
    expect("set foo 0 0 1\r\na\r\ndelete foo\r\ndelete foo\r\n",
           "STORED\r\nDELETED\r\nNOT_FOUND\r\n");
    expect("set foo 0 60 1\r\na\r\ntouch foo -1\r\nget foo\r\n", "STORED\r\nTOUCHED\r\nEND\r\n");
    expect("set foo 0 0 1\r\na\r\ngat 30 foo\r\nmg foo t\r\n",
           "STORED\r\nVALUE foo 0 1\r\na\r\nEND\r\nHD t30\r\n");
    expect("set foo 0 0 1\r\na\r\nflush_all\r\nget foo\r\n", "STORED\r\nOK\r\nEND\r\n");
}

static void test_meta(void) {
    expect("ms foo 2 T90 F7\r\nhi\r\nmg foo s t f k v\r\n", "HD\r\nVA 2 s2 t90 f7 kfoo\r\nhi\r\n");
    expect("mg foo v q\r\nmg foo Oabc\r\nmn\r\n", "EN Oabc\r\nMN\r\n");
    expect("ms Zm9v 1 b\r\na\r\nmd foo k\r\nmd foo\r\n", "HD\r\nHD kfoo\r\nNF\r\n");
    expect("ms foo 1\r\na\r\nmd foo I T30\r\nmg foo t\r\n", "HD\r\nHD\r\nHD t30 X W\r\n");
    expect("ma n N0 J5 v\r\nma n D10 v\r\n", "VA 1\r\n5\r\nVA 2\r\n15\r\n");
}

static void test_administration(void) {
    expect("version\r\nquit\r\nversion\r\n", "VERSION 1.6.18\r\n");
    expect("bogus\r\nverbosity 1\r\n", "ERROR\r\nOK\r\n");
    expect_part("set foo 0 0 1\r\na\r\nstats\r\n", "STAT curr_items 1\r\n");
    expect_part("stats settings\r\n", "STAT item_size_max 1048576\r\n");
    expect_part("set foo 0 0 1\r\na\r\nstats items\r\n", "STAT items:1:number 1\r\n");
    expect("stats detail on\r\nget user:1\r\nstats detail dump\r\nstats reset\r\n"
           "stats detail dump\r\n",
           "OK\r\nEND\r\nPREFIX user get 1 hit 0 set 0 del 0\r\nEND\r\nRESET\r\nEND\r\n");
}

int main(void) {
    test_storage();
    test_changes();
    test_meta();
    test_administration();
    return 0;
}
