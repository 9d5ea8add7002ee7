#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <libtar.h>

int observe(const uint8_t *data, size_t size)
{
    TAR *tar;
    int fd = memfd_create("archive", 0);
    if (pwrite(fd, data, size, 0) != size || tar_fdopen(&tar, fd, "", NULL, O_RDONLY, 0, TAR_GNU)) {
        close(fd);
        return 1;
    }
    int result;
    while ((result = th_read(tar)) == 0) {
        printf("%s %u %o %d\n", th_get_pathname(tar), th_get_size(tar), th_get_mode(tar),
               tar->th_buf.typeflag);
        printf(tar->th_buf.gnu_longlink ? "%s\n" : "%.100s\n", th_get_linkname(tar));
        if (TH_ISREG(tar) && tar_skip_regfile(tar))
            break;
    }
    free_longlink_longname(tar->th_buf);
    tar_close(tar);
    return result != 1;
}
