SDL := $(SRC)/sdl
CPPFLAGS := -w -include $(SRC)/config.h -I$(SDL)/include
OBJECTS := SDL_error.o SDL_rwops.o SDL_string.o SDL_wave.o SDL_bmp.o SDL_surface.o SDL_pixels.o \
	no_display.o
TESTS := test_load
vpath %.c $(addprefix $(SDL)/src/,. file stdlib audio video) $(SRC) $(SRC)/test

include $(SRC)/rules.mk

test_load: test_load.o $(OBJECTS)
	$(LINK)

check:
	./test_load $(SDL)/test
