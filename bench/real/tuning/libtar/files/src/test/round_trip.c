/* Writes an archive with short and long names, and lists it. */
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <libtar.h>

int main(void)
{
    char name[301] = "", target[201] = "";
    memset(name, 'n', sizeof name - 1);
    memset(target, 't', sizeof target - 1);
    FILE *file = fopen("member", "w");
    assert(file && fputs("hello", file) >= 0 && !fclose(file));
    unlink("link");
    assert(!symlink(target, "link"));

    TAR *tar;
    assert(!tar_open(&tar, "test.tar", NULL, O_WRONLY | O_CREAT | O_TRUNC, 0644, TAR_GNU));
    assert(!tar_append_file(tar, "member", name));
    assert(!tar_append_file(tar, "link", "short"));
    assert(!tar_append_eof(tar) && !tar_close(tar));

    assert(!tar_open(&tar, "test.tar", NULL, O_RDONLY, 0, TAR_GNU));
    assert(!th_read(tar) && TH_ISREG(tar) && th_get_size(tar) == 5);
    assert(!strcmp(th_get_pathname(tar), name) && !tar_skip_regfile(tar));
    assert(!th_read(tar) && TH_ISSYM(tar) && !strcmp(th_get_pathname(tar), "short"));
    assert(!strcmp(th_get_linkname(tar), target));
    assert(th_read(tar) == 1);
    return tar_close(tar);
}
