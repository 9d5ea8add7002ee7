#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <libtar.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    TAR *tar;
    int fd = memfd_create("archive", 0);
    if (pwrite(fd, data, size, 0) != size || tar_fdopen(&tar, fd, "", NULL, O_RDONLY, 0, TAR_GNU)) {
        close(fd);
        return 0;
    }
    while (th_read(tar) == 0) {
        char line[256];
        snprintf(line, sizeof line, "%s %.100s %u", th_get_pathname(tar), th_get_linkname(tar),
                 th_get_size(tar));
        if (TH_ISREG(tar) && tar_skip_regfile(tar))
            break;
    }
    free_longlink_longname(tar->th_buf);
    tar_close(tar);
    return 0;
}
