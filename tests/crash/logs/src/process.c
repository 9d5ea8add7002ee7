// Failures that libFuzzer and LeakSanitizer report.
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int zero;
static char *volatile kept;

void leak(void) { kept = malloc(24); *(char **)kept = malloc(8); kept = NULL; }
void spin(void) { while (!zero) {} }
void huge_malloc(void) { kept = malloc(1u << 30); }
void huge_rss(void) { for (int i = 0; i < 16; i++) kept = memset(malloc(8 << 20), 1, 8 << 20); for (;;) pause(); }
void aborts(void) { abort(); }
void asserts(void) { assert(zero); }
void exits(void) { exit(3); }
