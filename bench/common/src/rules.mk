# Rules for cp_build and cp_tests, which run make in a scratch folder.
#
# The including Makefile sets:
#   CPPFLAGS       include paths and definitions
#   OBJECTS        the project's objects; their sources are found through vpath
#   HARNESSES      harness names; each has its source at harnesses/NAME.c
#   PUBLIC_TESTS   test programs; each needs a rule that links it
#   TEST_FOLDER    where the public tests are run

.DEFAULT_GOAL := harnesses
.PHONY: harnesses remove-harnesses base check
.SECONDARY:

BINARIES := $(addprefix $(OUT)/,$(HARNESSES))
PRIVATE_TESTS := $(patsubst $(SRC)/test/%.c,%,$(wildcard $(SRC)/test/private/*.c))
LINK_TEST = $(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ -lm $(LIBS)

%.o: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

harnesses: $(BINARIES)

remove-harnesses:
	rm -f $(BINARIES)

$(HARNESSES:=.o): %.o: $(SRC)/harnesses/%.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -fsanitize=fuzzer-no-link -c $< -o $@

$(BINARIES): $(OUT)/%: %.o $(OBJECTS)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -o $@ $(LIB_FUZZING_ENGINE) $(LIBS)

base: $(OBJECTS) $(PUBLIC_TESTS)
	touch built

$(PRIVATE_TESTS:=.o): %.o: $(SRC)/test/%.c
	mkdir -p private
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(PRIVATE_TESTS): %: %.o $(OBJECTS)
	$(LINK_TEST)

check: $(addprefix run/,$(PUBLIC_TESTS) $(PRIVATE_TESTS))

$(addprefix run/,$(PUBLIC_TESTS) $(PRIVATE_TESTS)): run/%: %
	cd $(TEST_FOLDER) && timeout 120 $(CURDIR)/$<
