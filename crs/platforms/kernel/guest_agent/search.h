/* The search: keep what adds coverage, answer the kernel's comparisons, and mutate. */

enum { TRIM_TRIES = 16, HINT_TRIES = 256, MOST_HINTS = 512, EDITS_A_TURN = 16 };

static uint8_t hits[MAP];
static uint16_t touched[MAP];
static size_t touched_count, longest;
static uint64_t targets_reached, targets_kept;

/* For each target place, by the hash of its address: its number among the plan's edges, plus 1. */
static uint16_t target_edges[MAP];
static uint64_t targets_of[MOST_EDGES];

static unsigned slot_of(uint32_t pc) { return (pc * 2654435761u) >> 16; }

static void index_targets(void)
{
    for (unsigned group = 1; group < group_count; group++)
        for (unsigned n = 0; n < groups[group].edges.count; n++) {
            unsigned edge = groups[group].edges.first + n, slot = slot_of(edges[edge]);

            target_edges[slot] = target_edges[slot] ? target_edges[slot] : (uint16_t)(edge + 1);
            targets_of[target_edges[slot] - 1] |= (uint64_t)1 << group % 64;
        }
}

/* Counts each step from one place to the next. */
static void read_trace(void)
{
    unsigned before = 0;

    while (touched_count)
        hits[touched[--touched_count]] = 0;
    targets_reached = 0;
    for (size_t i = 0; i < traced_count; i++) {
        unsigned slot = slot_of((uint32_t)traced[i]), step = slot ^ before, edge = target_edges[slot];

        if (!hits[step])
            touched[touched_count++] = (uint16_t)step;
        hits[step] += hits[step] < 255;
        before = slot >> 1;
        if (edge-- && edges[edge] == (uint32_t)traced[i]) {
            targets_reached |= targets_of[edge];
            if (!state->reached[edge])
                state->reached[edge] = 1, say("reached %u", edges[edge]);
        }
    }
}

static uint8_t bucket(uint8_t count)
{
    return count < 3 ? count : count < 8 ? 4 : count < 32 ? 8 : 16;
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
    targets_kept = targets_reached;
    return 1;
}

static Report wanted;

static int keeps_crash(const Text *text)
{
    run(text, TRACE_PCS, &report);
    return report.hash == wanted.hash;
}

/* Drops what it can: pieces, and then, from an input that has none, spans at random. */
static void trim(Text *text, Cuts *cuts, int (*keeps)(const Text *))
{
    static uint8_t bytes[LONGEST];
    int tries = cuts->count > 1 ? (int)cuts->count : TRIM_TRIES, by_piece = cuts->count > 1;

    for (int n = tries; n > 0 && text->size > 1 && state->harm < MOST_HARM; n--) {
        Text shorter = {memcpy(bytes, text->bytes, text->size), text->size, LONGEST};
        Cuts left = {0};

        if (!by_piece) {
            size_t size = 1 + below(one_in(2) ? text->size - 1 : least(text->size - 1, 24));

            put(&shorter, (Span){one_in(2) ? text->size - size : below(text->size - size + 1), size});
        } else if (left = *cuts, n == tries) {
            shorter.size = cuts->at[n - 1];
        } else {
            drop_piece(&shorter, &left, (unsigned)n);
        }
        if (shorter.size < text->size && keeps(&shorter))
            memcpy(text->bytes, bytes, text->size = shorter.size), *cuts = left;
    }
}

static void keep(const Text *text, uint64_t targets, Cuts cuts)
{
    if (state->entry_count == MOST_ENTRIES || text->size > least(ARENA - state->arena_used, LONGEST))
        return;
    memcpy(state->arena + state->arena_used, text->bytes, text->size);
    state->entries[state->entry_count++] = (Entry){state->arena_used, (unsigned)text->size, 0, 0, targets, 0, cuts};
    state->arena_used += (unsigned)text->size;
}

static Text text_of(const Entry *entry) { return (Text){state->arena + entry->at, entry->size, 0}; }

