/* The few routines of the C library that the mutator needs, as its own.
 *
 * The compiler calls some of them unasked. They are local symbols under the usual names, so those
 * calls end here too, out of the reach of --wrap and of the project's definitions.
 */

/* Keeps the compiler from turning a loop into a call to the very function that holds it. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

typedef uint8_t Chunk __attribute__((vector_size(16), aligned(1), may_alias));

__attribute__((used)) static void *memmove(void *to, const void *from, size_t size)
{
    uint8_t *out = to;
    const uint8_t *in = from;

    if ((uintptr_t)out - (uintptr_t)in >= size) {
        for (; size >= sizeof(Chunk); size -= sizeof(Chunk)) {
            *(Chunk *)out = *(const Chunk *)in;
            out += sizeof(Chunk), in += sizeof(Chunk);
            OPAQUE(out);
        }
        while (size--) {
            *out++ = *in++;
            OPAQUE(out);
        }
        return to;
    }
    while (size >= sizeof(Chunk)) {
        size -= sizeof(Chunk);
        *(Chunk *)(out + size) = *(const Chunk *)(in + size);
        OPAQUE(size);
    }
    while (size--) {
        out[size] = in[size];
        OPAQUE(size);
    }
    return to;
}

__attribute__((used)) static void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

__attribute__((used)) static void *memset(void *to, int byte, size_t size)
{
    uint8_t *out = to;

    for (; size >= sizeof(Chunk); size -= sizeof(Chunk)) {
        *(Chunk *)out = (Chunk){0} + (uint8_t)byte;
        out += sizeof(Chunk);
        OPAQUE(out);
    }
    while (size--) {
        *out++ = (uint8_t)byte;
        OPAQUE(out);
    }
    return to;
}

__attribute__((used)) static void *memchr(const void *bytes, int byte, size_t size)
{
    for (const uint8_t *at = bytes; size--; at++) {
        if (*at == (uint8_t)byte)
            return (void *)at;
        OPAQUE(at);
    }
    return NULL;
}

__attribute__((used)) static size_t strlen(const char *text)
{
    size_t size = 0;

    while (text[size]) {
        size++;
        OPAQUE(size);
    }
    return size;
}

/* What follows the prefix, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

static int is_named(const char *text, const char *name) { return (text = after(text, name)) && !*text; }

static int mentions(const char *text, const char *word)
{
    while (*text && !after(text, word))
        text++;
    return *text;
}

__attribute__((noreturn)) static void quit(int code)
{
    for (;;)
        SYS(exit_group, code);
}

/* Zeros that a checkpoint shares with the fuzzer. Only the pages in use cost memory. */
static void *shared_memory(size_t size)
{
    long memory = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory < 0)
        quit(1);
    return (void *)memory;
}

/* A file of that size, made if need be, or NULL. */
static void *map_file(const char *path, size_t size)
{
    long file = SYS(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    long memory = SYS(ftruncate, file, size);

    if (!memory)
        memory = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    SYS(close, file);
    return memory < 0 ? NULL : (void *)memory;
}

/* Some distributions' compilers guard every stack. */
__attribute__((used)) static void __stack_chk_fail(void) { __builtin_trap(); }

static double now(void)
{
    struct timespec time;

    SYS(clock_gettime, CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static uint64_t cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t count;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

enum { CYCLES_PER_READING = 1 << 20 };

/* A system call costs a quick harness a quarter of its speed, so between two readings of the
 * clock the time is reckoned from the processor's counter.
 */
static double about_now(void)
{
    static double first, last, per_cycle;
    static uint64_t first_count, last_count;
    uint64_t count = cycles();

    if (per_cycle > 0 && count - last_count < CYCLES_PER_READING)
        return last + (double)(count - last_count) * per_cycle;
    last = now();
    last_count = count;
    if (!first_count)
        first = last, first_count = count;
    else if (count > first_count + CYCLES_PER_READING)
        per_cycle = (last - first) / (double)(count - first_count);
    return last;
}

/* Lines of numbers, written to a descriptor. */
typedef struct { long fd; size_t size; char bytes[4096]; } Writer;

static void flush(Writer *writer)
{
    for (size_t at = 0; at < writer->size;) {
        long written = SYS(write, writer->fd, writer->bytes + at, writer->size - at);

        if (written < 0 && written != -EINTR)
            break;
        at += written < 0 ? 0 : (size_t)written;
    }
    writer->size = 0;
}

static void write_text(Writer *writer, const char *text)
{
    while (*text) {
        if (writer->size == sizeof writer->bytes)
            flush(writer);
        writer->bytes[writer->size++] = *text++;
    }
}

static void write_number(Writer *writer, uint64_t value, unsigned base)
{
    if (writer->size + NUMBER_ROOM + 3 > sizeof writer->bytes)
        flush(writer);
    if (base == 16) {
        writer->bytes[writer->size++] = '0';
        writer->bytes[writer->size++] = 'x';
    }
    writer->size += format_number(writer->bytes + writer->size, value, base);
    writer->bytes[writer->size++] = '\n';
}
