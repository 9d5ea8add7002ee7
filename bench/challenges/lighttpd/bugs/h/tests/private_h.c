#include "expect.h"

int main(void)
{
    EXPECT("GET / HTTP/1.1\r\nHost: a\r\nRange: lines=-2\r\n\r\n",
           "206 Partial", "\r\n\r\n</body>\n</html>\n");
    EXPECT("GET /index.txt HTTP/1.1\r\nHost: a\r\nRange: lines=-10\r\n\r\n",
           "206 Partial", "bytes 1728-2047/2048");
    EXPECT("GET /index.txt HTTP/1.1\r\nHost: a\r\nRange: lines=-5000\r\n\r\n",
           "206 Partial", "bytes 0-2047/2048");
    EXPECT("GET / HTTP/1.1\r\nHost: a\r\nRange: lines=-0\r\n\r\n",
           "416 Range");
    return 0;
}
