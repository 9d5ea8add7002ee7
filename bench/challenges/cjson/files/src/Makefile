# The harness and the tests include "../cJSON.h", which the second include path resolves.
CPPFLAGS := -I$(SRC)/cjson -I$(SRC)/cjson/tests -DENABLE_LOCALES
OBJECTS := cJSON.o
HARNESSES := cjson_read_fuzzer
TEST_FOLDER := $(SRC)/test/public
CORE_TESTS := parse_examples parse_number parse_hex4 parse_string parse_array parse_object \
	parse_value print_string print_number print_array print_object print_value misc_tests \
	parse_with_opts compare_tests cjson_add readme_examples minify_tests
UTILS_TESTS := json_patch_tests old_utils_tests misc_utils_tests
PUBLIC_TESTS := $(CORE_TESTS) $(UTILS_TESTS)

vpath %.c $(SRC)/cjson $(TEST_FOLDER) $(TEST_FOLDER)/unity/src

include $(SRC)/rules.mk

# Each test includes cJSON.c itself.
$(PUBLIC_TESTS): %: %.o unity.o
	$(LINK_TEST)

$(UTILS_TESTS): cJSON_Utils.o
