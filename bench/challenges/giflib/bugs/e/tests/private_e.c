#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;

    begin();
    application("MGKIPTC0000", BYTES("\x1c\2\5\0\4Moon" "\x1c\1\5\0\2no" "\x1c\2\x19\0\3sky"
                                     "\x1c\2\x50\0\x24" "0123456789012345678901234567890123456"));
    application("MGK8BIM0000", BYTES("8BIM\4\4\0\0\0\0\0\x12"
                                     "\x1c\2\x74\0\4Mine" "\x1c\2\x78\0\4Full"));
    image();
    gif = slurp();
    assert(same(gif->Meta.Title, "Moon"));
    assert(same(gif->Meta.Byline, "01234567890123456789012345678901"));
    assert(same(gif->Meta.Notice, "Mine"));
    assert(same(gif->Meta.Caption, "Full"));
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
