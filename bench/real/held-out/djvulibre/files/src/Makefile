CPPFLAGS := -w -DHAVE_CONFIG_H -I$(SRC) -I$(SRC)/djvulibre/libdjvu
OBJECTS := $(addsuffix .o,ByteStream GBitmap GContainer GException GPixmap GRect GSmartPointer \
	GString GThreads GUnicode IFFByteStream IW44EncodeCodec IW44Image JB2Image MMRDecoder ZPCodec \
	Arrays DjVuMessage DjVuMessageLite GOS GURL MMX UnicodeByteStream XMLTags)
TESTS := test_codecs
vpath %.cpp $(SRC)/djvulibre/libdjvu
vpath %.cc $(SRC)/test

include $(SRC)/rules.mk

test_codecs: test_codecs.o $(OBJECTS)
	$(LINK)

check:
	./test_codecs
