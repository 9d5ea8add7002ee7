#include "gif_builder.h"

int main(void)
{
    GifFileType *gif;
    GraphicsControlBlock wanted = {DISPOSE_BACKGROUND, true, 300, 1}, found;

    begin();
    extension(0xf9, BYTES("\0\5\0\0"));
    image();
    image();
    gif = slurp();
    for (int i = 0; i < 2; i++) {
        assert(EGifGCBToSavedExtension(&wanted, gif, i) == GIF_OK);
        assert(gif->SavedImages[i].ExtensionBlockCount == 1);
        assert(DGifSavedExtensionToGCB(gif, i, &found) == GIF_OK);
        assert(found.DisposalMode == DISPOSE_BACKGROUND && found.UserInputFlag);
        assert(found.DelayTime == 300 && found.TransparentColor == 1);
    }
    assert(EGifGCBToSavedExtension(&wanted, gif, 2) == GIF_ERROR);
    assert(DGifCloseFile(gif, NULL) == GIF_OK);
    return 0;
}
