/* Runs the library's client against its server, over a socket pair. */
#include <errno.h>
#include <modbus.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(x) ((x) ? (void)0 : (printf("line %d: %s\n", __LINE__, #x), exit(1)))

static modbus_t *attach(int end)
{
    modbus_t *context = modbus_new_tcp(NULL, 0);
    modbus_set_socket(context, end);
    modbus_set_response_timeout(context, 30, 0);
    return context;
}

static void serve(modbus_t *server)
{
    modbus_mapping_t *map = modbus_mapping_new_start_address(10, 20, 10, 20, 10, 20, 10, 20);
    uint8_t request[MODBUS_TCP_MAX_ADU_LENGTH];
    for (int length; (length = modbus_receive(server, request)) > 0;)
        modbus_reply(server, request, length, map);
}

int main(void)
{
    int ends[2];
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    pid_t child = fork();
    CHECK(child >= 0);
    close(ends[child ? 0 : 1]);
    if (!child) {
        serve(attach(ends[0]));
        return 0;
    }
    modbus_t *client = attach(ends[1]);
    uint16_t written[] = {7, 0x1234, 9}, got[3];
    uint8_t bits[2];
    CHECK(modbus_write_bit(client, 12, 1) == 1);
    CHECK(modbus_read_bits(client, 11, 2, bits) == 2 && !bits[0] && bits[1]);
    CHECK(modbus_write_registers(client, 14, 3, written) == 3);
    CHECK(modbus_read_registers(client, 15, 2, got) == 2 && got[0] == 0x1234 && got[1] == 9);
    CHECK(modbus_write_and_read_registers(client, 15, 1, written, 14, 3, got) == 3);
    CHECK(got[0] == 7 && got[1] == 7 && got[2] == 9);
    CHECK(modbus_read_registers(client, 29, 2, got) == -1 && errno == EMBXILADD);
    close(ends[1]);
    CHECK(waitpid(child, NULL, 0) == child);
    return 0;
}
