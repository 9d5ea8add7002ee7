#include "expect.h"

int main(void) {
    expect("ms foo 3 F9\r\nbar\r\nmd foo s f\r\nmg foo v\r\n", "HD\r\nHD s3 f9\r\nEN\r\n");
    expect("ms foo 3\r\nbar\r\nmd foo I c\r\nmg foo c\r\n", "HD\r\nHD c2\r\nHD c2 X W\r\n");
    expect("ms foo 1\r\na\r\nmd foo k I f c\r\n", "HD\r\nHD kfoo f0 c2\r\n");
    expect("md foo s f c\r\nmd foo I\r\n", "NF\r\nNF\r\n");
    return 0;
}
