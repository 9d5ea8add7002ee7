/* Abandoning a run for its checkpoint, long before the timer would.
 *
 * An endless loop shows in the number of comparisons. A huge allocation takes the sanitizer as long
 * as thousands of runs. A harness that always does as much is left alone.
 */

typedef enum { UNTRACED, RECORDING, CALIBRATING, COMPARING } Tracing;

enum { SPARE_COMPARISONS = 1 << 20, COMPARISONS_PER_BYTE = 1000, LARGE_ALLOCATION = 64 << 20 };

static Tracing tracing;

/* Each callback counts `idle` down, and does more only below zero. A run may make `allowed`. */
static int64_t idle = INT64_MAX, allowed = INT64_MAX, most_comparisons;

/* The largest that the harness has made for the empty input or its first other, as an arena is. */
static size_t usual_allocation;

static void begin_run(Tracing how, size_t size, int may_cut)
{
    tracing = how;
    allowed = may_cut
                  ? SPARE_COMPARISONS + 8 * most_comparisons + COMPARISONS_PER_BYTE * (int64_t)size
                  : INT64_MAX;
    idle = how ? 0 : allowed;
}

static void end_run(void) { begin_run(UNTRACED, 0, 0); }
static int64_t comparisons_made(void) { return (tracing ? 0 : allowed) - idle; }

static void allow_as_many_comparisons(void)
{
    if (comparisons_made() > most_comparisons)
        most_comparisons = comparisons_made();
}

/* Returns only if there is no checkpoint. */
static void abandon_run(void)
{
    begin_run(tracing, 0, 0);
    if (spare <= 0 || SYS(getpid) != fuzzer)
        return;
    if (current)
        current->running = 0;
    quit(70);
}

/* A bug may follow it, so the first of each place and magnitude goes ahead, and a few more. */
__attribute__((noinline)) static void weigh_allocation(uintptr_t pc, size_t size)
{
    if (runs_so_far() <= 2)
        usual_allocation = size > usual_allocation ? size : usual_allocation;
    else if (allowed != INT64_MAX && size > usual_allocation &&
             below(count(key_at(pc, ALLOCATION_KEY, (size >> 31 > 0) + (size >> 40 > 0))) + 1))
        abandon_run();
}
