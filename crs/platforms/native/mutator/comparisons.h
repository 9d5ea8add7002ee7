/* The operands of the comparisons that a run makes.
 *
 * The linker's --wrap, as listed in `wrapped`, sends the compiler's callbacks and the C library's
 * comparisons and allocations here. Each ends in a tail call, so libFuzzer and the sanitizer see the
 * same caller.
 *
 * One run is recorded as the baseline. Later runs are compared with it hit by hit, and only what
 * differs is kept. The harness's threads may race here, so every index is bounded by its type.
 */

typedef enum { UNTRACED, RECORDING, CALIBRATING, COMPARING } Tracing;
typedef enum { VARIABLE, CONSTANT, SWITCH, STRING } Kind;

enum { MOST_SITES = 1 << 13, MOST_HITS = 1024, MOST_STRINGS = 1 << 12, LOG_ROOM = 1 << 16 };
enum { MOST_CHANGES = 128, CHANGES_PER_SITE = 3, MOST_NEW_STRINGS = 32, LEAST_CHECKSUM = 256 };

/* `b` is the constant, if there is one. Strings are given by their hashes. */
typedef struct { uint64_t a, b; } Operands;
typedef struct { Word a, b; uint16_t site; } Strings;
typedef struct { Operands is; uint16_t site, next, hit, strings; uint8_t noisy; } Comparison;

/* A place in the code that compares. `run` says which run `hits`, `cursor` and `latest` are of. */
typedef struct {
    uintptr_t pc;
    const uint64_t *cases; /* Of a switch: their number, their width in bits, and then each. */
    Operands latest;
    uint32_t run, hits, baseline_hits;
    uint16_t first, cursor;
    uint8_t kind, width, changes, noisy, no_checksum, tried, searches;
} Site;

/* A hit that differs from the baseline's, or else is one more than it had. `earlier` is the site's
 * hit before it in the same run, which shows a loop's step.
 */
typedef struct { Operands was, is, earlier; uint16_t site, comparison; uint8_t has_earlier; } Change;
typedef struct { unsigned count; Change list[MOST_CHANGES]; } Changes;
typedef struct { unsigned count; Strings list[MOST_NEW_STRINGS]; } NewStrings;

static struct {
    uint32_t run, site_count, count, string_count;
    uint16_t slots[4 * MOST_SITES];
    Site sites[MOST_SITES];
    Comparison log[LOG_ROOM];
    Strings strings[MOST_STRINGS];
    Changes changes;
    NewStrings new_strings;
    /* The first equality of large values that this run has lost. */
    Change broken;
    Strings broken_strings;
    /* A hit whose operands are wanted, with those of the next hit. */
    struct { uint16_t site; uint32_t hit, seen; Operands is[2]; } watched;
} *trace;

static Tracing tracing;

static void begin_trace(Tracing how)
{
    if (how == RECORDING) {
        memset(trace->slots, 0, sizeof trace->slots);
        /* Number 0 stands for none. */
        trace->site_count = trace->count = trace->string_count = 1;
    }
    trace->run++;
    trace->changes.count = trace->new_strings.count = trace->watched.seen = trace->broken.site = 0;
}

/* Its number, or 0 if the baseline does not have it. */
static unsigned find_site(uintptr_t pc, Kind kind, unsigned width)
{
    unsigned slot = (unsigned)(pc * 0x9e3779b97f4a7c15 >> 40), number;

    while ((number = trace->slots[slot %= 4 * MOST_SITES]) && trace->sites[number].pc != pc)
        slot++;
    if (number || tracing != RECORDING || (number = trace->site_count) >= MOST_SITES)
        return number % MOST_SITES;
    trace->site_count = number + 1;
    trace->sites[number] = (Site){.pc = pc, .kind = kind, .width = (uint8_t)width};
    return trace->slots[slot] = (uint16_t)number;
}

static void record(Site *site, unsigned number, Operands is, const Strings *strings)
{
    unsigned at = trace->count, text = strings ? trace->string_count : 0;
    /* As the log fills, hot loops make way for the code that comes after them. */
    unsigned eighths = strings ? 8 * text / MOST_STRINGS : 8 * at / LOG_ROOM;

    if (site->baseline_hits++ >= (unsigned)MOST_HITS >> eighths || at >= LOG_ROOM ||
        text >= MOST_STRINGS)
        return;
    if (strings) {
        trace->strings[text] = *strings;
        trace->string_count = text + 1;
    }
    trace->log[at] = (Comparison){is, (uint16_t)number, 0, (uint16_t)site->hits++, (uint16_t)text, 0};
    *(site->first ? &trace->log[site->cursor].next : &site->first) = (uint16_t)at;
    site->cursor = (uint16_t)at;
    trace->count = at + 1;
}

