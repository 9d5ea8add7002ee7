#include "expect.h"

int main(void)
{
    EXPECT("GET / HTTP/1.0\r\n\r\n", "HTTP/1.0 200 OK", "text/html", "Welcome");
    EXPECT("GET /missing HTTP/1.0\r\n\r\n", "404 Not Found");
    EXPECT("GET /docs HTTP/1.0\r\n\r\n", "301 Moved", "Location: /docs/");
    EXPECT("GET / HTTP/1.1\r\n\r\n", "400 Bad Request");
    EXPECT("OPTIONS * HTTP/1.0\r\n\r\n", "200 OK", "Allow: ");
    EXPECT_NO("HEAD / HTTP/1.0\r\n\r\n", "Welcome");
    EXPECT("GET / HTTP/1.1\r\nHost: www.example.org\r\n\r\n"
           "GET /docs/ HTTP/1.1\r\nHost: www.example.org\r\nConnection: close\r\n\r\n",
           "Welcome", "Connection: close", "Manual");
    EXPECT("GET /index.txt HTTP/1.1\r\nHost: www.example.org\r\nRange: bytes=10-12\r\n\r\n",
           "206 Partial", "bytes 10-12/2048", "\r\n\r\nabc");
    EXPECT("GET / HTTP/1.0\r\nIf-Modified-Since: Tue, 14 Nov 2023 22:13:20 GMT\r\n\r\n", "304 Not");
    EXPECT("POST /form HTTP/1.1\r\nHost: www.example.org\r\nContent-Length: 3\r\n\r\na=1"
           "POST /form HTTP/1.1\r\nHost: www.example.org\r\nTransfer-Encoding: chunked\r\n\r\n"
           "2\r\nb=\r\n1\r\n2\r\n0\r\n\r\n",
           "200 OK", "a=1", "200 OK", "b=2");
    return 0;
}
