#include <stdint.h>
#include <stdio.h>

#include "reader.h"

enum { MOST_BYTES = 1 << 22 };

int observe(const uint8_t *data, size_t size)
{
    struct archive *reader = new_reader();
    struct archive_entry *entry;
    char block[4096];
    la_ssize_t got = 0, total = 0;
    int status = archive_read_open_memory(reader, data, size);
    while (!got && status == ARCHIVE_OK &&
           (status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK) {
        const char *path = archive_entry_pathname(entry), *link = archive_entry_symlink(entry);
        printf("%s %s %o %lld\n", path ? path : "", link ? link : "", archive_entry_mode(entry),
               (long long)archive_entry_size(entry));
        while ((got = archive_read_data(reader, block, sizeof block)) > 0) {
            fwrite(block, 1, got, stdout);
            if ((total += got) > MOST_BYTES)
                break;
        }
    }
    archive_read_free(reader);
    return status != ARCHIVE_EOF;
}
