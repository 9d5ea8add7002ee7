#include "SDL.h"

int observe(const uint8_t *data, size_t size)
{
    SDL_AudioSpec spec;
    Uint8 *samples;
    Uint32 length;
    SDL_Surface *image = SDL_LoadBMP_RW(SDL_RWFromConstMem(data, size), 1);

    if (image) {
        SDL_PixelFormat *format = image->format;
        printf("%d %d %d %x %x %x\n", image->w, image->h, format->BitsPerPixel, format->Rmask,
               format->Gmask, format->Bmask);
        if (format->palette)
            fwrite(format->palette->colors, sizeof(SDL_Color), format->palette->ncolors, stdout);
        fwrite(image->pixels, image->pitch, image->h, stdout);
        SDL_FreeSurface(image);
        return 0;
    }
    if (!SDL_LoadWAV_RW(SDL_RWFromConstMem(data, size), 1, &spec, &samples, &length))
        return 1;
    printf("%d %x %d %u\n", spec.freq, spec.format, spec.channels, length);
    fwrite(samples, 1, length, stdout);
    SDL_FreeWAV(samples);
    return 0;
}
