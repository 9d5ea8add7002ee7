/* The input that is running, in a file that outlives the process.
 *
 * libFuzzer saves an input only from its own handlers, which `_exit`, SIGKILL or the harness's own
 * handler gets round. So whoever goes on after the fuzzer saves it: a checkpoint, the next process
 * of a merge, or else `engine.sh`, which knows this layout.
 */

enum { PATH_ROOM = 1024, INPUT_ROOM = 2 << 20, RUNS_PER_LINE = 1 << 14 };

static struct {
    volatile uint64_t runs, pid, running, size;
    uint8_t bytes[INPUT_ROOM];
} *current;

static char current_path[PATH_ROOM], artifacts_path[PATH_ROOM];
static void (*instead_of_fuzzing)(void);
static int skips_empty;
static long reports = -1;

void __sanitizer_set_report_fd(void *fd) __attribute__((weak));
int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer hides standard error from the harness, and the harness may hide it from libFuzzer. */
static void keep_standard_error(void) { reports = SYS(fcntl, 2, F_DUPFD_CLOEXEC, 100); }

static void claim_reports(void)
{
    if (__sanitizer_set_report_fd && reports >= 0)
        __sanitizer_set_report_fd((void *)reports);
}

static char *append(char *to, const char *text)
{
    memcpy(to, text, strlen(text) + 1);
    return to + strlen(text);
}

static char *append_number(char *to, uint64_t value)
{
    return append(to + format_number(to, value, 10), "");
}

/* Tells the engine how many inputs have run, and the file of one that a process died on. */
static void announce(const char *lost)
{
    char line[128], *end = append_number(append(line, "\ncrs: ran "), current->runs);

    if (lost)
        end = append(append(end, " "), lost);
    SYS(write, reports, line, append(end, "\n") - line);
}

/* Returns whether it is saved. The rename keeps a half-written file from passing for an input. */
static int save_current(const char *name)
{
    long folder = SYS(openat, AT_FDCWD, artifacts_path, O_RDONLY | O_CLOEXEC);
    long file = SYS(openat, folder, ".lost", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int saved = SYS(write, file, current->bytes, current->size) == (long)current->size;

    SYS(close, file);
    saved = saved && !SYS(renameat, folder, ".lost", folder, name);
    SYS(close, folder);
    return saved;
}

/* Takes the file over from a process that has ended. */
static void inherit_current(void)
{
    char name[64];

    if (!current)
        return;
    append_number(append(append_number(append(name, "lost-"), current->pid), "-"), current->runs);
    announce(current->running && save_current(name) ? name : NULL);
    current->running = 0;
    current->pid = (uint64_t)SYS(getpid);
}

static void open_current(void)
{
    current = map_file(current_path, sizeof *current);
    /* The harness has started its own program again. */
    if (current && current->running && SYS(kill, current->pid, 0) != -ESRCH)
        current = NULL;
    inherit_current();
}

/* Calls the harness, and shows the run to the search. */
static int run_observed(const uint8_t *data, size_t size);

/* The linker's --wrap puts this between libFuzzer and the harness. */
__attribute__((weak)) int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint64_t calls;
    int result;

    if (instead_of_fuzzing)
        instead_of_fuzzing();
    if (!*current_path || (current && current->running))
        return __real_LLVMFuzzerTestOneInput(data, size);
    if (!calls)
        open_current();
    /* A harness sets itself up before its first input, or during it. */
    if (calls++ < 3)
        claim_reports();
    if (!size && skips_empty)
        return 0;
    if (!current)
        return run_observed(data, size);
    current->size = size < INPUT_ROOM ? size : INPUT_ROOM;
    memcpy(current->bytes, data, current->size);
    current->runs++;
    if (!(calls & (calls - 1)) || calls % RUNS_PER_LINE == 0)
        announce(NULL);
    current->running = 1;
    result = run_observed(data, size);
    current->running = 0;
    return result;
}
