/* The search: keep what adds coverage, answer the kernel's comparisons, and mutate. */

enum { TRIM_TRIES = 24, CRASH_TRIM_TRIES = 160, HINT_TRIES = 256, MOST_HINTS = 512, EDITS_A_TURN = 16 };

static uint8_t hits[MAP];
static uint16_t touched[MAP];
static size_t touched_count, longest;
static uint64_t aims_reached;
static Report report;

/* For each aimed-at place, by the hash of its address: its number among the plan's edges, plus 1. */
static uint16_t aimed[MAP];
static uint64_t aims_of[MOST_EDGES];

static unsigned slot_of(uint32_t pc) { return (pc * 2654435761u) >> 16; }

static void index_aims(void)
{
    for (unsigned group = 1; group < group_count; group++)
        for (unsigned n = 0; n < groups[group].edges.count; n++) {
            unsigned edge = groups[group].edges.first + n, slot = slot_of(edges[edge]);

            aimed[slot] = aimed[slot] ? aimed[slot] : (uint16_t)(edge + 1);
            aims_of[aimed[slot] - 1] |= (uint64_t)1 << group % 64;
        }
}

/* Counts each step from one place to the next. */
static void read_trace(void)
{
    unsigned before = 0;

    while (touched_count)
        hits[touched[--touched_count]] = 0;
    aims_reached = 0;
    for (size_t i = 0; i < traced_count; i++) {
        unsigned slot = slot_of((uint32_t)traced[i]), step = slot ^ before, edge = aimed[slot];

        if (!hits[step])
            touched[touched_count++] = (uint16_t)step;
        hits[step] += hits[step] < 255;
        before = slot >> 1;
        if (edge-- && edges[edge] == (uint32_t)traced[i]) {
            aims_reached |= aims_of[edge];
            if (!state->reached[edge])
                state->reached[edge] = 1, say("reached %u", edges[edge]);
        }
    }
}

static uint8_t bucket(uint8_t count)
{
    return count < 3 ? count : count < 4 ? 4 : count < 8 ? 8 : count < 16 ? 16 : count < 64 ? 32 : 64;
}

static struct { uint16_t step; uint8_t bucket; } news[64];
static size_t news_count;

static int take_news(void)
{
    news_count = 0;
    for (size_t i = 0; i < touched_count; i++) {
        uint16_t step = touched[i];
        uint8_t found = bucket(hits[step]);

        if (found & ~state->seen[step] && news_count < sizeof news / sizeof *news)
            news[news_count].step = step, news[news_count++].bucket = found;
        state->features += !state->seen[step];
        state->seen[step] |= found;
    }
    return news_count > 0;
}

static int keeps_news(const Text *text)
{
    run(text, TRACE_PCS, &report);
    if (report.hash)
        return tell_crash(&report, text), 0;
    read_trace();
    for (size_t i = 0; i < news_count; i++)
        if (bucket(hits[news[i].step]) != news[i].bucket)
            return 0;
    return 1;
}

static Report wanted;

static int keeps_crash(const Text *text)
{
    run(text, TRACE_PCS, &report);
    return report.hash == wanted.hash;
}

/* The format is unknown, so spans go at random: tails at first, as they need fit no boundary. */
static void trim(Text *text, int (*keeps)(const Text *), int tries)
{
    static uint8_t bytes[LONGEST];

    for (int n = 0; n < tries && text->size > 1 && state->harm < HARM_BORNE; n++) {
        size_t size = n < 8 ? text->size >> (n / 2 + 1) : 1 + below(least(text->size - 1, one_in(4) ? 256 : 24));
        size_t at = n < 8 ? text->size - size : below(text->size - size + 1);
        Text shorter = {bytes, text->size - size, LONGEST};

        memcpy(bytes, text->bytes, at);
        memcpy(bytes + at, text->bytes + at + size, shorter.size - at);
        if (size && keeps(&shorter))
            memcpy(text->bytes, bytes, text->size = shorter.size);
    }
}

static void keep(const Text *text, uint64_t aims)
{
    if (state->entry_count == MOST_ENTRIES || text->size > least(ARENA - state->arena_used, LONGEST))
        return;
    memcpy(state->arena + state->arena_used, text->bytes, text->size);
    state->entries[state->entry_count++] = (Entry){state->arena_used, (unsigned)text->size, 0, 0, aims, 0};
    state->arena_used += (unsigned)text->size;
}

static Text text_of(const Entry *entry) { return (Text){state->arena + entry->at, entry->size, 0}; }

static void try(Text *text)
{
    Entry *parent = &state->entries[state->parent];

    parent->tries++;
    run(text, TRACE_PCS, &report);
    if (report.hash) {
        parent->mishaps++;
        wanted = report;
        if (!title_of(&wanted)->count)
            trim(text, keeps_crash, CRASH_TRIM_TRIES);
        tell_crash(&wanted, text);
    } else if (read_trace(), take_news()) {
        uint64_t aims = aims_reached;

        trim(text, keeps_news, TRIM_TRIES);
        keep(text, aims);
        say_data(text);
        say("new");
    }
    if (state->harm >= HARM_BORNE)
        quit(0);
}

