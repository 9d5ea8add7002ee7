/* Going on after a crash without loading the corpus again.
 *
 * A forked copy of the fuzzer, the spare, sleeps until the fuzzer dies, and then takes over from
 * where it was made. Copies are made often after a crash, and ever more rarely. While the corpus
 * stays the same there is little to lose, so most are then left out.
 *
 * A fuzzer has one spare at a time, and a spare does nothing until the kernel gives it another
 * parent. So there are never more than two, whatever the harness does to descriptors and signals.
 */

enum { MOST_KILOBYTES = 2 << 20, MOST_TAKEOVERS = 1000, SIGSET_BYTES = 8 };

/* `fuzzer` tells this process from a child that the harness has forked. */
static long fuzzer, spare;
static int is_copy;

/* Returns whether it is gone: a harness that has changed its user may no longer end it. */
static int drop_spare(void)
{
    if (spare > 0 && SYS(kill, spare, SIGKILL) == -EPERM)
        return 0;
    while (spare > 0 && SYS(wait4, spare, NULL, __WALL) == -EINTR) {}
    spare = 0;
    return 1;
}

static int is_asleep(long tasks, const char *thread)
{
    long folder = SYS(openat, tasks, thread, O_RDONLY | O_CLOEXEC);
    long file = SYS(openat, folder, "stat", O_RDONLY | O_CLOEXEC);
    char line[64];
    long at = SYS(read, file, line, sizeof line) - 3;

    SYS(close, file);
    SYS(close, folder);
    while (at > 0 && line[at] != ')')
        at--;
    return at > 0 && line[at + 2] == 'S';
}

/* A copy has no other thread, so the harness must have none. libFuzzer's own only watches the
 * memory. It holds no lock of libc or the sanitizer once it sleeps, which is waited for.
 */
static int can_fork(void)
{
    struct __attribute__((packed)) { uint64_t inode, next; uint16_t size; char type, name[]; } *entry;
    char entries[512];
    const char *other = NULL;
    long tasks = SYS(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    long size = SYS(getdents64, tasks, entries, sizeof entries), self = SYS(gettid);
    int others = 0, can;

    for (long at = 0; at < size; at += entry->size) {
        entry = (void *)(entries + at);
        if (entry->name[0] != '.' && (long)parse_integer(entry->name) != self) {
            other = entry->name;
            others++;
        }
    }
    can = size > 0 && others <= !is_copy;
    for (int tries = 0; can && other && !is_asleep(tasks, other); can = ++tries < 50)
        SYS(nanosleep, &(struct timespec){.tv_nsec = 1000000});
    SYS(close, tasks);
    return can;
}

/* As fork, but no handler of the project's runs, and its wait and SIGCHLD never meet the child.
 * Like libc, it renews the thread's cached id and its list of robust mutexes.
 */
static long fork_unseen(void)
{
    int *id = NULL;
    void *robust = NULL;
    size_t robust_size = 0;
    long child;

    SYS(prctl, PR_GET_TID_ADDRESS, &id);
    SYS(get_robust_list, 0, &robust, &robust_size);
    if (id && *id != SYS(gettid))
        id = NULL;
    if ((child = SYS(clone, 0)) == 0) {
        if (id)
            *id = (int)SYS(set_tid_address, id);
        SYS(set_robust_list, robust, robust_size);
    }
    return child;
}

/* With a copy to go on, a slow input need not be waited for. One in HANGS_PER_REPORT is,
 * so that libFuzzer still reports a hang.
 */
enum { TICK_MICROSECONDS = 50000, LEAST_TICKS = 4, HANGS_PER_REPORT = 64 };

static volatile sig_atomic_t ticks_waited, ticks_allowed;

static void tick(int signal)
{
    (void)signal;
    if (++ticks_waited != ticks_allowed || spare <= 0)
        return;
    if (current)
        current->running = 0;
    quit(70);
}

static void limit_run(double usual_seconds)
{
    ticks_waited = 0;
    ticks_allowed = one_in(HANGS_PER_REPORT) ? 0 : LEAST_TICKS + (int)(usual_seconds * 2000);
}

#ifdef __x86_64__
enum { HAS_RESTORER = 0x04000000 };
__attribute__((naked)) static void restorer(void) { __asm__("movq $15, %rax; syscall"); }
#else
enum { HAS_RESTORER = 0 };
#define restorer NULL
#endif

static void start_ticking(void)
{
    struct { void (*handler)(int); long flags; void (*restore)(void); uint64_t mask; } action = {
        tick, SA_RESTART | SA_ONSTACK | HAS_RESTORER, restorer, 0};
    struct itimerval often = {{0, TICK_MICROSECONDS}, {0, TICK_MICROSECONDS}};

    SYS(rt_sigaction, SIGVTALRM, &action, NULL, SIGSET_BYTES);
    SYS(setitimer, ITIMER_VIRTUAL, &often, NULL);
}

/* The signal only cuts the sleep short. Should it come late, it is one more tick. */
static void outlive_fuzzer(void)
{
    uint64_t all = ~(uint64_t)0;
    long parent;

    SYS(prctl, PR_SET_PDEATHSIG, SIGVTALRM);
    while ((parent = SYS(getppid)) == fuzzer)
        SYS(rt_sigtimedwait, &all, NULL, &(struct timespec){.tv_sec = 1}, SIGSET_BYTES);
    if (parent < 0)
        quit(1);
    SYS(prctl, PR_SET_PDEATHSIG, 0);
    fuzzer = SYS(getpid);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));

