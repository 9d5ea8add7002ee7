/* Runs a batch of inputs, each in a process of its own, and records the values at probes.
 *
 * CRS_PROBES names a folder. `inputs` there has, for each input, its size, its slack, its limit in
 * milliseconds and its bytes. `values` and `reports` get what `root_cause/probe_runner.py` reads.
 * Only a build that is made to find a bug's cause has probes, which call the `crs_` functions.
 */

enum { POINTS = 64, SLOTS = 96, KEY_SLOTS = 10, LAST_ROWS = 3, PAGES = 1024, PAGE = 4096 };
enum { MOST_OBJECTS = 2000, UNWRITTEN = 0xbe }; /* AddressSanitizer fills new memory with it. */
enum { ROWS = 1 + LAST_ROWS + 2 * KEY_SLOTS };
#define UNKNOWN INT64_MIN

/* Of a point's hits it keeps the first, the last few, and those with a key slot's extremes. */
typedef struct { int64_t hit, values[SLOTS]; } Row;
typedef struct { int64_t slots; Row rows[ROWS]; } Point;

typedef struct { int64_t leaked, results, memory; } Totals;

static struct { Totals totals; int64_t hits[POINTS]; Point points[POINTS]; } *recorded;
static char probes_path[PATH_ROOM];
static int64_t pending[SLOTS], slack;

const char *__asan_locate_address(const void *, char *, size_t, void **, size_t *)
    __attribute__((weak));
void *__asan_region_is_poisoned(const void *, size_t) __attribute__((weak));
void *__interceptor_malloc(size_t) __attribute__((weak));
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));
void __sanitizer_set_death_callback(void (*)(void)) __attribute__((weak));

/* What a probed allocation adds to its size in this run. */
long crs_slack(void) { return slack; }

int crs_readable(const void *address, size_t size)
{
    static uintptr_t mapped[PAGES];
    uintptr_t page = (uintptr_t)address / PAGE;

    if (!page)
        return 0;
    if (mapped[page % PAGES] != page) {
        /* The kernel answers EFAULT where this process would get a signal. */
        if (SYS(faccessat, -1, address, 0) == -EFAULT)
            return 0;
        mapped[page % PAGES] = page;
    }
    return !__asan_region_is_poisoned || !__asan_region_is_poisoned(address, size);
}

int crs_terminated(const void *text)
{
    const char *at = text;

    while (crs_readable(at, 1))
        if (!*at++)
            return 1;
    return 0;
}

int crs_value(int slot, long long value)
{
    pending[slot] = value;
    return 0;
}

/* Fills two slots: the bytes from a pointer to the end of its object, and from the start to it. */
int crs_extent(int slot, const void *pointer)
{
    static struct { uintptr_t start, size; } objects[SLOTS];
    uintptr_t at = (uintptr_t)pointer;

    if (at - objects[slot].start >= objects[slot].size) {
        void *start = NULL;
        size_t size = 0;

        if (at >= PAGE && __asan_locate_address)
            __asan_locate_address(pointer, NULL, 0, &start, &size);
        objects[slot].start = (uintptr_t)start;
        objects[slot].size = size;
    }
    at -= objects[slot].start;
    pending[slot] = objects[slot].start ? (int64_t)(objects[slot].size - at) : UNKNOWN;
    pending[slot + 1] = objects[slot].start ? (int64_t)at : UNKNOWN;
    return 0;
}

int crs_hit(int number, int slots)
{
    Point *point;
    int64_t hit;

    if (!recorded)
        return 0;
    point = &recorded->points[number];
    hit = ++recorded->hits[number];
    point->slots = slots;
    for (int n = 0; n < ROWS; n++) {
        Row *row = &point->rows[n];
        int key = (n - 1 - LAST_ROWS) / 2, wanted = hit == 1 || n == 1 + hit % LAST_ROWS;

        if (n > LAST_ROWS && key < slots && pending[key] != UNKNOWN)
            wanted |= n % 2 ? pending[key] > row->values[key] : pending[key] < row->values[key];
        if (wanted) {
            row->hit = hit;
            memcpy(row->values, pending, (size_t)slots * sizeof *pending);
        }
    }
    return 0;
}

static void fold(int64_t *digest, uint64_t word)
{
    *digest = (int64_t)(((uint64_t)*digest * 1099511628211u ^ word) | 1u << 31);
}

/* Folds a heap object into the digest. Addresses differ from one build to the next, and what was
 * never written is no part of the data.
 */
