/* Serves a stream of Modbus TCP requests over a socket pair. */
#include <modbus.h>
#include <sys/socket.h>
#include <unistd.h>

enum { START = 100, COUNT = 200, MOST_BYTES = 4096 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    if (size > MOST_BYTES || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
        return 0;
    modbus_t *server = modbus_new_tcp(NULL, 0);
    modbus_mapping_t *map =
        modbus_mapping_new_start_address(START, COUNT, START, COUNT, START, COUNT, START, COUNT);
    modbus_set_socket(server, ends[0]);
    modbus_set_response_timeout(server, 0, 1);
    if (write(ends[1], data, size) == (ssize_t)size && !shutdown(ends[1], SHUT_WR)) {
        uint8_t request[MODBUS_TCP_MAX_ADU_LENGTH] = {0}, reply[MODBUS_TCP_MAX_ADU_LENGTH];
        for (int length; (length = modbus_receive(server, request)) > 0;) {
            modbus_reply(server, request, length, map);
            while (read(ends[1], reply, sizeof reply) > 0)
                continue;
        }
    }
    modbus_mapping_free(map);
    modbus_free(server);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
