/* One input is everything that a client sends on one HTTP/1.x connection. */
#include "embedded_server.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    embedded_server_exchange((const char *)data, size);
    return 0;
}
