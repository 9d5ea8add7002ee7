/* Preloaded into every process of a build, to log what it ran, read and wrote.
 *
 * A record is NUL-ended fields: its kind, the pid, the number of further fields, and those.
 * Each version of a file that is read is copied to files/, since the build may overwrite it.
 */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRACE "/crs/exchange/trace/"
#define COUNT(array) ((int)(sizeof array / sizeof *array))

/* Raw calls: a sanitized program that the build runs intercepts libc before it is ready to. */
#define OPEN(path, flags, mode) syscall(SYS_openat, AT_FDCWD, path, (flags) | O_CLOEXEC, mode)
#define CLOSE(fd) syscall(SYS_close, fd)
#define STAT(fd, path, status) syscall(SYS_newfstatat, fd, path, status, AT_EMPTY_PATH)

static long owner;
static char standard_output[PATH_MAX];

/* gcc's runtime would refuse to start behind another library. */
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

static long length(const char *text) {
    long n = 0;
    while (text[n]) n++;
    return n;
}

static char *append(char *at, const char *text) {
    while ((*at = *text++)) at++;
    return at;
}

static char *number(char *at, unsigned long value) {
    if (value > 9) at = number(at, value / 10);
    *at++ = '0' + value % 10;
    *at = 0;
    return at;
}

static int starts(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++) return 0;
    return 1;
}

/* One write, so that records of parallel processes do not mix. */
static void record(const char *kind, const char **fields, int count, char **more, int extra) {
    long size = 64;
    for (int i = 0; i < count + extra; i++) size += length(i < count ? fields[i] : more[i - count]) + 1;
    char small[2048], *text = small;
    if (size > (long)sizeof small)
        text = (char *)syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    if (text == MAP_FAILED) return;
    char *at = append(text, kind) + 1;
    at = number(at, syscall(SYS_getpid)) + 1;
    at = number(at, count + extra) + 1;
    for (int i = 0; i < count + extra; i++) at = append(at, i < count ? fields[i] : more[i - count]) + 1;
    long fd = OPEN(TRACE "log", O_WRONLY | O_APPEND, 0);
    if (fd >= 0) syscall(SYS_write, fd, text, at - text), CLOSE(fd);
    if (text != small) syscall(SYS_munmap, text, size);
}

static char *path_of(long fd, char *path) {
    char link[48];
    number(append(link, "/proc/self/fd/"), fd);
    long size = syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    path[size < 0 ? 0 : size] = 0;
    return path;
}

/* The challenge's own folders, and whatever else the build has made. */
static int matters(const char *path, const struct stat *status) {
    static const char *const never[] = {"/crs/", "/proc/", "/sys/", "/dev/", "/etc/"};
    if (starts(path, "/src/") || starts(path, "/work/") || starts(path, "/out/")) return 1;
    for (int i = 0; i < COUNT(never); i++)
        if (starts(path, never[i])) return 0;
    return status->st_ctim.tv_sec >= BEGAN;
}

static void keep(long fd, const char *kind, const char *path, const struct stat *status) {
    char copy[160], size[24], link[48];
    for (const char *at = path; *at; at++)
        if (starts(at, "/.git/")) return;
    char *stamp = append(copy, TRACE "files/"), *at = number(stamp, status->st_ino);
    at = number(append(at, "-"), status->st_ctim.tv_sec * 1000000000UL + status->st_ctim.tv_nsec);
    number(append(at, "-"), status->st_size);
    long to = OPEN(copy, O_WRONLY | O_CREAT | O_EXCL, (status->st_mode & 0777) | 0644);
    if (to >= 0) {
        number(append(link, "/proc/self/fd/"), fd);
        long from = OPEN(link, O_RDONLY, 0);
        while (syscall(SYS_sendfile, to, from, 0, 1L << 30) > 0) continue;
        CLOSE(from), CLOSE(to);
    }
    number(size, status->st_size);
    const char *fields[] = {path, stamp, size};
    record(kind, fields, COUNT(fields), 0, 0);
}

static int opened(int fd, int flags, const char *reading) {
    char path[PATH_MAX];
    struct stat status;
    int saved = errno;
    if (fd >= 0 && !(flags & O_PATH) && !STAT(fd, "", &status) && S_ISREG(status.st_mode) &&
        matters(path_of(fd, path), &status)) {
        const char *fields[] = {path};
        int writes = (flags & O_ACCMODE) != O_RDONLY;
        /* What is appended to or edited in place is an input too. Logs grow too often to copy. */
        if (!writes || (status.st_size && !(flags & O_APPEND))) keep(fd, reading, path, &status);
        if (writes) record(status.st_size && (flags & O_APPEND) ? "append" : "write", fields, 1, 0, 0);
    }
    errno = saved;
    return fd;
}

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define MODE \
    va_list rest; \
    va_start(rest, flags); \
    int mode = va_arg(rest, int); \
    va_end(rest)

static int open_in(int folder, const char *path, int flags, int mode) {
    return opened(syscall(SYS_openat, folder, path, flags, mode), flags, "read");
}

