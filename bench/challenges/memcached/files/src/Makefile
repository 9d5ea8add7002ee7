CPPFLAGS := -DHAVE_CONFIG_H -I$(SRC)/config -I$(SRC)/memcached -I$(SRC)/harnesses -I$(SRC)/test/public
# server.c includes memcached.c, and worker.c includes thread.c.
SHARED := util.o stats_prefix.o cache.o jenkins_hash.o
OBJECTS := server.o worker.o proto_text.o proto_bin.o items.o slabs.o assoc.o slab_automove.o \
	authfile.o base64.o bipbuffer.o itoa_ljust.o murmur3_hash.o $(SHARED)
HARNESSES := text_protocol_fuzzer
TEST_FOLDER := $(SRC)/test/public
PUBLIC_TESTS := protocol_test unit_test

vpath %.c $(SRC)/memcached $(SRC)/harnesses $(TEST_FOLDER)

include $(SRC)/rules.mk

# As upstream: the server is built without assertions, and the tests with them.
harnesses: CPPFLAGS += -DNDEBUG

protocol_test: protocol_test.o $(OBJECTS)
	$(LINK_TEST)

unit_test: unit_test.o crc32c.o $(SHARED)
	$(LINK_TEST)
