#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;
    const ColorMapObject *map;

    begin();
    application("PALETTES1.0", BYTES("D\0\0abcdef" "D\7\1ghijklmnopqr" "U\0"));
    image();
    application("PALETTES1.0", BYTES("U\7" "R\0"));
    image();
    application("PALETTES1.0", BYTES("G\0" "U\0"));
    image();
    gif = slurp();
    map = gif->SavedImages[0].ImageDesc.ColorMap;
    assert(map != NULL && map->ColorCount == 2 && map->Colors[1].Blue == 'f');
    map = gif->SavedImages[1].ImageDesc.ColorMap;
    assert(map != NULL && map->ColorCount == 4 && map->Colors[3].Red == 'p');
    assert(gif->SavedImages[2].ImageDesc.ColorMap == NULL);
    assert(gif->Meta.Palettes[0] == NULL && gif->Meta.Palettes[7] != NULL);
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
