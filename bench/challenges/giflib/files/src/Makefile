CPPFLAGS := -std=gnu99 -I$(SRC)/giflib -I$(SRC)/test/support
OBJECTS := dgif_lib.o egif_lib.o gifalloc.o gif_err.o gif_hash.o openbsd-reallocarray.o
HARNESSES := gif_copy_fuzzer
TEST_FOLDER := .
TOOLS := gif2rgb gifbuild giffilter giffix gifsponge giftext giftool
PUBLIC_TESTS := regress slurp_test

vpath %.c $(SRC)/giflib $(SRC)/test/support

include $(SRC)/rules.mk

$(TOOLS): %: %.o $(OBJECTS) gif_font.o getarg.o qprintf.o quantize.o
	$(LINK_TEST)

slurp_test: slurp_test.o $(OBJECTS)
	$(LINK_TEST)

regress: $(SRC)/test/support/regress.sh $(TOOLS)
	install -m 755 $< $@
