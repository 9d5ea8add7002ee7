# Read after HAProxy's Makefile, in a configured copy whose main has been renamed.

FUZZERS := $(OUT)/request_fuzzer $(OUT)/response_fuzzer
WRAPPED := accept4 bind clock_gettime close connect fcntl fopen getpeername getsockname getsockopt \
	gettimeofday listen open pipe poll read recv send setgid setgroups setrlimit setsockopt setuid \
	shutdown sigaction signal sigprocmask socket stat write writev

.PHONY: fuzzers
.SECONDARY:
fuzzers: $(FUZZERS)

fuzz/%.o: $(SRC)/harnesses/%.c $(wildcard $(SRC)/harnesses/*.h)
	@mkdir -p fuzz
	$(cmd_CC) $(COPTS) -fsanitize=fuzzer-no-link -c -o $@ $<

$(FUZZERS): $(OUT)/%: fuzz/%.o fuzz/proxy.o fuzz/system.o $(OPTIONS_OBJS) $(OBJS)
	@echo "  LD      $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(WRAPPED:%=-Wl,--wrap=%) $(LIB_FUZZING_ENGINE) $(LDOPTS)
