/* Takes the place of SDL_config.h: a hosted C library, and no threads or drivers. */
#define _SDL_config_h
#include "SDL_platform.h"

#define SDL_HAS_64BIT_TYPE 1
#define SDL_THREADS_DISABLED 1
#define STDC_HEADERS 1
#define HAVE_LIBC 1
#define HAVE_STDIO_H 1
#define HAVE_STDINT_H 1
#define HAVE_CTYPE_H 1
#define HAVE_MALLOC 1
#define HAVE_CALLOC 1
#define HAVE_REALLOC 1
#define HAVE_FREE 1
#define HAVE_MEMSET 1
#define HAVE_MEMCPY 1
#define HAVE_MEMMOVE 1
#define HAVE_MEMCMP 1
#define HAVE_STRLEN 1
#define HAVE_STRCMP 1
#define HAVE_STRNCMP 1
#define HAVE_SNPRINTF 1
#define HAVE_VSNPRINTF 1
