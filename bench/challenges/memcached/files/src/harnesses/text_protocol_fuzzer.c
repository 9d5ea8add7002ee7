/* Each input is all that one client sends: any number of commands in the text protocol. */
#include <stdint.h>

#include "server.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    server_converse(data, size);
    return 0;
}
