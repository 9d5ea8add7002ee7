/* Calls `handle` of a shared object on each hex argument, in a process of its own. */
#include <dlfcn.h>
#include <sanitizer/allocator_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    int (*handle)(const char *, size_t) = dlsym(dlopen(arguments[1], RTLD_NOW), "handle");

    for (int i = 2; i < count; i++) {
        int status;
        if (fork() == 0) {
            size_t size = strlen(arguments[i]) / 2, before;
            char *data = malloc(size);
            int result;
            for (size_t at = 0; at < size; at++)
                sscanf(arguments[i] + 2 * at, "%2hhx", data + at);
            alarm(20);
            before = __sanitizer_get_current_allocated_bytes();
            result = handle(data, size);
            dprintf(1, "%d%s\n", result, __sanitizer_get_current_allocated_bytes() > before ? " leak" : "");
            _exit(0);
        }
        wait(&status);
        if (status)
            dprintf(1, "crash\n");
    }
    return 0;
}
