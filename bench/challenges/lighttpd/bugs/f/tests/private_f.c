#include "expect.h"

int main(void)
{
    EXPECT("GET /docs?a=<b> HTTP/1.0\r\n\r\n",
           "301 Moved", "Location: /docs/?a=%3Cb%3E");
    EXPECT("GET /%69ndex.html HTTP/1.0\r\n\r\n",
           "200 OK", "Welcome");
    EXPECT("GET /docs?<<<<<<<<<<<<<<<<<<z HTTP/1.0\r\n\r\n",
           "Location: /docs/?%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3C%3Cz");
    return 0;
}
