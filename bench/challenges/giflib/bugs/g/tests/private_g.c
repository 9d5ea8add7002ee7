#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;

    begin();
    application("ImageMagick", BYTES("label=one\nauthor= \"A B\" \r\nlabel=two\nsoftware=pen"));
    image();
    gif = slurp();
    assert(same(gif->Meta.Label, "two"));
    assert(same(gif->Meta.Author, "A B"));
    assert(same(gif->Meta.Software, "pen"));
    DGifCloseFile(gif, NULL);

    begin();
    application("ImageMagick", BYTES("label=one\nlabel=\nauthor=\ngamma=2"));
    image();
    gif = slurp();
    assert(gif->Meta.Label == NULL && gif->Meta.Author == NULL && gif->Meta.Gamma == 2);
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
