/* Most harnesses of a kernel read a list of calls. Whatever its format, a call ends where one more
 * byte of the input makes the kernel do more. Such pieces can be dropped, repeated and borrowed.
 */

static Report report;

static size_t work_on_first(const Text *text, size_t size)
{
    run(&(Text){text->bytes, size, 0}, TRACE_PCS, &report);
    return report.hash ? SIZE_MAX : traced_count;
}

static void find_cuts(const Text *text, Cuts *cuts, size_t low, size_t at_low, size_t high, size_t at_high)
{
    size_t middle = (low + high) / 2, at_middle;

    if (at_low == at_high || cuts->count == MOST_CUTS || state->harm >= MOST_HARM)
        return;
    if (middle == low) {
        cuts->at[cuts->count++] = (uint16_t)high;
        return;
    }
    at_middle = work_on_first(text, middle);
    find_cuts(text, cuts, low, at_low, middle, at_middle);
    find_cuts(text, cuts, middle, at_middle, high, at_high);
}

static Cuts cuts_of(const Text *text)
{
    Cuts cuts = {0};

    if (text->size && kcov >= 0)
        find_cuts(text, &cuts, 0, work_on_first(text, 0), text->size, work_on_first(text, text->size));
    return cuts;
}

/* The first piece is never one of these, as it holds any header. */
static Span piece(const Cuts *cuts, unsigned number)
{
    return (Span){cuts->at[number - 1], (size_t)(cuts->at[number] - cuts->at[number - 1])};
}

static void drop_piece(Text *text, Cuts *cuts, unsigned number)
{
    Span span = piece(cuts, number);

    put(text, span);
    for (cuts->count--; number < cuts->count; number++)
        cuts->at[number] = (uint16_t)(cuts->at[number + 1] - span.size);
}

/* After the piece with that number. */
static void insert_piece(Text *text, Cuts *cuts, unsigned number, const Text *from, Span span)
{
    if (cuts->count == MOST_CUTS || text->size + span.size > text->room)
        return;
    add_span(from, span);
    put(text, (Span){cuts->at[number], 0});
    for (unsigned n = cuts->count++; n > number; n--)
        cuts->at[n] = (uint16_t)(cuts->at[n - 1] + span.size);
}

/* The last pieces are the ones that an input was kept for. */
static unsigned late(unsigned count) { return one_in(3) ? (unsigned)below(count) : count - 1; }

static void edit_pieces(Text *text, Cuts *cuts, const Cuts *of_donor)
{
    if (cuts->count > 1 && one_in(4)) {
        Span span = piece(cuts, 1 + late(cuts->count - 1));

        for (size_t times = one_in(3) ? 2 + below(8) : 1; times--;)
            insert_piece(text, cuts, cuts->count - 1, text, span);
    } else if (cuts->count > 2 && one_in(8)) {
        drop_piece(text, cuts, 1 + (unsigned)below(cuts->count - 1));
    } else if (of_donor->count > 1) {
        unsigned first = 1 + late(of_donor->count - 1), after = late(cuts->count);

        for (unsigned n = first; n < of_donor->count && after < cuts->count; n++)
            insert_piece(text, cuts, after++, &donor, piece(of_donor, n));
    }
}
