/* Running the harness on one input, with KCOV on. */

#define BLOB "/crs/blob"
#define HARNESS "/crs/harness"
#define KCOV_INIT_TRACE _IOR('c', 1, unsigned long)
#define KCOV_ENABLE _IO('c', 100)
#define KCOV_DISABLE _IO('c', 101)

enum { TRACE_PCS, TRACE_COMPARISONS, TRACE_WORDS = 1 << 16 };
/* A new process costs an emulated guest many times what the input does. */
static enum { CALL, FORK, EXEC } run_mode;

static int (*harness_main)(int, char **, char **);
static char *arguments[] = {HARNESS, BLOB, NULL};
static int blob = -1, kcov = -1, tracing = -1;
static uint64_t no_trace[1], *trace = no_trace;

static jmp_buf back;
static int calling;
static struct { char *at, *copy; size_t size; } variables;

/* These stand in front of the C library's. */
void exit(int code)
{
    if (calling)
        _longjmp(back, 1);
    quit(code);
}

void _exit(int code) { exit(code); }

/* The program comes first. What the loader has made read-only starts its writable segment. */
static int save_variables(struct dl_phdr_info *program, size_t size, void *unused)
{
    size_t start = 0, end = 0, fixed = 0;

    (void)size, (void)unused;
    for (const ElfW(Phdr) *part = program->dlpi_phdr; part < program->dlpi_phdr + program->dlpi_phnum; part++)
        if (part->p_type == PT_GNU_RELRO)
            fixed = part->p_vaddr + part->p_memsz;
        else if (part->p_type == PT_LOAD && part->p_flags & PF_W)
            start = part->p_vaddr, end = start + part->p_memsz;
    start = fixed > start && fixed <= end ? fixed : start;
    variables.at = (char *)(program->dlpi_addr + start);
    variables.size = end - start;
    variables.copy = memcpy(malloc(variables.size + 1), variables.at, variables.size);
    return 1;
}

static void open_kcov(void)
{
    int fd = own_fd("/sys/kernel/debug/kcov", O_RDWR);
    void *area;

    if (ioctl(fd, KCOV_INIT_TRACE, TRACE_WORDS))
        return;
    area = mmap(NULL, TRACE_WORDS * sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (area != MAP_FAILED)
        kcov = fd, trace = area;
}

static void close_harness_fds(void)
{
    enum { CLOSE_RANGE = 436 };

    if (syscall(CLOSE_RANGE, 3, OWN_FDS - 1, 0))
        for (int fd = 3; fd < 32; fd++)
            close(fd);
}

static void call(int wanted)
{
    if (tracing != wanted && kcov >= 0) {
        ioctl(kcov, KCOV_DISABLE, 0);
        tracing = ioctl(kcov, KCOV_ENABLE, wanted) ? -1 : wanted;
    }
    trace[0] = 0;
    calling = 1;
    if (!_setjmp(back))
        harness_main(2, arguments, environ);
    calling = 0;
    close_harness_fds();
    memcpy(variables.at, variables.copy, variables.size);
    optind = 1;
}

static void spawn(int wanted)
{
    pid_t child;

    trace[0] = 0;
    if (!(child = run_mode == FORK ? fork() : vfork())) {
        ioctl(kcov, KCOV_ENABLE, wanted);
        if (run_mode == FORK)
            quit(harness_main(2, arguments, environ));
        execv(HARNESS, arguments);
        quit(127);
    }
    waitpid(child, NULL, 0);
}

/* The trace is copied, since the agent's own system calls would add to it. */
static uint64_t traced[TRACE_WORDS];
static size_t traced_count;

static void run(const Text *text, int wanted, Report *report)
{
    static size_t written = SIZE_MAX;
    static long said_at;
    size_t width = wanted == TRACE_PCS ? 1 : 4;
    struct timespec now;

    record(text);
    if (pwrite(blob, text->bytes, text->size, 0) < 0 || (text->size < written && ftruncate(blob, (off_t)text->size)))
        quit(1);
    written = text->size;
    state->running = 1;
    if (run_mode == CALL)
        call(wanted);
    else
        spawn(wanted);
    traced_count = least(trace[0], (TRACE_WORDS - 1) / width);
    memcpy(traced, trace + 1, traced_count * width * sizeof *trace);
    state->running = 0;
    state->executions++;
    read_report(report);
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_sec != said_at) {
        said_at = now.tv_sec;
        say_totals();
    }
}
