# include/ stands in for the headers that CMake would write.
CPPFLAGS := -I$(SRC)/include -I$(SRC)/cmark/src
OBJECTS := $(addsuffix .o,blocks buffer cmark cmark_ctype commonmark houdini_href_e \
	houdini_html_e houdini_html_u html inlines iterator latex man node references render \
	scanners utf8 xml)
HARNESSES := cmark-fuzz
# Upstream keeps the specification's examples in one folder with the harness.
TEST_FOLDER := $(SRC)/harnesses
PUBLIC_TESTS := api_test examples

# The tests come first, because the library has a main.c too.
vpath %.c $(SRC)/test/public $(SRC)/cmark/src

include $(SRC)/rules.mk

api_test: main.o harness.o cplusplus.o $(OBJECTS)
	$(LINK_TEST)

examples: examples.o $(OBJECTS)
	$(LINK_TEST)

cplusplus.o: $(SRC)/test/public/cplusplus.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@
