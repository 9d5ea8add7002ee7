#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int unzip_main(int argc, char **argv);

/* List, test and extract to standard output. The password keeps unzip from asking for one. */
static char *const modes[] = {"-v", "-t", "-p"};

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    return !freopen("/dev/null", "w", stdout);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    int fd = memfd_create("archive", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (write(fd, data, size) == size)
        for (int n = 0; n < sizeof modes / sizeof *modes; n++)
            unzip_main(5, (char *[]){"unzip", modes[n], "-P", "secret", path, NULL});
    close(fd);
    return 0;
}
