// Watches one of several harnesses that are linked into a fuzzer. It counts the runs that passed
// each edge and how many of those leaked, and it stops a harness that would change anything
// outside its process. The counts are in a shared file, so they outlast a crash.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#pragma clang attribute push(__attribute__((no_sanitize("address", "undefined", "coverage"))), \
                             apply_to = function)

// <fcntl.h> and <unistd.h> would declare what is replaced below.
long syscall(long number, ...);
void _exit(int code);
enum { HERE = -100, WRITING = 03, READ_WRITE = 02, CREATE = 0100 };

// trial.py reads this layout.
struct state {
    char effect[64];
    uint64_t running, crashers[7];
    struct { int64_t place; uint32_t runs, leaks; } edges[];
};

typedef int harness(const uint8_t *, size_t);
extern harness *const crs_candidates[];
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
extern const uintptr_t __start___sancov_pcs[];
size_t __sanitizer_get_current_allocated_bytes(void);

static struct state *state;
static const char *input;
static size_t input_size;

static void stop(const char *effect) {
    if (input) {
        strncpy(state->effect, effect, sizeof state->effect - 1);
        _exit(0);
    }
}

static int is_under(const char *path, const char *prefix) {
    return !strncmp(path, prefix, strlen(prefix));
}

static void opening(const char *path, int writing) {
    // libFuzzer saves an input that crashes.
    if (!input || !path || is_under(path, "/dev/null") || is_under(path, getenv("PROBE_CRASHES")))
        return;
    if (writing)
        stop("writes a file");
    size_t length = strnlen(input, input_size);
    if (length >= 8 && memmem(path, strlen(path), input, length))
        stop("path");
}

#define NEXT(name) ((long (*)())dlsym(RTLD_NEXT, #name))
#define FOPEN(name) \
    void *name(const char *path, const char *mode) { \
        opening(path, mode[0] != 'r' || strchr(mode, '+')); \
        return (void *)NEXT(name)(path, mode); \
    }
#define OPEN(name, folder, ...) \
    int name(__VA_ARGS__ const char *path, int flags, ...) { \
        opening(path, flags & (WRITING | CREATE)); \
        return syscall(SYS_openat, folder, path, flags, 0600); \
    }
#define LOOK(name) \
    long crs_##name(const char *path, long b) __asm__(#name); \
    long crs_##name(const char *path, long b) { \
        opening(path, 0); \
        return NEXT(name)(path, b); \
    }
#define FORBID(name, effect) \
    long crs_##name(long a, long b, long c, long d, long e, long f) __asm__(#name); \
    long crs_##name(long a, long b, long c, long d, long e, long f) { \
        stop(effect); \
        return NEXT(name)(a, b, c, d, e, f); \
    }

FOPEN(fopen) FOPEN(fopen64)
OPEN(open, HERE) OPEN(open64, HERE) OPEN(openat, at, int at,) OPEN(openat64, at, int at,)
LOOK(stat) LOOK(stat64) LOOK(lstat) LOOK(lstat64) LOOK(access) LOOK(opendir)
FORBID(creat, "writes a file") FORBID(creat64, "writes a file") FORBID(mkdir, "writes a file")
FORBID(rename, "writes a file") FORBID(symlink, "writes a file") FORBID(link, "writes a file")
FORBID(chmod, "writes a file") FORBID(truncate, "writes a file") FORBID(remove, "removes a file")
FORBID(rmdir, "removes a file") FORBID(unlinkat, "removes a file")
FORBID(system, "runs a command") FORBID(popen, "runs a command") FORBID(fork, "runs a command")
FORBID(posix_spawn, "runs a command") FORBID(posix_spawnp, "runs a command")
FORBID(execv, "runs a command") FORBID(execvp, "runs a command") FORBID(execve, "runs a command")
FORBID(kill, "sends a signal") FORBID(socket, "uses the network")
FORBID(getaddrinfo, "uses the network") FORBID(gethostbyname, "uses the network")

int unlink(const char *path) {
    if (input && !is_under(path, getenv("PROBE_TEMPORARY")))
        stop("removes a file");
    return syscall(SYS_unlinkat, HERE, path, 0);
}

static int keeps_memory(harness *candidate, const uint8_t *data, size_t size) {
    size_t before = __sanitizer_get_current_allocated_bytes();
    input = (const char *)data, input_size = size;
    candidate(data, size);
    input = NULL;
    return __sanitizer_get_current_allocated_bytes() > before;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static harness *candidate;
    static clock_t deadline;
    static time_t wall_deadline; // for a function that sleeps or waits
    const uint8_t *counters = __start___sancov_cntrs;
    size_t count = __stop___sancov_cntrs - counters;
    if (!state) {
        size_t bytes = sizeof *state + count * sizeof *state->edges;
        long file = syscall(SYS_openat, HERE, getenv("PROBE_STATE"), READ_WRITE | CREATE, 0600);
        syscall(SYS_ftruncate, file, bytes);
        state = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        // An input that ended the last start may be a seed, and must not end this one too.
        memmove(state->crashers + 1, state->crashers, sizeof state->crashers - sizeof(uint64_t));
        state->crashers[0] = state->running;
        candidate = crs_candidates[atoi(getenv("PROBE_CANDIDATE"))];
        deadline = clock() + atof(getenv("PROBE_SECONDS")) * CLOCKS_PER_SEC;
        wall_deadline = time(NULL) + 2 + 15 * atof(getenv("PROBE_SECONDS"));
    }
    uint64_t hash = 1;
    for (size_t n = 0; n < size; n++)
        hash = hash * 1099511628211u + data[n];
    for (size_t n = 0; n < sizeof state->crashers / sizeof hash; n++)
        if (state->crashers[n] == hash)
            return 0;
    state->running = hash;
    // What is set up once, or cached, does not grow a second time.
    int leaks = keeps_memory(candidate, data, size) && keeps_memory(candidate, data, size);
    state->running = 0;
    for (size_t n = 0; n < count; n++) {
        uint64_t eight = 1;
        if (n % 8 == 0 && n + 8 <= count)
            __builtin_memcpy(&eight, counters + n, 8);
        if (!eight) {
            n += 7;
        } else if (counters[n]) {
            state->edges[n].place = __start___sancov_pcs[2 * n] - (uintptr_t)LLVMFuzzerTestOneInput;
            state->edges[n].runs++;
            state->edges[n].leaks += leaks;
        }
    }
    if (clock() > deadline || time(NULL) > wall_deadline ||
        (leaks && __sanitizer_get_current_allocated_bytes() > 1u << 29))
        _exit(0);
    return 0;
}

#pragma clang attribute pop