static void note_new_strings(const Strings *strings)
{
    unsigned at = trace->new_strings.count;

    if (at < MOST_NEW_STRINGS) {
        trace->new_strings.list[at] = *strings;
        trace->new_strings.count = at + 1;
    }
}

static void note_change(Site *site, Change change, const Strings *strings)
{
    unsigned at = trace->changes.count;
    Operands was = change.was, is = change.is;

    if (!trace->broken.site && change.comparison && !site->no_checksum && was.a == was.b &&
        was.a >= LEAST_CHECKSUM && (strings || site->kind == VARIABLE) &&
        (is.a == was.a) != (is.b == was.b)) {
        trace->broken = change;
        if (strings)
            trace->broken_strings = *strings;
    }
    if (strings && is.a != is.b)
        note_new_strings(strings);
    if (site->changes < CHANGES_PER_SITE && at < MOST_CHANGES) {
        site->changes++;
        trace->changes.list[at] = change;
        trace->changes.count = at + 1;
    }
}

__attribute__((noinline)) static void note_comparison(uintptr_t pc, Kind kind, unsigned width,
                                                      Operands is, Strings *strings)
{
    unsigned number;
    Site *site;
    Comparison *old;
    uint32_t hit;

    if (!tracing)
        return;
    number = find_site(pc, kind, width);
    site = &trace->sites[number];
    if (strings)
        strings->site = (uint16_t)number;
    if (!number) {
        if (strings && is.a != is.b)
            note_new_strings(strings);
        return;
    }
    if (kind == SWITCH)
        site->cases = (const uint64_t *)is.b, is.b = 0;
    if (tracing == RECORDING)
        return record(site, number, is, strings);
    if (site->run != trace->run) {
        site->run = trace->run;
        site->cursor = site->first;
        site->hits = site->changes = 0;
    }
    old = &trace->log[site->cursor];
    hit = site->hits++;
    if (number == trace->watched.site && hit - trace->watched.hit < 2) {
        trace->watched.is[(hit - trace->watched.hit) % 2] = is;
        trace->watched.seen++;
    }
    if (site->cursor ? !old->noisy && (old->is.a != is.a || old->is.b != is.b)
                     : !site->noisy && hit >= site->baseline_hits) {
        if (tracing == CALIBRATING)
            *(site->cursor ? &old->noisy : &site->noisy) = 1;
        else
            note_change(site,
                        (Change){old->is, is, site->latest, (uint16_t)number, site->cursor, hit > 0},
                        strings);
    }
    site->latest = is;
    site->cursor = old->next;
}

/* Reads no further than the page, since the function itself may stop at the first difference. */
static void copy_operand(Word *word, const uint8_t *from, size_t size, int terminated)
{
    size = least(least(size, sizeof word->bytes), 4096 - (uintptr_t)from % 4096);
    for (word->size = 0; word->size < size && (from[word->size] || !terminated); word->size++)
        word->bytes[word->size] = from[word->size];
}

__attribute__((noinline)) static void note_strings(uintptr_t pc, const void *a, size_t a_size,
                                                   const void *b, size_t b_size, int terminated)
{
    Strings strings;

    if ((uintptr_t)a < 4096 || (uintptr_t)b < 4096)
        return;
    copy_operand(&strings.a, a, a_size, terminated);
    copy_operand(&strings.b, b, b_size, terminated);
    note_comparison(pc, STRING, 8,
                    (Operands){hash_bytes(strings.a.bytes, strings.a.size),
                               hash_bytes(strings.b.bytes, strings.b.size)},
                    &strings);
}

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* The wrapper is weak, so a project's own wins. */
#define HOOK(Result, name, parameters) \
    Result __real_##name parameters __attribute__((weak)); \
    static Result hook_##name parameters; \
    Result __wrap_##name parameters __attribute__((weak, alias("hook_" #name))); \
    static Result hook_##name parameters

