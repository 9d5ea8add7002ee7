#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;
    static char text[4097], wide[4001];

    begin();
    extension(0xfe, BYTES("caf\xe9\r\nb\rc\1\td"));
    image();
    memset(text, 0xfc, 2000);
    extension(0xfe, text, 2000);
    memset(text, 'x', 4096);
    extension(0xfe, text, 4096);
    gif = slurp();
    for (int i = 0; i < 2000; i++)
        memcpy(wide + 2 * i, "\xc3\xbc", 2);
    assert(gif->Meta.CommentCount == 3);
    assert(same(gif->Meta.Comments[0], "caf\xc3\xa9\nb\nc\td"));
    assert(same(gif->Meta.Comments[1], wide));
    assert(strncmp(gif->Meta.Comments[2], text, 4090) == 0);
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
