// Failures that pass through a project's own helpers.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int zero;
static char *volatile kept;

static void die(void) { abort(); }
static void log_fatal(const char *why) { char line[16]; sprintf(line, "%s", why); die(); }
static void report_failure(const char *why) { log_fatal(why); }
static void demo_assert_failed(const char *what) { report_failure(what); }
static void panic(void) { __builtin_trap(); }
static void *xmalloc(size_t size) { return malloc(size); }
static void *xcalloc(size_t size) { return memset(xmalloc(size), 0, size); }
static void safe_memcpy(void *to, const void *from, size_t size) { memcpy(to, from, size); }

void length_checked(void) { if (!zero) demo_assert_failed("length"); }
void depth_checked(void) { if (!zero) demo_assert_failed("depth"); }
void trapped(void) { panic(); }
void copied(void) { safe_memcpy(xmalloc(4), "12345678", 8); }
void leaked(void) { kept = xcalloc(24); kept = NULL; }
void fatal_overflows(void) { log_fatal("a reason that is far too long"); }
