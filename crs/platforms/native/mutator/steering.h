/* Favouring the inputs that reach suspect lines.
 *
 * After a run, the coverage counters still show where it went. For each suspect edge two inputs
 * are kept: the smallest that reached it, and a recent one that went through it most often. Effort
 * goes to the commits by weight, and within one to its least-run edges.
 */

enum { KEPT_BYTES = 4092, CRASH_COST = 3000 };

typedef struct { uint32_t size; uint8_t bytes[KEPT_BYTES]; } Kept;

/* Shared with the checkpoints, so that a crash loses none of it. */
static struct {
    uint64_t runs[MOST_EDGES];
    uint8_t peak[MOST_EDGES];
    unsigned crashes[MOST_GROUPS], current_edge, current_group;
    Kept kept[MOST_EDGES][2];
} *pool;

static const uint8_t *counters[MOST_EDGES];

static void begin_steering(void)
{
    pool = shared_memory(sizeof *pool);
    for (unsigned i = 0; i < edge_count; i++)
        counters[i] = counter_of(edges[i]);
}

/* Whether the last run, which is not yet noted, was the first on some suspect edge. */
static int ran_new_suspect(void)
{
    for (unsigned i = 0; i < edge_count; i++)
        if (*counters[i] && !pool->runs[i])
            return 1;
    return 0;
}

static void keep(Kept *kept, const Text *text)
{
    memcpy(kept->bytes, text->bytes, text->size);
    kept->size = (uint32_t)text->size;
}

static void note_run(const Text *last, int slow)
{
    int fits = last->size && last->size <= KEPT_BYTES;

    for (unsigned i = 0; i < edge_count; i++) {
        uint8_t count = *counters[i];
        Kept *kept = pool->kept[i];

        if (!count)
            continue;
        pool->runs[i]++;
        if (!fits || (slow && kept[0].size))
            continue;
        if (!kept[0].size || last->size < kept[0].size)
            keep(&kept[0], last);
        if (count > pool->peak[i] || (pool->runs[i] % 256 == 0 && last->size <= kept[1].size + 32)) {
            keep(&kept[1], last);
            pool->peak[i] = count;
        }
    }
}

/* More effort where lines are still unreached, and less where it ends in crashes already. */
static double priority(unsigned number)
{
    const Group *group = &groups[number];
    double unreached = 0;

    for (unsigned i = 0; i < group->edges.count; i++)
        unreached += !pool->runs[group->edges.first + i];
    return group->weight * (0.5 + unreached / (group->edges.count + 1)) /
           (1 + pool->crashes[number] / 3.0);
}

static unsigned any_group(void)
{
    static double up_to[MOST_GROUPS];
    static unsigned calls;
    double mark;
    unsigned number = 1;

    if (group_count < 2)
        return 0;
    if (calls++ % 512 == 0)
        for (unsigned i = 1; i < group_count; i++)
            up_to[i] = up_to[i - 1] + priority(i);
    mark = up_to[group_count - 1] * (double)below(1 << 24) / (1 << 24);
    while (number + 1 < group_count && up_to[number] < mark)
        number++;
    return number;
}

static Kept *any_kept(const Group *group, unsigned *edge)
{
    Kept *best = NULL;

    for (int tries = 0; tries < 8 && group->edges.count; tries++) {
        unsigned i = group->edges.first + (unsigned)below(group->edges.count);
        if (pool->kept[i][0].size && (!best || pool->runs[i] < pool->runs[*edge])) {
            best = &pool->kept[i][pool->kept[i][1].size && one_in(2)];
            *edge = i;
        }
    }
    return best;
}

static void note_crash(void)
{
    if (pool->current_edge < edge_count) {
        pool->runs[pool->current_edge] += CRASH_COST;
        pool->crashes[pool->current_group]++;
    }
}

static void write_reached(const char *path)
{
    Writer file;

    file.size = 0;
    file.fd = SYS(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file.fd < 0)
        return;
    for (unsigned i = 0; i < edge_count; i++)
        if (pool->runs[i])
            write_number(&file, edges[i], 10);
    flush(&file);
    SYS(close, file.fd);
}
