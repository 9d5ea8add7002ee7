/* Decodes a GIF from memory, sets its frame delays and encodes it again, much as giftool does. */
#include <stdint.h>
#include <string.h>

#include "gif_lib.h"

/* A few bytes can ask for gigabytes, so reading stops at these limits. */
#define MAX_INPUT 65536
#define MAX_PIXELS 16384
#define MAX_IMAGES 64
#define MAX_SUB_BLOCKS 1024

typedef struct {
    const uint8_t *data;
    size_t size;
    int images;
    long pixels;
} Input;

static int read_input(GifFileType *gif, GifByteType *buffer, int size)
{
    Input *input = gif->UserData;

    for (; input->images < gif->ImageCount; input->images++) {
        const GifImageDesc *image = &gif->SavedImages[input->images].ImageDesc;

        input->pixels += (long)image->Width * image->Height;
    }
    /* The flags byte follows an image's dimensions: refuse it before the raster is allocated. */
    if (size == 1 && (long)gif->Image.Width * gif->Image.Height > MAX_PIXELS)
        return 0;
    if (input->pixels > MAX_PIXELS || input->images > MAX_IMAGES ||
        gif->ExtensionBlockCount > MAX_SUB_BLOCKS || (size_t)size > input->size)
        return 0;
    memcpy(buffer, input->data, size);
    input->data += size;
    input->size -= size;
    return size;
}

static int discard(GifFileType *gif, const GifByteType *buffer, int size)
{
    (void)gif;
    (void)buffer;
    return size;
}

static void set_delays(GifFileType *gif)
{
    for (int i = 0; i < gif->ImageCount; i++) {
        GraphicsControlBlock control;

        DGifSavedExtensionToGCB(gif, i, &control);
        control.DelayTime = 10;
        EGifGCBToSavedExtension(&control, gif, i);
    }
}

static void encode(const GifFileType *gif)
{
    GifFileType *out = EGifOpen(NULL, discard, NULL);

    if (out == NULL)
        return;
    out->SWidth = gif->SWidth;
    out->SHeight = gif->SHeight;
    out->SColorResolution = gif->SColorResolution;
    out->SBackGroundColor = gif->SBackGroundColor;
    /* The encoder copies the color map, and frees neither images nor extensions. */
    out->SColorMap = gif->SColorMap;
    out->ImageCount = gif->ImageCount;
    out->SavedImages = gif->SavedImages;
    out->ExtensionBlockCount = gif->ExtensionBlockCount;
    out->ExtensionBlocks = gif->ExtensionBlocks;
    /* EGifSpew closes the file only when it succeeds. */
    if (EGifSpew(out) == GIF_ERROR)
        EGifCloseFile(out, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Input input = {data, size, 0, 0};
    GifFileType *gif;

    if (size > MAX_INPUT || (gif = DGifOpen(&input, read_input, NULL)) == NULL)
        return 0;
    if (DGifSlurp(gif) == GIF_OK) {
        set_delays(gif);
        encode(gif);
    }
    DGifCloseFile(gif, NULL);
    return 0;
}
