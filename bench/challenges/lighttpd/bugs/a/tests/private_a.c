#include "expect.h"

int main(void)
{
    EXPECT("TRACE /a?b HTTP/1.1\r\nHost: a\r\nVia: 1.1 p\r\n\r\n",
           "200 OK", "message/http", "\r\n\r\nTRACE /a?b HTTP/1.1\r\n", "Via: 1.1 p\r\n\r\n");
    EXPECT_NO("TRACE / HTTP/1.0\r\nCookie: secret=1\r\nAuthorization: secret\r\n\r\n",
              "secret");
    char large[4000];
    snprintf(large, sizeof(large), "TRACE / HTTP/1.0\r\nX-Pad: %03500d\r\n\r\n", 7);
    EXPECT(large, "200 OK", "X-Pad: 000", "007\r\n\r\n");
    return 0;
}
