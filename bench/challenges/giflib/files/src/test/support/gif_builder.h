/* Builds a GIF in memory, block by block, and decodes it. */
#include <assert.h>
#include <string.h>

#include "gif_lib.h"

/* A string literal as a pointer and a length. */
#define BYTES(literal) literal, sizeof(literal) - 1

static unsigned char built[1 << 16];
static size_t built_size, built_read;

static inline void put(const void *data, size_t size)
{
    assert(size <= sizeof(built) - built_size);
    memcpy(built + built_size, data, size);
    built_size += size;
}

/* A screen of one pixel, with two colors. */
static inline void begin(void)
{
    built_size = built_read = 0;
    put(BYTES("GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff"));
}

static inline void sub_blocks(const char *data, size_t size)
{
    while (size > 0) {
        unsigned char part = size < 255 ? size : 255;

        put(&part, 1);
        put(data, part);
        data += part;
        size -= part;
    }
    put("", 1);
}

static inline void extension(unsigned char label, const char *data, size_t size)
{
    put("!", 1);
    put(&label, 1);
    sub_blocks(data, size);
}

static inline void application(const char *identifier, const char *data, size_t size)
{
    put(BYTES("!\xff\x0b"));
    put(identifier, 11);
    sub_blocks(data, size);
}

/* An image of one pixel. */
static inline void image(void)
{
    put(BYTES(",\0\0\0\0\1\0\1\0\0\2\2\x44\1\0"));
}

static inline int read_built(GifFileType *gif, GifByteType *buffer, int size)
{
    (void)gif;
    if ((size_t)size > built_size - built_read)
        return 0;
    memcpy(buffer, built + built_read, size);
    built_read += size;
    return size;
}

/* Ends the file and decodes it, which must succeed. */
static inline GifFileType *slurp(void)
{
    GifFileType *gif;

    put(";", 1);
    gif = DGifOpen(NULL, read_built, NULL);
    assert(gif != NULL);
    assert(DGifSlurp(gif) == GIF_OK);
    return gif;
}

static inline int same(const char *text, const char *expected)
{
    return text != NULL && strcmp(text, expected) == 0;
}
