/* Serves a stream of Modbus TCP requests over a socket pair, and prints the replies and tables. */
#include <modbus.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { START = 100, COUNT = 200, MOST_BYTES = 4096 };

int observe(const uint8_t *data, size_t size)
{
    int ends[2];
    if (size > MOST_BYTES || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
        return 1;
    modbus_t *server = modbus_new_tcp(NULL, 0);
    modbus_mapping_t *map =
        modbus_mapping_new_start_address(START, COUNT, START, COUNT, START, COUNT, START, COUNT);
    modbus_set_socket(server, ends[0]);
    modbus_set_response_timeout(server, 0, 1);
    int served = 0, refused = 0;
    if (write(ends[1], data, size) == (ssize_t)size && !shutdown(ends[1], SHUT_WR)) {
        uint8_t request[MODBUS_TCP_MAX_ADU_LENGTH] = {0}, reply[MODBUS_TCP_MAX_ADU_LENGTH];
        for (int length; (length = modbus_receive(server, request)) > 0;) {
            modbus_reply(server, request, length, map);
            ssize_t got = read(ends[1], reply, sizeof reply);
            /* The function code's top bit marks an exception. */
            if (got > 7 && !(reply[7] & 0x80))
                served += fwrite(reply, got, 1, stdout);
            else
                refused++;
        }
    }
    fwrite(map->tab_bits, sizeof *map->tab_bits, COUNT, stdout);
    fwrite(map->tab_registers, sizeof *map->tab_registers, COUNT, stdout);
    modbus_mapping_free(map);
    modbus_free(server);
    close(ends[0]);
    close(ends[1]);
    return refused || !served;
}
