/* Each input is all that one client sends, in HTTP/1 or HTTP/2. */
#include <stdint.h>

#include "proxy.h"

static const char response[] =
	"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 6\r\n\r\nhello\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	proxy_exchange((struct bytes){ data, size }, (struct bytes){ response, sizeof(response) - 1 });
	return 0;
}
