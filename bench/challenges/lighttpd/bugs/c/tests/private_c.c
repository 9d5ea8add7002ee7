#include "expect.h"

int main(void)
{
    EXPECT("\026\003\001\001\004hello",
           "400 Bad Request", "Connection: close");
    EXPECT("\001junk",
           "400 Bad Request");
    EXPECT("GET / HTTP/1.1\r\nHost: a\r\n\r\n"
           "\026\003\003\001\001xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
           "200 OK", "400 Bad Request");
    return 0;
}
