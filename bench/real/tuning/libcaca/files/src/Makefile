CACA := $(SRC)/libcaca/caca
CPPFLAGS := -w -I$(SRC) -I$(CACA)
OBJECTS := $(addsuffix .o,attr box caca canvas charset conic dirty event export figfont file font \
    frame graphics import line null raw string text time transform triangle)
TESTS := simple
vpath %.c $(CACA) $(CACA)/codec $(CACA)/driver $(CACA)/t

include $(SRC)/rules.mk

simple: simple.o $(OBJECTS)
	$(LINK)

check:
	./simple
