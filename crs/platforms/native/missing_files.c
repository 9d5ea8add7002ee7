/* Preloaded into a harness, to list the files that it looks for and does not find. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* System calls only: a sanitizer may not be ready for anything else. */
static void note(const char *path)
{
    char program[5] = "";
    struct iovec line[] = {{(void *)path, 0}, {"\n", 1}};
    long list;

    if (errno != ENOENT || !path)
        return;
    syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program);
    if (program[1] == 'o' && program[2] == 'u' && program[3] == 't' && program[4] == '/') {
        while (path[line[0].iov_len])
            line[0].iov_len++;
        list = syscall(SYS_openat, AT_FDCWD, LIST, O_WRONLY | O_CREAT | O_APPEND, 0644);
        syscall(SYS_writev, list, line, 2);
        syscall(SYS_close, list);
    }
    errno = ENOENT;
}

/* Each of these functions takes a path and at most two more words. */
#define WATCH(name, type, failure)                                               \
    type watched_##name(const char *, long, long) __asm__(#name);                \
    type watched_##name(const char *path, long second, long third)               \
    {                                                                            \
        type (*next)(const char *, long, long) = dlsym(RTLD_NEXT, #name);        \
        type result = next(path, second, third);                                 \
                                                                                 \
        if (result == failure)                                                   \
            note(path);                                                          \
        return result;                                                           \
    }

WATCH(open, int, -1)
WATCH(open64, int, -1)
WATCH(stat, int, -1)
WATCH(stat64, int, -1)
WATCH(access, int, -1)
WATCH(chdir, int, -1)
WATCH(mkdir, int, -1)
WATCH(fopen, void *, 0)
WATCH(fopen64, void *, 0)
WATCH(opendir, void *, 0)
