// Bugs that MemorySanitizer reports.
#include <stdlib.h>
#include <string.h>

static volatile int sink;

static int *make(void) { return malloc(8); }
static void copy(int *to, const int *from) { *to = *from; }
static void decide(const int *value) { if (*value) sink = 1; }

void from_heap(void) { int value; copy(&value, make()); decide(&value); }
void from_stack(void) { int unset; decide(&unset); }
void from_free(void) { int *block = make(); *block = 1; free(block); decide(block); }
void in_memcmp(void) { sink = memcmp(make(), "12345678", 8); }
