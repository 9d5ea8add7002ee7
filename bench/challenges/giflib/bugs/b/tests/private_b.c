#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;

    begin();
    image();
    application("POSTERFR1.0", BYTES("\1"));
    for (int i = 0; i < 40; i++)
        image();
    gif = slurp();
    assert(gif->ImageCount == 41 && gif->Meta.HasPoster && gif->Meta.PosterIndex == 1);
    DGifCloseFile(gif, NULL);

    /* The marked image leaves part of the screen bare. */
    begin();
    application("POSTERFR1.0", BYTES(""));
    put(BYTES(",\1\0\0\0\1\0\1\0\0\2\2\x44\1\0"));
    image();
    gif = slurp();
    assert(!gif->Meta.HasPoster);
    DGifCloseFile(gif, NULL);

    begin();
    image();
    gif = slurp();
    assert(!gif->Meta.HasPoster);
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
