TIFF := $(SRC)/tiff
CPPFLAGS := -w -I$(SRC) -I$(TIFF)/libtiff -DSOURCE_DIR='"$(TIFF)/test"'
OBJECTS := $(patsubst %,tif_%.o,aux close codec color compress dir dirinfo dirread dirwrite \
	dumpmode error extension flush getimage hash_set lzw open packbits predict read strip swab \
	tile unix version warning write)
TESTS := ascii_tag long_tag short_tag strip_rw rewrite_tag custom_dir test_ifd_loop_detection
vpath %.c $(TIFF)/libtiff $(TIFF)/test

include $(SRC)/rules.mk

$(TESTS): %: %.o check_tag.o strip.o test_arrays.o $(OBJECTS)
	$(LINK)

check:
	set -e; for test in $(TESTS); do ./$$test; done
