/* Each input is all that the web server answers to one request. */
#include <stdint.h>

#include "proxy.h"

static const char request[] = "GET / HTTP/1.1\r\nHost: example.org\r\nAccept-Encoding: gzip\r\n\r\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	proxy_exchange((struct bytes){ request, sizeof(request) - 1 }, (struct bytes){ data, size });
	return 0;
}
