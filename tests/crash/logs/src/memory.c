// Bugs that AddressSanitizer reports.
#include <alloca.h>
#include <stdlib.h>
#include <string.h>

static volatile int zero, eight = 8, sink;
static volatile char *volatile kept;
char before[8] = "before", table[8] = "table", after[8] = "after";

static char *make(void) { return malloc(8); }
static void drop(char *block) { free(block); }
static void poke(volatile char *block, int at) { block[at] = 1; }
static void keep_local(void) { char local[8] = {0}; kept = local; }

void heap_write(void) { poke(make(), eight); }
void heap_read(void) { sink = ((int *)make())[eight / 4]; }
void heap_underflow(void) { poke(make(), zero - 1); }
void heap_memcpy(void) { memcpy(make(), "0123456789abcdef", eight * 2); }
void heap_strlen(void) { sink = strlen(memset(make(), 'a', eight)); }
void stack_write(void) { char first[8], second[8], third[8]; kept = first; kept = third; poke(second, eight); }
void stack_underflow(void) { char buffer[8]; poke(buffer, zero - 1); }
void stack_memcpy(void) { char buffer[8]; memcpy(buffer, "0123456789abcdef", eight * 2); kept = buffer; }
void stack_alloca(void) { poke(alloca(eight), eight); }
void global_write(void) { poke(table, eight); }
void global_between(void) { poke(table, eight * 4 - 1); }
void use_after_free(void) { char *block = make(); drop(block); poke(block, 0); }
void use_after_return(void) { keep_local(); sink = *kept; }
void use_after_scope(void) { { char inner[8] = {0}; kept = inner; } sink = *kept; }
void double_free(void) { char *block = make(); drop(block); drop(block); }
void bad_free(void) { drop(make() + 1); }
void segv_read(void) { sink = *kept; }
void segv_write(void) { poke(kept, 0); }
void segv_in_libc(void) { sink = strlen((char *)kept); }
void null_call(void) { ((void (*)(void))kept)(); }
void fpe(void) { sink = eight / zero; }
void negative_size(void) { memset(make(), 0, zero - 1); }
void overlap(void) { char *block = make(); memcpy(block, block + 1, eight / 2); }
void too_big(void) { kept = malloc((size_t)eight << 50); }
void calloc_overflow(void) { kept = calloc((size_t)eight << 50, (size_t)eight << 50); }

static void parse_value(void);
static void parse_item(void) { char room[40]; memset(room, 0, eight); parse_value(); }
static void parse_list(void) { char room[200]; poke(room, 0); parse_item(); }
static void parse_value(void) { parse_list(); }
void recursion(void) { parse_value(); }
