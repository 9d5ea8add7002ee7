/* System calls, files and numbers, without the C library.
 *
 * A project may wrap or redefine any function of libc, so none is called from here.
 */

#include <sys/syscall.h>

/* Returns minus the error's number on failure, and leaves errno to the harness. */
static long system_call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__) && defined(__LP64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;

    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#else
#error "no system calls for this processor"
#endif
}

#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...) \
    system_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* A file, read a byte at a time. One that did not open is empty. */
typedef struct { long fd, at, size; char bytes[4096]; } Reader;

static void open_reader(Reader *reader, const char *path)
{
    reader->at = reader->size = 0;
    reader->fd = path ? SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC) : -1;
}

static void close_reader(Reader *reader) { SYS(close, reader->fd); }

/* Reads up to the next `end`, and keeps what fits as a string. Returns 0 at the end of the file. */
static int read_until(Reader *reader, char end, char *to, size_t room)
{
    size_t size = 0;

    for (;;) {
        if (reader->at >= reader->size) {
            reader->at = 0;
            do
                reader->size = SYS(read, reader->fd, reader->bytes, sizeof reader->bytes);
            while (reader->size == -EINTR);
            if (reader->size <= 0)
                break;
        }
        if (reader->bytes[reader->at++] == end)
            break;
        if (size + 1 < room)
            to[size++] = reader->bytes[reader->at - 1];
    }
    to[size] = 0;
    return size || reader->size > 0;
}

enum { NUMBER_ROOM = 20 };

/* Returns how many digits it wrote. */
static size_t format_number(char *to, uint64_t value, unsigned base)
{
    size_t size = 1;

    for (uint64_t rest = value; rest >= base; rest /= base)
        size++;
    for (size_t i = size; i--; value /= base)
        to[i] = "0123456789abcdef"[value % base];
    return size;
}

static uint64_t parse_integer(const char *text)
{
    uint64_t value = 0;
    int negative = *text == '-';

    for (text += negative; *text >= '0' && *text <= '9'; text++)
        value = 10 * value + (uint64_t)(*text - '0');
    return negative ? -value : value;
}

/* One that is not negative, such as 12, 0.5 or 1e-05. */
static double parse_real(const char *text)
{
    double value = 0;
    long exponent = 0;

    for (int fraction = 0; *text && *text != 'e'; text++) {
        if (*text == '.') {
            fraction = 1;
        } else {
            value = 10 * value + (*text - '0');
            exponent -= fraction;
        }
    }
    if (*text)
        exponent += (long)parse_integer(text + 1 + (text[1] == '+'));
    for (; exponent > 0; exponent--)
        value *= 10;
    for (; exponent < 0; exponent++)
        value /= 10;
    return value;
}
