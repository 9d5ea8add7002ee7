/* Going on after a crash without loading the corpus again.
 *
 * A forked copy of the fuzzer sleeps on a pipe. When the fuzzer dies the pipe closes, and the copy
 * takes over from where it was made. Copies are made often after a crash, and ever more rarely.
 */

enum { MOST_KILOBYTES = 2 << 20 };

static pid_t spare;
static int lifeline = -1, reports = -1;

void __sanitizer_set_report_fd(void *fd) __attribute__((weak));

/* libFuzzer hides standard error from the harness, and a sanitizer will not write to the hidden
 * descriptor from another process unless it is told again.
 */
__attribute__((constructor)) static void keep_standard_error(void)
{
    if (getenv("CRS_PLAN"))
        reports = fcntl(2, F_DUPFD_CLOEXEC, 100);
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void drop_spare(void)
{
    if (spare > 0) {
        kill(spare, SIGKILL);
        while (waitpid(spare, NULL, 0) < 0 && errno == EINTR) {}
        close(lifeline);
    }
    spare = 0;
}

/* A copy has none of the harness's threads. libFuzzer's own only watches the memory. */
static int has_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) || tasks.st_nlink > 2 + 2;
}

/* With a copy to go on, a slow input need not be waited for. One in HANGS_PER_REPORT is,
 * so that libFuzzer still reports a hang.
 */
enum { TICK_MICROSECONDS = 50000, LEAST_TICKS = 4, HANGS_PER_REPORT = 64 };

static volatile sig_atomic_t ticks_waited, ticks_allowed;

static void tick(int signal)
{
    (void)signal;
    if (++ticks_waited == ticks_allowed && spare > 0)
        _exit(70);
}

static void limit_run(double usual_seconds)
{
    ticks_waited = 0;
    ticks_allowed = one_in(HANGS_PER_REPORT) ? 0 : LEAST_TICKS + (int)(usual_seconds * 2000);
}

static void start_ticking(void)
{
    struct sigaction action = {.sa_handler = tick, .sa_flags = SA_RESTART | SA_ONSTACK};
    struct itimerval often = {{0, TICK_MICROSECONDS}, {0, TICK_MICROSECONDS}};

    sigaction(SIGVTALRM, &action, NULL);
    setitimer(ITIMER_VIRTUAL, &often, NULL);
}

/* Returns whether this process is a copy that has just taken over. */
static int checkpoint(void)
{
    static double due, pause = 0.25;
    static int is_copy;
    struct itimerval alarm;
    struct rusage usage;
    int ends[2], took_over = 0;
    char byte;

    if (now() < due)
        return 0;
    /* The thread with which libFuzzer watches the memory is not in a copy. */
    if (is_copy && !getrusage(RUSAGE_SELF, &usage) && usage.ru_maxrss > MOST_KILOBYTES) {
        drop_spare();
        _exit(71);
    }
    for (drop_spare(); !has_threads() && !pipe2(ends, O_CLOEXEC); took_over = 1) {
        getitimer(ITIMER_REAL, &alarm);
        spare = fork();
        if (spare) {
            close(ends[0]);
            lifeline = ends[1];
            start_ticking();
            break;
        }
        close(ends[1]);
        while (read(ends[0], &byte, 1) < 0 && errno == EINTR) {}
        close(ends[0]);
        setitimer(ITIMER_REAL, &alarm, NULL);
        if (__sanitizer_set_report_fd && reports >= 0)
            __sanitizer_set_report_fd((void *)(intptr_t)reports);
        is_copy = 1;
        pause = 0.015;
    }
    pause = pause < 2 ? 2 * pause : pause;
    due = now() + pause;
    return took_over;
}
