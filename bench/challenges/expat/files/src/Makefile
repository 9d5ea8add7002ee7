CPPFLAGS := -I$(SRC)/config -I$(SRC)/expat/lib -DENCODING_FOR_FUZZING=UTF-8
OBJECTS := xmlparse.o xmlrole.o xmltok.o
HARNESSES := xml_parse_fuzzer xml_parsebuffer_fuzzer
TEST_FOLDER := $(SRC)/test/public
PUBLIC_TESTS := runtests

vpath %.c $(SRC)/expat/lib $(TEST_FOLDER)

include $(SRC)/rules.mk

runtests: runtests.o chardata.o memcheck.o minicheck.o structdata.o $(OBJECTS)
	$(LINK_TEST)
