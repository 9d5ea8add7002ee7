/* The inputs that were first to reach an edge, which wait for the solver's passes.
 *
 * libFuzzer keeps many more, for an edge's count or a smaller size. They show no new comparison.
 */

enum { MOST_ENTRIES = 1 << 14, ENTRY_BYTES = 1 << 16, QUEUE_BYTES = 32 << 20, RECENT_ENTRIES = 256 };
enum { SUSPECT_GAIN = 64, MOST_GAIN = 16 };

/* A part of an input that holds other bytes in an encoding, by the sizes of what lies around it. */
typedef struct { uint32_t before, after; Encoding encoding; } View;

/* `focus` is where it parts from the entry most like it. `passes` has a bit for each pass begun. */
typedef struct { uint32_t at, size, focus, gain, passes; View view; } Entry;

static struct {
    unsigned count, used;
    Entry *restoring;
    Entry entries[MOST_ENTRIES];
    uint8_t bytes[QUEUE_BYTES];
} *queue;

/* For each edge, all ones until an input has reached it. */
static uint8_t *unreached;

static void enqueue(const uint8_t *data, size_t size, unsigned gain, View view)
{
    unsigned number = queue->count, at = queue->used;
    size_t focus = 0;

    if (!size || size > ENTRY_BYTES || number >= MOST_ENTRIES || at + size > QUEUE_BYTES)
        return;
    for (unsigned other = number - least(number, RECENT_ENTRIES); other < number; other++) {
        const Entry *entry = &queue->entries[other];
        size_t same = 0;

        while (same < least(size, entry->size) && data[same] == queue->bytes[entry->at + same])
            same++;
        focus = same > focus ? same : focus;
    }
    memcpy(queue->bytes + at, data, size);
    queue->entries[number] = (Entry){at, (uint32_t)size, (uint32_t)focus, gain, 0, view};
    queue->used = at + (unsigned)size;
    queue->count = number + 1;
}

/* Marks the edges of the last run as reached, and returns how many were new. */
static unsigned take_new_edges(void)
{
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(1), may_alias));
    enum { BLOCK = 4 * sizeof(Pair) };
    uint8_t *mask = unreached;
    unsigned found = 0;

    for (const Module *module = modules; module < modules + module_count; mask += module++->edges)
        for (size_t at = 0; at < module->edges; at += BLOCK) {
            if (at + BLOCK <= module->edges) {
                const Pair *ran = (const void *)(module->counters + at),
                           *new = (const void *)(mask + at);
                Pair any =
                    (ran[0] & new[0]) | (ran[1] & new[1]) | (ran[2] & new[2]) | (ran[3] & new[3]);

                if (!(any[0] | any[1]))
                    continue;
            }
            for (size_t i = at; i < least(at + BLOCK, module->edges); i++)
                if (module->counters[i] & mask[i])
                    mask[i] = 0, found++;
        }
    return found;
}

/* The entry that has waited for this pass with the most gain for its size, or NULL. */
static Entry *best_entry(unsigned pass, size_t room)
{
    Entry *best = NULL;

    for (Entry *entry = queue->entries; entry < queue->entries + queue->count; entry++)
        if (!(entry->passes & pass) && entry->size && entry->size <= room &&
            (!best || (uint64_t)entry->gain * (best->size + 128) >=
                          (uint64_t)best->gain * (entry->size + 128)))
            best = entry;
    return best;
}

/* libFuzzer has the entries before `restored`. A checkpoint lacks those that came after it was made. */
static unsigned restored, lost;

static void note_lost_entries(void)
{
    if (queue->restoring)
        queue->restoring->size = 0;
    lost = queue->count;
}

/* Puts the next lost entry in the text, if there is one. */
static int restore_entry(Text *text)
{
    Entry *entry = queue->restoring = restored < lost ? &queue->entries[restored++] : NULL;

    if (!entry)
        return 0;
    text->size = least(entry->size, text->room);
    memcpy(text->bytes, queue->bytes + entry->at, text->size);
    return 1;
}
