TOP := $(SRC)/openjpeg/src
# Without the vector code, the build takes much less time.
CPPFLAGS := -w -U__SSE__ -U__SSE2__ -I$(SRC) -I$(TOP)/lib/openjp2 -I$(TOP)/bin/common
OBJECTS := bio.o cio.o dwt.o event.o function_list.o ht_dec.o image.o invert.o j2k.o jp2.o mct.o \
	mqc.o openjpeg.o opj_clock.o opj_malloc.o pi.o sparse_array.o t1.o t2.o tcd.o tgt.o thread.o \
	color.o decode.o
TESTS := test_codec
vpath %.c $(TOP)/lib/openjp2 $(TOP)/bin/common $(SRC) $(SRC)/test

include $(SRC)/rules.mk

test_codec: test_codec.o $(OBJECTS)
	$(LINK)

check:
	./test_codec