static void fold_object(const void *pointer)
{
    static unsigned objects;
    uint8_t *start = NULL;
    size_t size = 0;

    if ((uintptr_t)pointer < PAGE || objects++ > MOST_OBJECTS || !__asan_locate_address ||
        !after(__asan_locate_address(pointer, NULL, 0, (void **)&start, &size), "heap") ||
        !crs_readable(start, size = size < PAGE ? size : PAGE))
        return;
    while (size && (start[size - 1] == UNWRITTEN || !start[size - 1]))
        size--;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;

        memcpy(&word, start + at, size - at < sizeof word ? size - at : sizeof word);
        fold(&recorded->totals.memory, word >> 44 && word >> 44 < 8 ? 0 : word);
    }
}

long long crs_returned(int is_pointer, long long value)
{
    if (recorded && is_pointer)
        fold_object((const void *)value);
    if (recorded)
        fold(&recorded->totals.results, is_pointer ? !value : (uint64_t)value);
    return value;
}

/* Given a watched function's pointers as it returns. The list ends at the first null. */
void crs_left(const void *const *pointers)
{
    if (recorded)
        fold(&recorded->totals.results, 0);
    while (recorded && *pointers)
        fold_object(*pointers++);
}

static void write_word(long file, int64_t word) { SYS(write, file, &word, sizeof word); }

/* For each run: its status and totals, then each row as point, length, hit and values, then -1. */
static void write_run(long file, int status)
{
    write_word(file, status);
    SYS(write, file, &recorded->totals, sizeof recorded->totals);
    for (int number = 0; number < POINTS; number++) {
        Point *point = &recorded->points[number];

        for (int n = 0; recorded->hits[number] && n < ROWS; n++) {
            int known = 0;

            for (int other = 0; other < n; other++)
                known |= point->rows[other].hit == point->rows[n].hit;
            if (!known) {
                int64_t head[] = {number, point->slots};

                SYS(write, file, head, sizeof head);
                SYS(write, file, &point->rows[n], (1 + point->slots) * sizeof(int64_t));
            }
        }
    }
    write_word(file, -1);
}

static void end_crashed(void) { quit(1); }

static size_t allocated(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

static void run_probed(long inputs, long at, const int64_t *head, long log)
{
    struct itimerval limit = {.it_value = {head[2] / 1000, head[2] % 1000 * 1000}};
    uint64_t usual_action[4] = {0};
    uint8_t *data = __interceptor_malloc((size_t)head[0]);
    size_t before = allocated();

    SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
    SYS(pread64, inputs, data, head[0], at);
    slack = head[1];
    __sanitizer_set_report_fd((void *)log);
    __sanitizer_set_death_callback(end_crashed);
    SYS(rt_sigaction, SIGALRM, usual_action, NULL, sizeof(uint64_t));
    SYS(setitimer, ITIMER_REAL, &limit, NULL);
    __real_LLVMFuzzerTestOneInput(data, (size_t)head[0]);
    recorded->totals.leaked = (int64_t)(allocated() - before);
    quit(0);
}

/* One child at a time, and none once the time that the first word gives is up. */
static void run_probed_batch(void)
{
    long folder = SYS(openat, AT_FDCWD, probes_path, O_RDONLY);
    long inputs = SYS(openat, folder, "inputs", O_RDONLY);
    long values = SYS(openat, folder, "values", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    long log = SYS(openat, folder, "reports", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    long memory = SYS(mmap, NULL, sizeof *recorded, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int64_t head[3], milliseconds;
    long at = SYS(pread64, inputs, &milliseconds, sizeof milliseconds, 0);
    double end = now() + (double)milliseconds / 1000;

    if (memory < 0 || at <= 0 || !__interceptor_malloc)
        quit(1);
    recorded = (void *)memory;
    instead_of_fuzzing = NULL;
    for (; now() < end && SYS(pread64, inputs, head, sizeof head, at) > 0; at += head[0]) {
        int status = 0;
        long child;

        at += sizeof head;
        recorded->totals = (Totals){0};
        memset(recorded->hits, 0, sizeof recorded->hits);
        if ((child = SYS(clone, SIGCHLD)) < 0)
            quit(1);
        if (!child)
            run_probed(inputs, at, head, log);
        while (SYS(wait4, child, &status, __WALL) == -EINTR) {}
        write_run(values, status);
        SYS(write, log, "", 1);
    }
    quit(0);
}
