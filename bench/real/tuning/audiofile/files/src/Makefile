ROOT := $(SRC)/audiofile
LIB := $(ROOT)/libaudiofile
FOLDERS := $(LIB) $(LIB)/modules $(LIB)/alac
CPPFLAGS := -w -DNDEBUG -DHAVE_CONFIG_H -I$(SRC) -I$(LIB) -I$(ROOT) \
	-DGTEST_HAS_RTTI=0 -DGTEST_HAS_EXCEPTIONS=0
SOURCES := $(notdir $(wildcard $(FOLDERS:=/*.c) $(FOLDERS:=/*.cpp)))
OBJECTS := $(addsuffix .o,$(basename $(filter-out UT_%,$(SOURCES))))
GTESTS := ADPCM ChannelMatrix
CTESTS := floatto24 sixteen-to-eight testchannelmatrix testdouble testfloat twentyfour twentyfour2 \
	writealaw writeulaw
TESTS := $(GTESTS) $(CTESTS)

vpath %.c $(FOLDERS) $(ROOT)/test
vpath %.cpp $(FOLDERS) $(ROOT)/test $(ROOT)/gtest
include $(SRC)/rules.mk

$(TESTS): %: %.o TestUtilities.o $(OBJECTS)
	$(LINK) -pthread
$(GTESTS): gtest-all.o

check:
	set -e; for test in $(TESTS); do ./$$test; done
