# Rules for cp_build and cp_tests, which run make in a scratch folder.
#
# The including Makefile sets CPPFLAGS, OBJECTS (whose sources are found through vpath) and TESTS
# (programs, each with a rule that links it), and has a target `check` that runs the tests.

.DEFAULT_GOAL := harnesses
.PHONY: harnesses remove-harnesses base check
.SECONDARY:

vpath harness.% $(SRC)
LINK = $(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -o $@ -lm $(LDLIBS) $(LIBS)

%.o: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(COVERAGE) -c $< -o $@
%.o: %.cc
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) $(COVERAGE) -c $< -o $@
%.o: %.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) $(COVERAGE) -c $< -o $@

harnesses: $(OUT)/harness

remove-harnesses:
	rm -f $(OUT)/harness

$(OUT)/harness: COVERAGE := -fsanitize=fuzzer-no-link
$(OUT)/harness: harness.o $(OBJECTS)
	$(LINK) $(LIB_FUZZING_ENGINE)

base: $(OBJECTS) $(TESTS)
	touch built
