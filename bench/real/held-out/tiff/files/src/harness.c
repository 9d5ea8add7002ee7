#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tiffio.h"

enum { MOST_PIXELS_A_SIDE = 256, MOST_BYTES = 1 << 20 };

static uint32_t side(TIFF *tiff, uint32_t tag)
{
    uint32_t pixels = 0;
    TIFFGetField(tiff, tag, &pixels);
    return pixels < MOST_PIXELS_A_SIDE ? pixels : MOST_PIXELS_A_SIDE;
}

static void read_image(TIFF *tiff)
{
    uint32_t width = side(tiff, TIFFTAG_IMAGEWIDTH), height = side(tiff, TIFFTAG_IMAGELENGTH);
    uint64_t block = TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff);
    tmsize_t bytes = TIFFScanlineSize(tiff);
    if (!width || !height || !block || block > MOST_BYTES || bytes <= 0 || bytes > MOST_BYTES)
        return;

    void *line = malloc(bytes);
    for (uint32_t row = 0; row < height && !TIFFIsTiled(tiff); row++)
        TIFFReadScanline(tiff, line, row, 0);
    free(line);

    uint32_t *raster = calloc(width * height, sizeof *raster);
    TIFFReadRGBAImage(tiff, width, height, raster, 1);
    free(raster);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("input", 0);
    TIFF *tiff = NULL;

    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    if (pwrite(file, data, size, 0) == (ssize_t)size)
        tiff = TIFFFdOpen(file, "input", "r");
    if (tiff) {
        read_image(tiff);
        TIFFCleanup(tiff);
    }
    close(file);
    return 0;
}
