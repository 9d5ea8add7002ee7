/* What SDL's surfaces refer to in the display and blitting code, which is not built. */
#include <stdlib.h>

void *current_video;

void SDL_UnRLESurface(void) { abort(); }
void SDL_RLESurface(void) { abort(); }
void SDL_CalculateBlit(void) { abort(); }
void SDL_GetVideoInfo(void) { abort(); }