#define HOOKS(S) \
    int open##S(const char *path, int flags, ...) { MODE; return open_in(AT_FDCWD, path, flags, mode); } \
    int openat##S(int folder, const char *path, int flags, ...) { MODE; return open_in(folder, path, flags, mode); } \
    int __open##S##_2(const char *path, int flags) { return open_in(AT_FDCWD, path, flags, 0); } \
    int __openat##S##_2(int folder, const char *path, int flags) { return open_in(folder, path, flags, 0); } \
    int creat##S(const char *path, mode_t mode) { return open_in(AT_FDCWD, path, O_CREAT | O_WRONLY | O_TRUNC, mode); } \
    FILE *fopen##S(const char *path, const char *mode) { return streamed(NEXT(fopen##S)(path, mode)); } \
    FILE *freopen##S(const char *path, const char *mode, FILE *file) { return streamed(NEXT(freopen##S)(path, mode, file)); } \
    int mkstemp##S(char *name) { return opened(NEXT(mkstemp##S)(name), O_RDWR, "read"); } \
    int mkostemp##S(char *name, int flags) { return opened(NEXT(mkostemp##S)(name, flags), O_RDWR, "read"); } \
    int mkstemps##S(char *name, int suffix) { return opened(NEXT(mkstemps##S)(name, suffix), O_RDWR, "read"); }

static FILE *streamed(FILE *file) {
    if (file) opened(fileno(file), syscall(SYS_fcntl, fileno(file), F_GETFL), "read");
    return file;
}

HOOKS()
HOOKS(64)

/* The whole path of an entry, which may itself be a link. */
static char *entry(int folder, const char *name, char *path) {
    long fd = syscall(SYS_openat, folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC, 0);
    path_of(fd, path);
    CLOSE(fd);
    return path;
}

static int named(const char *kind, long call, int from_folder, const char *from, int to_folder, const char *to, int flags) {
    char old[PATH_MAX], new[PATH_MAX];
    entry(from_folder, from, old);
    int failed = syscall(call, from_folder, from, to_folder, to, flags);
    if (!failed && !starts(entry(to_folder, to, new), "/crs/")) {
        const char *fields[] = {old, new};
        record(kind, fields, COUNT(fields), 0, 0);
    }
    return failed;
}

int renameat2(int a, const char *from, int b, const char *to, unsigned flags) { return named("rename", SYS_renameat2, a, from, b, to, flags); }
int renameat(int a, const char *from, int b, const char *to) { return named("rename", SYS_renameat2, a, from, b, to, 0); }
int rename(const char *from, const char *to) { return named("rename", SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0); }
int linkat(int a, const char *from, int b, const char *to, int flags) { return named("link", SYS_linkat, a, from, b, to, flags); }
int link(const char *from, const char *to) { return named("link", SYS_linkat, AT_FDCWD, from, AT_FDCWD, to, 0); }

/* Environments repeat, so each is kept once, under its hash. */
static void keep_environment(char **environment, char *name) {
    unsigned long hash = 14695981039346656037UL;
    char path[80];
    for (char **each = environment; *each; each++)
        for (long i = 0, n = length(*each); i <= n; i++) hash = (hash ^ (*each)[i]) * 1099511628211UL;
    number(name, hash);
    append(append(path, TRACE "environments/"), name);
    long fd = OPEN(path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (fd < 0) return;
    for (char **each = environment; *each; each++) syscall(SYS_write, fd, *each, length(*each) + 1);
    CLOSE(fd);
}

static void forked(void) {
    char parent[24];
    number(parent, syscall(SYS_getppid));
    const char *fields[] = {parent};
    record("fork", fields, 1, 0, 0);
}

__attribute__((constructor)) static void began(int argc, char **argv, char **environment) {
    char parent[24], folder[PATH_MAX] = "", program[PATH_MAX], input[PATH_MAX], name[24];
    struct stat status;
    int saved = errno;
    owner = syscall(SYS_getpid);
    number(parent, syscall(SYS_getppid));
    syscall(SYS_getcwd, folder, sizeof folder);
    keep_environment(environment, name);
    int empty = !STAT(1, "", &status) && S_ISREG(status.st_mode) && !status.st_size;
    path_of(0, input), path_of(1, standard_output);
    long self = OPEN("/proc/self/exe", O_RDONLY, 0);
    const char *fields[] = {parent, folder, path_of(self, program), name, input, standard_output, empty ? "empty" : ""};
    record("exec", fields, COUNT(fields), argv, argc);
    opened(self, O_RDONLY, "run");
    CLOSE(self);
    if (!empty) standard_output[0] = 0;
    pthread_atfork(0, 0, forked);
    errno = saved;
}

/* Says how much of a redirected output was this process's own. */
__attribute__((destructor)) static void ended(void) {
    char size[24];
    struct stat status;
    if (!standard_output[0] || owner != syscall(SYS_getpid)) return;
    if (STAT(AT_FDCWD, standard_output, &status)) return;
    number(size, status.st_size);
    const char *fields[] = {standard_output, size};
    record("exit", fields, COUNT(fields), 0, 0);
}

void _exit(int code) {
    ended();
    for (;;) syscall(SYS_exit_group, code);
}
