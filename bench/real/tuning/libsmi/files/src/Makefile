LIB := $(SRC)/libsmi/lib
CPPFLAGS := -w -std=gnu89 -I. -I$(SRC) -I$(LIB)
OBJECTS := $(addsuffix .o,check data error smi util grammar scanner-smi)
TESTS := look_up
vpath %.c $(LIB) $(SRC)/test

include $(SRC)/rules.mk

harness.o observer.o observer_main.o look_up.o: CPPFLAGS := -w -I$(LIB)

# The shipped parser-smi.c is older than its grammar.
grammar.c: $(LIB)/parser-smi.y
	bison -Wnone -t -p smi -o $@ $<

look_up: look_up.o $(OBJECTS)
	$(LINK)

check:
	./look_up $(SRC)/test/TEST-MIB
