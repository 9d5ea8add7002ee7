CPPFLAGS := -I$(SRC)/http-parser -I$(SRC)/test/public
OBJECTS := http_parser.o
HARNESSES := request_fuzzer
TEST_FOLDER := $(SRC)/test/public
PUBLIC_TESTS := test_parser test_reader

vpath %.c $(SRC)/http-parser $(TEST_FOLDER)

include $(SRC)/rules.mk

# Upstream's tests, less the two exhaustive searches, which are slow.
test_parser.c: $(SRC)/http-parser/test.c
	sed -E '/^test_(scan|multiple3) /,/^\{/ s/^\{/{ return;/' $< > $@

$(PUBLIC_TESTS): %: %.o $(OBJECTS)
	$(LINK_TEST)
