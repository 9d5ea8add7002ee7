#include "expect.h"

int main(void)
{
    EXPECT("GET /x?y HTTP/1.1\r\nHost: a\r\nUpgrade-Insecure-Requests: 1\r\n\r\n",
           "307 Temporary", "Location: https://a/x?y\r\n");
    EXPECT("GET / HTTP/1.0\r\nHost: example.org:8080\r\nUpgrade-Insecure-Requests: 1\r\n\r\n",
           "Location: https://example.org/\r\n");
    EXPECT("GET / HTTP/1.0\r\nHost: [::1]\r\nUpgrade-Insecure-Requests: 1\r\n\r\n",
           "Location: https://[::1]/\r\n");
    EXPECT("GET / HTTP/1.1\r\nHost: a\r\nUpgrade-Insecure-Requests: 0\r\n\r\n",
           "200 OK");
    EXPECT("GET / HTTP/1.0\r\nUpgrade-Insecure-Requests: 1\r\n\r\n",
           "HTTP/1.0 ");
    return 0;
}
