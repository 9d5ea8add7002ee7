#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;
    char profile[160] = "";

    memcpy(profile + 36, "acsp", 4);
    memcpy(profile + 128, BYTES("\0\0\0\1" "desc\0\0\0\x90\0\0\0\x10"));
    memcpy(profile + 156, "sRGB", 4);
    begin();
    application("ICCRGBG1012", profile, sizeof(profile));
    application("MGK8BIM0000", BYTES("8BIM\4\x0a\0\0\0\0\0\1\1\0" "8BIM\4\x0b\0\0\0\0\0\4here"));
    /* One byte short. */
    application("MGK8BIM0000", BYTES("8BIM\4\x0b\0\0\0\0\0\5gone"));
    image();
    gif = slurp();
    assert(gif->Meta.ProfileSize == 160 && same(gif->Meta.ProfileName, "sRGB"));
    assert(gif->Meta.Copyrighted && same(gif->Meta.Url, "here"));
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