typedef struct { uint64_t seen, other; size_t width; } Hint;

static size_t add_hint(Hint *hints, size_t count, Hint hint)
{
    for (size_t i = 0; i < count; i++)
        if (hints[i].seen == hint.seen && hints[i].other == hint.other)
            return count;
    hints[count < MOST_HINTS ? count++ : below(MOST_HINTS)] = hint;
    return count;
}

static void spell(uint8_t *bytes, uint64_t value, size_t width, int big)
{
    for (size_t i = 0; i < width; i++)
        bytes[big ? width - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

/* Puts one side of a comparison where the input has the other, as widely as it can be found. */
static int follow_hint(const Text *from, Text *text, Hint hint)
{
    uint8_t seen[8];

    for (size_t width = hint.width; width; width /= 2)
        for (int big = 0; big < 1 + (width > 1); big++) {
            size_t found = 0, place = 0;

            if (width < 8 && (hint.seen | hint.other) >> 8 * width)
                return 0;
            spell(seen, hint.seen, width, big);
            for (size_t at = 0; at + width <= from->size; at++)
                if (from->bytes[at] == seen[0] && !memcmp(from->bytes + at, seen, width) && one_in(++found))
                    place = at;
            if (found) {
                memcpy(text->bytes, from->bytes, text->size = from->size);
                spell(text->bytes + place, hint.other + (one_in(4) ? below(3) - 1 : 0), width, big);
                return 1;
            }
        }
    return 0;
}

/* KCOV gives four words for each comparison: its width and whether the first is constant, both
 * operands, and the place.
 */
static void answer_comparisons(const Text *from, Text *text)
{
    static Hint hints[MOST_HINTS];
    size_t count = 0;

    run(from, TRACE_COMPARISONS, &report);
    for (uint64_t *each = traced; each < traced + 4 * least(traced_count, 4096); each += 4) {
        size_t width = (size_t)1 << (each[0] >> 1 & 3);

        if (each[1] == each[2])
            continue;
        count = add_hint(hints, count, (Hint){each[2], each[1], width});
        if (!(each[0] & 1))
            count = add_hint(hints, count, (Hint){each[1], each[2], width});
    }
    for (size_t n = 0, first = below(count), tries = 0; n < count && tries < HINT_TRIES; n++)
        if (follow_hint(from, text, hints[(first + n) % count]))
            tries++, try(text);
}

static const Group *any_topic(void)
{
    double total = 0;

    for (unsigned n = 1; n < group_count; n++)
        total += groups[n].weight;
    total *= (double)below(1000) / 1000;
    for (unsigned n = 1; n < group_count; n++)
        if ((total -= groups[n].weight) < 0)
            return &groups[n];
    return groups;
}

/* The least tried of a few that reach the topic's lines. One whose children crash is dear. */
static Entry *any_entry(void)
{
    uint64_t aim = topic == groups ? 0 : (uint64_t)1 << (topic - groups) % 64;
    Entry *best = &state->entries[below(state->entry_count)];

    for (int n = 0, fitting = 0; n < 32 && fitting < 2; n++) {
        Entry *other = &state->entries[below(state->entry_count)];

        if ((other->aims & aim) == aim &&
            (!fitting++ || other->tries + 64 * other->mishaps < best->tries + 64 * best->mishaps))
            best = other;
    }
    return best;
}

/* Beside the edits of every harness, those for a list of calls: change an argument, or go on with
 * the last calls of this input or another.
 */
static void mutate(Text *text)
{
    size_t at = below(text->size), kind = text->size ? below(8) : 7;
    const Text *tail = kind == 2 ? text : &donor;

    if (kind == 0) {
        text->bytes[at] = (uint8_t)(one_in(2) ? below(16) : one_in(2) ? roll() : text->bytes[at] + below(9) - 4);
    } else if (kind == 1) {
        text->bytes[at] ^= (uint8_t)(1 << below(8));
    } else if (kind < 5) {
        at = tail->size - least(tail->size, 1 + below(one_in(2) ? 32 : tail->size));
        for (size_t times = one_in(6) ? 2 + below(12) : 1; times--;)
            add_span(tail, (Span){at, tail->size - at});
        put(text, (Span){one_in(4) ? below(text->size) : text->size, 0});
    } else {
        edit(text);
    }
}

static void take_turn(void)
{
    static uint8_t bytes[LONGEST];
    Entry *entry;
    Text from, text = {bytes, 0, LONGEST};

    topic = one_in(4) ? groups : any_topic();
    entry = any_entry();
    state->parent = (int)(entry - state->entries);
    from = text_of(entry);
    if (!entry->hinted++ && kcov >= 0)
        answer_comparisons(&from, &text);
    text.room = from.size > longest ? from.size : longest;
    for (int n = 0; n < EDITS_A_TURN; n++) {
        memcpy(bytes, from.bytes, text.size = from.size);
        donor = text_of(any_entry());
        do
            mutate(&text);
        while (one_in(3) || !text.size);
        try(&text);
    }
}
