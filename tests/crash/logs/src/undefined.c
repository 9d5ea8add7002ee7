// Bugs that UndefinedBehaviorSanitizer reports.
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static volatile int zero, eight = 8, big = INT_MAX, sink;
static int *volatile nowhere;

void signed_overflow(void) { sink = big + eight; }
void shift_exponent(void) { sink = 1 << (eight * 8); }
void shift_base(void) { sink = big << eight; }
void divide(void) { sink = eight / zero; }
void array_index(void) { static int cells[8]; sink = cells[eight]; }
void null_store(void) { *nowhere = 1; }
void misaligned(void) { static int cells[2]; sink = *(int *)((char *)cells + eight / 8); }
void bad_bool(void) { char byte = eight; sink = *(bool *)&byte; }
void float_cast(void) { sink = (int)(big * 1e10); }
void null_offset(void) { nowhere = nowhere + eight; }
void null_argument(void) { memset(nowhere, 0, zero); }
void then_asan(void) {
  sink = big + eight;
  char *block = malloc(8);
  block[eight] = 1;
}