static void try(Text *text, Cuts cuts)
{
    Entry *parent = &state->entries[state->parent];

    parent->tries++;
    run(text, TRACE_PCS, &report);
    if (report.hash) {
        parent->failures++;
        wanted = report;
        if (!title_of(&wanted)->count) {
            cuts = cuts.count ? cuts : cuts_of(text);
            trim(text, &cuts, keeps_crash);
        }
        tell_crash(&wanted, text);
    } else if (read_trace(), take_news()) {
        targets_kept = targets_reached;
        cuts = cuts.count ? cuts : cuts_of(text);
        trim(text, &cuts, keeps_news);
        keep(text, targets_kept, cuts);
        say_data(text);
        say("new");
    }
    if (state->harm >= MOST_HARM)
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
                spell(text->bytes + place, hint.other, width, big);
                return 1;
            }
        }
    return 0;
}

/* KCOV gives four words for each comparison: its width and whether the first is constant, both
 * operands, and the place.
 */
static void answer_comparisons(const Text *from, Cuts cuts, Text *text)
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
    for (size_t n = 0, first = below(count), tries = 0; n < count && tries < HINT_TRIES; n++) {
        Hint hint = hints[(first + n) % count];

        /* The comparison may be a bound, whose other side lies next to it. */
        for (int again = 1 + one_in(3); again-- && follow_hint(from, text, hint); hint.other += 2 * below(2) - 1)
            tries++, try(text, cuts);
    }
}

static const Group *any_target(void)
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

/* The least tried of a few that reach the target's lines. One whose children crash is costly. */
static Entry *any_entry(void)
{
    uint64_t target_bit = target == groups ? 0 : (uint64_t)1 << (target - groups) % 64;
    Entry *best = &state->entries[below(state->entry_count)];

    for (int n = 0, fitting = 0; n < 32 && fitting < 2; n++) {
        Entry *other = &state->entries[below(state->entry_count)];

        if ((other->targets & target_bit) == target_bit &&
            (!fitting++ || other->tries + 64 * other->failures < best->tries + 64 * best->failures))
            best = other;
    }
    return best;
}

/* Changes an argument or the list of calls, and now and then makes one of every harness's edits. */
static void mutate(Text *text, Cuts *cuts, const Cuts *of_donor)
{
    size_t kind = text->size ? below(12) : 11, at = below(text->size);

    if (cuts->count > 1 && !one_in(4)) {
        Span span = piece(cuts, 1 + late(cuts->count - 1));

        at = span.at + below(span.size);
    }
    if (kind < 4) {
        text->bytes[at] = (uint8_t)(one_in(2) ? below(one_in(2) ? 4 : 16) : one_in(2) ? roll() : text->bytes[at] + below(9) - 4);
    } else if (kind < 5) {
        text->bytes[at] ^= (uint8_t)(1 << below(8));
    } else if (kind < 10 && cuts->count && (cuts->count > 1 || of_donor->count > 1)) {
        edit_pieces(text, cuts, of_donor);
    } else {
        edit(text);
        cuts->count = 0;
    }
}

static void take_turn(void)
{
    static uint8_t bytes[LONGEST];
    Entry *entry;
    Text from, text = {bytes, 0, LONGEST};

    target = one_in(4) ? groups : any_target();
    entry = any_entry();
    state->parent = (int)(entry - state->entries);
    from = text_of(entry);
    if (!entry->analysed++ && kcov >= 0) {
        entry->cuts = entry->cuts.count ? entry->cuts : cuts_of(&from);
        answer_comparisons(&from, entry->cuts, &text);
    }
    text.room = from.size > longest ? from.size : longest;
    for (int n = 0; n < EDITS_A_TURN; n++) {
        const Entry *other = any_entry();
        Cuts cuts = entry->cuts;

        memcpy(bytes, from.bytes, text.size = from.size);
        donor = text_of(other);
        do
            mutate(&text, &cuts, &other->cuts);
        while (one_in(3) || !text.size);
        try(&text, cuts);
    }
}
