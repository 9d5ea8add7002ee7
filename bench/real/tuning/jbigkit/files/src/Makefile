CPPFLAGS := -w -I$(SRC)/jbigkit/libjbig
OBJECTS := jbig.o jbig_ar.o
TESTS := tstcodec
vpath %.c $(SRC)/jbigkit/libjbig

include $(SRC)/rules.mk

tstcodec: tstcodec.o $(OBJECTS)
	$(LINK)

check:
	./tstcodec
