ROOT := $(SRC)/id3lib
CPPFLAGS := -w -DHAVE_CONFIG_H -include $(SRC)/config.h -I$(SRC) -I$(ROOT)/include \
	-I$(ROOT)/include/id3 -I$(ROOT)/zlib/include
SOURCES := $(notdir $(wildcard $(ROOT)/src/*.cpp $(ROOT)/zlib/src/*.c))
OBJECTS := $(addsuffix .o,$(filter-out c_wrapper gzio misc_support,$(basename $(SOURCES))))
TESTS := test_tags

vpath %.c $(ROOT)/zlib/src
vpath %.cpp $(ROOT)/src
vpath %.cc $(SRC)/test
include $(SRC)/rules.mk

# The headers of the older standard take half as long to compile.
%.o: CXXFLAGS += -std=gnu++98

test_tags: test_tags.o $(OBJECTS)
	$(LINK)

check:
	./test_tags $(ROOT)/examples/crc53865.mp3