#define CALLBACK(name, parameters, arguments, kind, width, first, second) \
    HOOK(void, __sanitizer_cov_trace_##name, parameters) \
    { \
        if (__builtin_expect(tracing, 0)) \
            note_comparison(CALLER, kind, width, (Operands){first, second}, NULL); \
        __real___sanitizer_cov_trace_##name arguments; \
    }

#define INTEGER_CALLBACKS(width, Type) \
    CALLBACK(cmp##width, (Type a, Type b), (a, b), VARIABLE, width, a, b) \
    CALLBACK(const_cmp##width, (Type b, Type a), (b, a), CONSTANT, width, a, b)

#define FUNCTION(Result, name, parameters, arguments, a_size, b_size, terminated) \
    HOOK(Result, name, parameters) \
    { \
        if (__builtin_expect(tracing, 0)) \
            note_strings(CALLER, a, a_size, b, b_size, terminated); \
        return __real_##name arguments; \
    }

#define TWO_STRINGS(Result, name) \
    FUNCTION(Result, name, (const char *a, const char *b), (a, b), SIZE_MAX, SIZE_MAX, 1)
#define TWO_BUFFERS(name, terminated) \
    FUNCTION(int, name, (const void *a, const void *b, size_t n), (a, b, n), n, n, terminated)

/* A size is compared with zero, which shows the fields that it is computed from. */
#define ALLOCATOR(name, parameters, arguments, size) \
    HOOK(void *, name, parameters) \
    { \
        if (__builtin_expect(tracing, 0)) \
            note_comparison(CALLER, CONSTANT, 8, (Operands){size, 0}, NULL); \
        return __real_##name arguments; \
    }

INTEGER_CALLBACKS(1, uint8_t)
INTEGER_CALLBACKS(2, uint16_t)
INTEGER_CALLBACKS(4, uint32_t)
INTEGER_CALLBACKS(8, uint64_t)
CALLBACK(div4, (uint32_t a), (a), CONSTANT, 4, a, 0)
CALLBACK(div8, (uint64_t a), (a), CONSTANT, 8, a, 0)
CALLBACK(switch, (uint64_t a, uint64_t *cases), (a, cases), SWITCH, cases[1] / 8, a, (uintptr_t)cases)
TWO_STRINGS(int, strcmp)
TWO_STRINGS(int, strcasecmp)
TWO_STRINGS(char *, strstr)
TWO_STRINGS(char *, strcasestr)
TWO_BUFFERS(strncmp, 1)
TWO_BUFFERS(strncasecmp, 1)
TWO_BUFFERS(memcmp, 0)
TWO_BUFFERS(bcmp, 0)
FUNCTION(void *, memmem, (const void *a, size_t m, const void *b, size_t n), (a, m, b, n), m, n, 0)
ALLOCATOR(malloc, (size_t size), (size), size)
ALLOCATOR(calloc, (size_t count, size_t size), (count, size), count * size)
ALLOCATOR(realloc, (void *old, size_t size), (old, size), size)
/* C++'s new and new[]. */
ALLOCATOR(_Znwm, (size_t size), (size), size)
ALLOCATOR(_Znam, (size_t size), (size), size)

/* The hook that stands for a function, or NULL. */
static void *hook_for(const char *name)
{
#define NAMED(name) {#name, (void *)hook_##name, (void *)__real_##name}
#define TRACE(name) NAMED(__sanitizer_cov_trace_##name)
    static const struct { const char *name; void *hook, *real; } hooks[] = {
        TRACE(cmp1), TRACE(cmp2), TRACE(cmp4), TRACE(cmp8), TRACE(const_cmp1), TRACE(const_cmp2),
        TRACE(const_cmp4), TRACE(const_cmp8), TRACE(div4), TRACE(div8), TRACE(switch),
        NAMED(strcmp), NAMED(strcasecmp), NAMED(strstr), NAMED(strcasestr), NAMED(strncmp),
        NAMED(strncasecmp), NAMED(memcmp), NAMED(bcmp), NAMED(memmem), NAMED(malloc), NAMED(calloc),
        NAMED(realloc), NAMED(_Znwm), NAMED(_Znam),
    };

    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (is_named(name, hooks[i].name) && hooks[i].real)
            return hooks[i].hook;
    return NULL;
}
