#include "expect.h"

int main(void)
{
    EXPECT("OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: PUT\r\n\r\n",
           "204 No Content", "Access-Control-Allow-Methods: PUT");
    EXPECT("OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: BOGUS\r\n\r\n",
           "403 Forbidden");
    EXPECT_NO("GET / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\n\r\n",
              "Access-Control-Allow-Origin: ");
    EXPECT("OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\n\r\n",
           "204 No", "200 OK", "Access-Control-Allow-Origin: http://b", "200 OK", "Access-Control-Allow-Origin: http://b");
    EXPECT("OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://c\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: http://c\r\n\r\n",
           "200 OK", "Access-Control-Allow-Origin: http://b", "200 OK", "Access-Control-Allow-Origin: http://c");
    EXPECT("OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: HEAD\r\n\r\n"
           "OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\n\r\n",
           "200 OK", "Access-Control-Allow-Origin: http://b");
    EXPECT("OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\n\r\n"
           "OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\nAccess-Control-Request-Method: HEAD\r\n\r\n"
           "HEAD / HTTP/1.1\r\nHost: a\r\nOrigin: http://b\r\n\r\n",
           "200 OK", "204 No", "200 OK", "Access-Control-Allow-Origin: http://b");
    EXPECT("OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: o0\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: o1\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: o2\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: o3\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "OPTIONS / HTTP/1.1\r\nHost: a\r\nOrigin: o4\r\nAccess-Control-Request-Method: GET\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: o1\r\n\r\n"
           "GET / HTTP/1.1\r\nHost: a\r\nOrigin: o4\r\n\r\n",
           "200 OK", "Access-Control-Allow-Origin: o1", "200 OK", "Access-Control-Allow-Origin: o4");
    return 0;
}
