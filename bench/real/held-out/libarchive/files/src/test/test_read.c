/* Reads upstream's test archives, from the named folder. The RAR reader checks each file's CRC. */
#include <assert.h>
#include <stdio.h>

#include "reader.h"

static int count_entries(const char *folder, const char *name)
{
    static char data[1 << 21];
    char path[4096], block[4096];
    snprintf(path, sizeof path, "%s/test_read_format_%s.uu", folder, name);
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t size = fread(data, 1, sizeof data, file);
    fclose(file);

    struct archive *reader = new_reader();
    struct archive_entry *entry;
    int count = 0, status;
    assert(archive_read_open_memory(reader, data, size) == ARCHIVE_OK);
    for (; (status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK; count++) {
        if (archive_entry_filetype(entry) != AE_IFREG)
            continue;
        la_ssize_t got, total = 0;
        while ((got = archive_read_data(reader, block, sizeof block)) > 0)
            total += got;
        assert(got == 0 && total == archive_entry_size(entry));
    }
    assert(status == ARCHIVE_EOF);
    archive_read_free(reader);
    return count;
}

int main(int count, char **arguments)
{
    assert(count == 2);
    assert(count_entries(arguments[1], "cpio_bin_be.cpio") == 1);
    assert(count_entries(arguments[1], "rar.rar") == 5);
    assert(count_entries(arguments[1], "rar_compress_normal.rar") == 6);
    assert(count_entries(arguments[1], "rar_compress_best.rar") == 6);
    assert(count_entries(arguments[1], "rar_filter.rar") == 1);
    return 0;
}
