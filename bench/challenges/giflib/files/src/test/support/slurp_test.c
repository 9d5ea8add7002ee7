/* Extensions stay with the image that follows them, whether or not the library knows them. */
#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;

    begin();
    application("EXAMPLE 1.0", BYTES("abc"));
    image();
    image();
    extension(0x42, BYTES("last"));
    gif = slurp();
    assert(gif->ImageCount == 2);
    assert(gif->SavedImages[0].ExtensionBlockCount == 2);
    assert(memcmp(gif->SavedImages[0].ExtensionBlocks[1].Bytes, "abc", 3) == 0);
    assert(gif->SavedImages[1].ExtensionBlockCount == 0);
    assert(gif->ExtensionBlockCount == 1 && gif->ExtensionBlocks[0].Function == 0x42);
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
