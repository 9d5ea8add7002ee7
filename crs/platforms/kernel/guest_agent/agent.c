/* The first process of a guest, loaded into the harness with LD_PRELOAD. It runs the inputs that the
 * host gave, then mutates them, in a worker that it replaces when that dies or hangs. When the
 * kernel is no longer to be trusted it resets the machine, and the host boots another.
 *
 * Its settings are variables from the kernel's command line; see ../guest.py.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <net/if.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../mutator/plan.h"
#include "../mutator/edits.h"
#include "state.h"
#include "reports.h"
#include "running.h"
#include "split_calls.h"
#include "search.h"

/* A worker is replaced now and then, since a harness that is only called frees nothing. */
enum { WORKER_RUNS = 2000, HANG_SECONDS = 3, SET_CONSOLE_LEVEL = 8 };

static Text inputs;
static int mutating, counting;

static void count_places(void)
{
    for (size_t i = 0; i < traced_count; i++) {
        uint32_t pc = (uint32_t)traced[i];
        unsigned at = slot_of(pc) * 2, tries = 0;

        while (state->counted[at].pc && state->counted[at].pc != pc && tries++ < MOST_COUNTED)
            at = (at + 1) % MOST_COUNTED;
        state->counted[at].pc = pc;
        state->counted[at].count++;
    }
}

/* Each is its size in four bytes, and then its bytes. */
static void run_given(void)
{
    while (state->next_at < inputs.size) {
        uint32_t size;
        Text text;

        memcpy(&size, inputs.bytes + state->next_at, sizeof size);
        text = (Text){inputs.bytes + state->next_at + sizeof size, size, 0};
        state->next_at += sizeof size + size;
        state->number = state->next++;
        run(&text, TRACE_PCS, &report);
        if (report.hash) {
            tell_crash(&report, &text);
        } else if (counting) {
            count_places();
        } else if (read_trace(), take_news() || (kcov < 0 && mutating)) {
            keep(&text, targets_reached, (Cuts){0});
            say("kept %d", state->number);
        }
        if (state->harm >= MOST_HARM)
            quit(0);
    }
}

static void work(void)
{
    unsigned long until;

    setpgid(0, 0);
    random_state = ((uint64_t)setting("CRS_SEED") + state->executions + 1) * 0x9e3779b97f4a7c15u | 1;
    run_given();
    if (!state->loaded++)
        say("loaded");
    state->ended = !mutating;
    state->number = -1;
    if (!state->entry_count)
        keep(&(Text){(uint8_t *)"\0\0\0\0\0\0\0", 8, 0}, 0, (Cuts){0});
    for (until = state->executions + WORKER_RUNS; mutating && state->executions < until;)
        take_turn();
    quit(0);
}

/* Returns whether it hung. */
static int watch(pid_t worker)
{
    struct timespec patience = {HANG_SECONDS, 0};
    unsigned long before = state->executions;
    sigset_t deaths;
    int hung = 0;

    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    sigprocmask(SIG_BLOCK, &deaths, NULL);
    while (waitpid(worker, NULL, WNOHANG) != worker) {
        if (sigtimedwait(&deaths, NULL, &patience) > 0)
            continue;
        if (state->executions == before && hung++) {
            state->harm = MOST_HARM; /* Not even SIGKILL ends it. */
            break;
        }
        if (hung)
            kill(-1, SIGKILL);
        before = state->executions;
    }
    kill(-1, SIGKILL);
    while (waitpid(-1, NULL, WNOHANG) > 0) {}
    sigprocmask(SIG_UNBLOCK, &deaths, NULL);
    return hung;
}

static void supervise(void)
{
    while (!state->ended && state->harm < MOST_HARM) {
        pid_t worker = fork();
        int hung;

        if (!worker)
            work();
        hung = watch(worker);
        if (state->running) {
            Text text = recorded();

            state->running = 0;
            state->executions++;
            state->entries[state->parent].failures += state->number < 0;
            read_report(&report);
            if (report.hash)
                tell_crash(&report, &text);
            else if (hung)
                say("hung %d", state->number);
            /* An oops has turned the console up. */
            klogctl(SET_CONSOLE_LEVEL, NULL, 1);
        }
    }
    for (Counted *each = state->counted; counting && each < state->counted + MOST_COUNTED; each++)
        if (each->pc)
            say("count %u %u", each->pc, each->count);
    say_totals();
    say("through %d", state->next);
}

static void prepare_system(void)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    ioctl(fd, SIOCSIFFLAGS, &loopback);
    close(fd);
    mknod("/crs/kmsg", S_IFCHR | 0600, makedev(1, 11));
    mknod("/crs/null", S_IFCHR | 0600, makedev(1, 3));
    mount("dev", "/dev", "devtmpfs", 0, NULL);
    mount("proc", "/proc", "proc", 0, NULL);
    mount("sys", "/sys", "sysfs", 0, NULL);
    mount("debug", "/sys/kernel/debug", "debugfs", 0, NULL);
    log_out = own_fd("/crs/kmsg", O_WRONLY);
    log_in = own_fd("/crs/kmsg", O_RDONLY | O_NONBLOCK);
    lseek(log_in, 0, SEEK_END);
    klogctl(SET_CONSOLE_LEVEL, NULL, 1);
    fd = own_fd("/crs/null", O_RDWR);
    for (int standard = 0; standard < 3; standard++)
        dup2(fd, standard);
    blob = own_fd(BLOB, O_RDWR | O_CREAT);
    fd = own_fd("/crs/inputs", O_RDONLY);
    inputs.size = (size_t)lseek(fd, 0, SEEK_END);
    inputs.bytes = mmap(NULL, inputs.size, PROT_READ, MAP_PRIVATE, fd, 0);
}

static int agent_main(int count, char **values, char **variables_given)
{
    (void)count, (void)values, (void)variables_given;
    /* On any other machine it would mount, kill and reset what is not its own. */
    if (getpid() != 1 || access("/crs/inputs", R_OK))
        quit(1);
    unsetenv("LD_PRELOAD");
    prepare_system();
    run_mode = (int)setting("CRS_RUN_MODE");
    mutating = (longest = least((size_t)setting("CRS_LONGEST"), LONGEST)) > 0;
    counting = (int)setting("CRS_COUNT");
    one_shot = (int)setting("CRS_ONE_SHOT");
    listing = (int)setting("CRS_FAULTS");
    state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    read_plan("/crs/plan", SIZE_MAX);
    index_targets();
    open_kcov();
    dl_iterate_phdr(save_variables, NULL);
    say("up %d", kcov >= 0);
    supervise();
    reboot(RB_AUTOBOOT);
    quit(0);
}

typedef int Main(int, char **, char **);
typedef int Start(Main *, int, char **, void *, void *, void *, void *);

int __libc_start_main(Main *main, int count, char **values, void *init, void *fini, void *last, void *stack)
{
    harness_main = main;
    return ((Start *)dlsym(RTLD_NEXT, "__libc_start_main"))(agent_main, count, values, init, fini, last, stack);
}
