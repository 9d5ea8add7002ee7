#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int unzip_main(int argc, char **argv);

/* List, test and extract to standard output. The password keeps unzip from asking for one. */
static char *const modes[] = {"-v", "-t", "-p"};

/* The status for a sound archive with a member whose compression method unzip lacks. */
enum { SKIPPED = 81 };

int observe(const uint8_t *data, size_t size)
{
    char path[32];
    int fd = memfd_create("archive", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    int refused = write(fd, data, size) != size;
    for (int n = 0; !refused && n < sizeof modes / sizeof *modes; n++) {
        int status = unzip_main(5, (char *[]){"unzip", modes[n], "-P", "secret", path, NULL});
        printf("status %d\n", status);
        refused = status && status != SKIPPED;
    }
    close(fd);
    return refused;
}
