CPPFLAGS := -I$(SRC)/libcsv -I$(SRC)/test/public
OBJECTS := libcsv.o
HARNESSES := csv_parse_fuzzer
TEST_FOLDER := $(SRC)/test/public
PUBLIC_TESTS := test_csv test_directives

vpath %.c $(SRC)/libcsv $(TEST_FOLDER)

include $(SRC)/rules.mk

$(PUBLIC_TESTS): %: %.o $(OBJECTS)
	$(LINK_TEST)
