/* Loads the sample files in the named folder. */
#include <assert.h>
#include <unistd.h>

#include "SDL.h"

static void saves_and_loads(const char *path)
{
    static char saved[1 << 18];
    SDL_Surface *image = SDL_LoadBMP(path), *again;

    assert(image && image->w > 0 && image->h > 0);
    assert(!SDL_SaveBMP_RW(image, SDL_RWFromMem(saved, sizeof saved), 1));
    again = SDL_LoadBMP_RW(SDL_RWFromMem(saved, sizeof saved), 1);
    assert(again && again->w == image->w && again->h == image->h);
    assert(!memcmp(again->pixels, image->pixels, image->h * image->pitch));
    SDL_FreeSurface(again);
    SDL_FreeSurface(image);
}

int main(int count, char **arguments)
{
    SDL_AudioSpec spec;
    Uint8 *samples;
    Uint32 length;

    assert(count == 2 && !chdir(arguments[1]));
    saves_and_loads("icon.bmp");
    saves_and_loads("sample.bmp");
    assert(!SDL_LoadBMP("sample.wav"));
    assert(!SDL_LoadWAV("icon.bmp", &spec, &samples, &length));
    assert(SDL_LoadWAV("sample.wav", &spec, &samples, &length));
    assert(spec.freq == 22050 && spec.channels == 1 && spec.format == AUDIO_S16 && length);
    SDL_FreeWAV(samples);
    return 0;
}
