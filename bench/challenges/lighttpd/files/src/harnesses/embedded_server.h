#ifndef EMBEDDED_SERVER_H
#define EMBEDDED_SERVER_H

#include <stddef.h>
#include <stdint.h>

/* Accepts a connection on which the client sends `data` and hangs up. Returns all
 * that the server wrote, as a string that is valid until the next call. */
const char *embedded_server_exchange(const char *data, size_t size);

#endif
