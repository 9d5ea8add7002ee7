/* What outlives a worker, and how the agent speaks to the host: in lines of the kernel's log. */

enum {
    PAGE = 4096, PAGES = 16, PAGE_DATA = PAGE - 32, LONGEST = PAGES * PAGE_DATA,
    MAP = 1 << 16, MOST_ENTRIES = 8192, ARENA = 8 << 20, MOST_TITLES = 256, MOST_COUNTED = 1 << 17,
    MOST_CUTS = 24,
    OWN_FDS = 200, /* The agent's descriptors start here, out of the harness's way. */
};

/* The running input. If the guest dies, the host finds these pages in its memory by their mark. */
typedef struct { char mark[16]; int32_t number, place, size, spare; uint8_t bytes[PAGE_DATA]; } Page;
/* Where the pieces of an input end. There are none while that is not known. */
typedef struct { unsigned count; uint16_t at[MOST_CUTS]; } Cuts;
typedef struct { unsigned at, size, tries, failures; uint64_t targets; int analysed; Cuts cuts; } Entry;
typedef struct { unsigned hash, size, count; } Title;
typedef struct { uint32_t pc, count; } Counted;

static struct {
    Page record[PAGES];
    volatile unsigned long executions;
    volatile int running;
    int number, parent, next, loaded, harm, ended;
    unsigned entry_count, arena_used, features, title_count, crashes;
    size_t next_at;
    uint8_t seen[MAP], reached[MOST_EDGES];
    Title titles[MOST_TITLES];
    Entry entries[MOST_ENTRIES];
    Counted counted[MOST_COUNTED];
    uint8_t arena[ARENA];
} *state;

static int log_out, log_in;

static long setting(const char *name) { return getenv(name) ? atol(getenv(name)) : 0; }

static _Noreturn void quit(int code)
{
    for (;;)
        syscall(SYS_exit_group, code);
}

static int own_fd(const char *path, int flags)
{
    int low = open(path, flags, 0600), high = fcntl(low, F_DUPFD_CLOEXEC, OWN_FDS);

    close(low);
    return high;
}

/* At the one level that the console shows: printing every report would cost more than the search. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    char line[900] = "<0>crs: ";
    size_t size = strlen(line);
    va_list values;

    va_start(values, format);
    vsnprintf(line + size, sizeof line - size - 1, format, values);
    va_end(values);
    strcat(line, "\n");
    if (write(log_out, line, strlen(line)) < 0)
        quit(1);
}

static void say_data(const Text *text)
{
    char hex[801];

    for (size_t at = 0; at < text->size;) {
        size_t size = 0;

        for (; at < text->size && size < sizeof hex - 1; at++) {
            hex[size++] = "0123456789abcdef"[text->bytes[at] >> 4];
            hex[size++] = "0123456789abcdef"[text->bytes[at] & 15];
        }
        hex[size] = 0;
        say("data %s", hex);
    }
}

static void say_totals(void)
{
    say("totals %lu %u %u", state->executions, state->features, state->crashes);
}

static void record(const Text *text)
{
    /* An input that the host gave is known by its number. */
    size_t size = state->number < 0 ? text->size : 0, at = 0;
    Page *page = state->record;

    do {
        /* Spelled backwards, so that the mark is nowhere else in memory. */
        if (!page->mark[0])
            for (int i = 0; i < 16; i++)
                page->mark[i] = ((volatile const char *)"dnah-ni-tupnisrc")[15 - i];
        page->number = state->number;
        page->place = (int32_t)(page - state->record);
        page->size = (int32_t)size;
        memcpy(page++->bytes, text->bytes + at, least(size - at, PAGE_DATA));
    } while ((at += PAGE_DATA) < size);
}

static Text recorded(void)
{
    static uint8_t bytes[LONGEST];
    size_t size = least((size_t)state->record[0].size, LONGEST);

    for (size_t at = 0; at < size; at += PAGE_DATA)
        memcpy(bytes + at, state->record[at / PAGE_DATA].bytes, PAGE_DATA);
    return (Text){bytes, size, LONGEST};
}
