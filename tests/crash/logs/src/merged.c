// Two assertions that end in one call, as an optimiser may arrange, and so have one stack.
#include <assert.h>

static volatile int which;

__attribute__((noinline)) static void verify(void) {
  int first = which == 1;
  __assert_fail(first ? "length < 8" : "depth < 4", "/src/merged.c", first ? 20 : 21, "verify");
}

void first_assertion(void) { which = 1; __attribute__((musttail)) return verify(); }
void second_assertion(void) { which = 2; __attribute__((musttail)) return verify(); }
