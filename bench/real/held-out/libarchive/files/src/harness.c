#include <stdint.h>

#include "reader.h"

enum { MOST_BYTES = 1 << 22 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct archive *reader = new_reader();
    struct archive_entry *entry;
    char block[4096];
    la_ssize_t got = 0, total = 0;
    if (archive_read_open_memory(reader, data, size) == ARCHIVE_OK)
        while (!got && archive_read_next_header(reader, &entry) == ARCHIVE_OK)
            while ((got = archive_read_data(reader, block, sizeof block)) > 0)
                if ((total += got) > MOST_BYTES)
                    break;
    archive_read_free(reader);
    return 0;
}
