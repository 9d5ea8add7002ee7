#include "archive.h"
#include "archive_entry.h"

/* A reader of the formats that this build has, plain or uuencoded. */
static struct archive *new_reader(void)
{
    struct archive *reader = archive_read_new();
    archive_read_support_filter_uu(reader);
    archive_read_support_format_ar(reader);
    archive_read_support_format_cpio(reader);
    archive_read_support_format_rar(reader);
    return reader;
}
