#include "SDL.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SDL_AudioSpec spec;
    Uint8 *samples;
    Uint32 length;

    SDL_FreeSurface(SDL_LoadBMP_RW(SDL_RWFromConstMem(data, size), 1));
    if (SDL_LoadWAV_RW(SDL_RWFromConstMem(data, size), 1, &spec, &samples, &length))
        SDL_FreeWAV(samples);
    return 0;
}