enum { LEAST_SKIPPED = 64, MOST_SKIPPED = 100000 };

/* A copy has libFuzzer's random state too, and would retrace the fuzzer's steps to the same crash.
 * That state cannot be set, so idle mutations use up the numbers that those runs drew.
 */
static void skip_runs(uint64_t runs)
{
    uint8_t byte = 0;

    runs = LEAST_SKIPPED + 2 * runs;
    for (runs = runs < MOST_SKIPPED ? runs : MOST_SKIPPED; runs; runs--)
        LLVMFuzzerMutate(&byte, 1, 1);
}

static uint64_t runs_so_far(void) { return current ? current->runs : 0; }

static char corpus_path[PATH_ROOM];

/* A copy has the old answer, so what only the dead fuzzer had added counts as a change. */
static int is_spare_stale(double moment)
{
    static const double MOST_AGE = 1.5;
    static struct timespec changed;
    static double made;
    struct stat folder;

    if (SYS(newfstatat, AT_FDCWD, corpus_path, &folder, 0))
        return 1;
    if (spare > 0 && moment < made + MOST_AGE && folder.st_mtim.tv_sec == changed.tv_sec &&
        folder.st_mtim.tv_nsec == changed.tv_nsec)
        return 0;
    changed = folder.st_mtim;
    made = moment;
    return 1;
}

/* Returns whether this process is a copy that has just taken over. */
static int checkpoint(double moment)
{
    static double due, pause = 0.25;
    uint64_t all = ~(uint64_t)0, blocked, runs = runs_so_far();
    struct itimerval alarm;
    struct rusage usage;
    int takeovers = 0;

    if (moment < due)
        return 0;
    if (SYS(getpid) != fuzzer) {
        spare = 0;
        return 0;
    }
    /* The thread with which libFuzzer watches the memory is not in a copy. */
    if (is_copy && !SYS(getrusage, RUSAGE_SELF, &usage) && usage.ru_maxrss > MOST_KILOBYTES) {
        drop_spare();
        quit(71);
    }
    if (is_spare_stale(moment) && drop_spare() && can_fork()) {
        SYS(getitimer, ITIMER_REAL, &alarm);
        SYS(rt_sigprocmask, SIG_SETMASK, &all, &blocked, SIGSET_BYTES);
        /* Copies that all die at once would never let libFuzzer see that its time is up. */
        for (; takeovers < MOST_TAKEOVERS && !(spare = fork_unseen()); takeovers++) {
            outlive_fuzzer();
            inherit_current();
            skip_runs(runs_so_far() - runs);
            runs = runs_so_far();
        }
        start_ticking();
        SYS(rt_sigprocmask, SIG_SETMASK, &blocked, NULL, SIGSET_BYTES);
    }
    if (takeovers) {
        SYS(setitimer, ITIMER_REAL, &alarm, NULL);
        /* A sanitizer will not write to a descriptor that another process gave it. */
        claim_reports();
        is_copy = 1;
        pause = 0.015;
    }
    pause = pause < 2 ? 2 * pause : pause;
    due = now() + pause;
    return takeovers > 0;
}
