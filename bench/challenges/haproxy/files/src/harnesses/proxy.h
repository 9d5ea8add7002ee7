/* HAProxy inside the calling thread, between one client and one web server. */
#ifndef HARNESS_PROXY_H
#define HARNESS_PROXY_H

#include <stddef.h>

struct bytes {
	const void *data;
	size_t size;
};

/* A client connects, sends <request> and hangs up once nothing more happens. Each connection to
 * the web server is answered with <response>. Returns when all of them are closed.
 */
void proxy_exchange(struct bytes request, struct bytes response);

#endif
