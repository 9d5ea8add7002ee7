/* memcached inside the calling thread, for the fuzzer and the tests. */
#ifndef SERVER_H
#define SERVER_H

#include <stddef.h>

/* The server's clock stands still at this Unix time. */
#define SERVER_NOW 1700000100

/*
 * Connects a client to an empty server, sends `request` in the text protocol and hangs up.
 * Returns the replies as a string, cut at a megabyte, which is valid until the next call.
 */
const char *server_converse(const void *request, size_t size);

#endif
