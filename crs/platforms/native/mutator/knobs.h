/* Knobs: what can be turned up or down in an input, such as an integer, a token's length or the
 * copies of a line.
 *
 * Turning one by a step shows which comparisons depend on it, and by how much. Each is then solved as
 * if it were linear: to be equal, one off either way, or to overflow. A knob that moves a comparison
 * seldom seen before is also tried at its extremes.
 */

typedef enum { VALUE, LENGTH, COPIES, COUNTED, TAIL } Turn;
typedef struct { Turn turn; Field field; } Knob;

enum { MOST_FIELDS = 64, MOST_SOLVED = 24 };

/* Those of the subject. `is_new` says that it moves a comparison seldom seen before. */
typedef struct { unsigned count; struct { Field field; int is_new; } list[MOST_FIELDS]; } Fields;

static size_t end_of_field(Field field) { return field.at + field.size; }

/* A later round may have room for sizes that this one has not. */
static unsigned kind_of(Turn turn) { return turn == VALUE ? 0 : (unsigned)mix(turn, job->room); }

/* Returns whether the span could take that many bytes more, or fewer, at its end. */
static int resize(Text *text, Span span, int64_t by, int fill)
{
    if (by < 0 ? (uint64_t)-by > span.size : (uint64_t)by > text->room - text->size)
        return 0;
    for (int64_t i = 0; fill < 0 && i < by; i++)
        add_run((uint8_t)(roll() >> 32), 1);
    if (fill >= 0 && by > 0)
        add_run((uint8_t)fill, (size_t)by);
    put(text, by < 0 ? (Span){span.at + span.size - (size_t)-by, (size_t)-by} : end_of(span));
    return 1;
}

/* Takes the field for the length of what follows it. Lengths and offsets that reach over the
 * change are moved with it.
 */
static int resize_with_count(Text *text, Field field, int64_t by, const Fields *others)
{
    uint64_t value = read_field(text, field);
    size_t size = text->size, start = end_of_field(field);
    Span payload = {start, least(value, size - start)};

    if (value > size || value + (uint64_t)by > mask_of(field.size))
        return 0;
    for (unsigned i = 0; others && i < others->count; i++) {
        Field other = others->list[i].field;
        uint64_t reach = read_field(&job->subject, other);

        if (other.at != field.at && reach <= size &&
            reach + (other.at < field.at ? end_of_field(other) : 0) >= start + payload.size)
            write_field(text, other, reach + (uint64_t)by);
    }
    write_field(text, field, value + (uint64_t)by);
    return resize(text, payload, by, payload.size ? text->bytes[start + payload.size - 1] : 'a');
}

/* Runs the subject with the knob turned. Returns 0 if it does not turn so far. */
static int try_turn(Knob knob, int64_t by, const Fields *others)
{
    Text *text = new_variant();
    Span span = span_of(knob.field);
    int can = 1;

    if (knob.turn == VALUE) {
        write_field(text, knob.field, read_field(text, knob.field) + (uint64_t)by);
    } else if (knob.turn == COUNTED) {
        can = resize_with_count(text, knob.field, by, others);
    } else if (knob.turn != COPIES) {
        can = resize(text, span, by,
                     knob.turn == LENGTH ? text->bytes[span.at + span.size - 1] : -(int)below(2));
    } else if ((can = by >= -1 && by <= (int64_t)((text->room - text->size) / span.size))) {
        while (by-- >= 0)
            add_span(text, span);
        put(text, span);
    }
    if (can)
        run_variant();
    return can;
}

static void take_changes(Changes *to)
{
    to->count = least(trace->changes.count, MOST_CHANGES);
    memcpy(to->list, trace->changes.list, to->count * sizeof *to->list);
}

/* Whether any of the comparisons has seldom been moved by a knob of this kind. */
static int are_new(const Changes *changes, unsigned what)
{
    unsigned fewest = UINT16_MAX;

    for (const Change *change = changes->list; change < changes->list + changes->count; change++)
        fewest = least(fewest, count(key_of(&trace->sites[change->site], what, 0)));
    return changes->count && is_due(fewest);
}

/* How far the first operand has moved against the second, or 0 if that has no meaning. */
static int64_t slope(const Site *site, Operands from, Operands to)
{
    if (site->kind == STRING)
        return 0;
    return signed_at((to.a - from.a) - (to.b - from.b), site->width);
}

/* The turns that have been tried for one knob. */
typedef struct {
    Knob knob;
    const Fields *others;
    int is_new;
    unsigned count;
    int64_t list[4 * MOST_SOLVED];
} Turns;

static void try_new_turn(Turns *turns, int64_t by)
{
    for (unsigned i = 0; i < turns->count; i++)
        if (turns->list[i] == by)
            return;
    if (!by || by == 1 || turns->count == sizeof turns->list / sizeof *turns->list)
        return;
    turns->list[turns->count++] = by;
    if (try_turn(turns->knob, by, turns->others) && turns->knob.turn != VALUE)
        follow_strings();
}

/* The comparison stands at `is` after one turn, and moves by `step` with each. */
static void solve(Turns *turns, const Site *site, Operands is, int64_t step, int a_moves)
{
    uint64_t moving = a_moves ? is.a : is.b, size = (uint64_t)(step < 0 ? -step : step);
    unsigned turn = turns->knob.turn;
    Field field = turns->knob.field;

    if (!step || size > (turn == VALUE ? (uint64_t)1 << 32 : 64))
        return;
    for (size_t i = 0; i < (site->cases ? site->cases[0] : 1); i++) {
        uint64_t other = site->cases ? site->cases[2 + i] : is.b, goal = a_moves ? other : is.a;
        int64_t gap = site->width < 4 ? (int64_t)(other - is.a) : signed_at(other - is.a, site->width);
        int64_t by = gap < -INT64_MAX + 2 || gap > INT64_MAX - 2 ? 0 : 1 + gap / step;
        int is_wanted = is_worth(key_of(
            site, SOLVED_KEY, mix(kind_of(turn), site->kind == VARIABLE && goal > 255 ? 0 : goal)));

        if (turn == VALUE && field.form <= BIG && field.size < 4 &&
            (uint64_t)(by < 0 ? -by : by) > mask_of(field.size))
            continue;
        if (!is_wanted && (!turns->is_new || site->kind == SWITCH))
            continue;
        try_new_turn(turns, by);
        if (site->kind != SWITCH) {
            try_new_turn(turns, by + 1);
            try_new_turn(turns, by - 1);
        }
        if (turn == VALUE && site->kind == VARIABLE && by > 1)
            try_field_with_padding(field, read_field(&job->subject, field) + (uint64_t)by);
    }
    /* A sum or a product that is checked only after it has wrapped. */
    if (turn != VALUE || site->kind == SWITCH || (step < 0) == a_moves ||
        field.size + (field.form > BIG) < 2 || moving == read_field(&job->subject, field) + 1 ||
        !is_worth(key_of(site, WRAP_KEY, 0)))
        return;
    for (unsigned bits = 16; bits <= 8u * site->width; bits = bits == 16   ? 31
                                                              : bits == 31 ? 32
                                                                           : 2 * bits) {
        uint64_t top = bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX,
                 by = 2 + (top - moving) / size;

        if (moving <= top && (field.form > BIG || by <= mask_of(field.size)))
            try_new_turn(turns, (int64_t)by);
    }
}

/* Takes what one turn of the knob has changed, and solves each comparison. */
static void solve_changes(Knob knob, const Changes *changes, int is_new, const Fields *others)
{
    Turns turns = {knob, others, is_new, 0, {0}};

    for (const Change *change = changes->list; change < changes->list + changes->count; change++) {
        const Site *site = &trace->sites[change->site];
        Operands is = change->is;

        /* What moves with the length of a text is mostly later bytes, shifted. */
        if (knob.turn != VALUE && (site->kind == SWITCH || site->width == 1))
            continue;
        if (change->comparison)
            solve(&turns, site, is, slope(site, change->was, is), is.a != change->was.a);
        if (change->has_earlier && (knob.turn != VALUE || !change->comparison) &&
            (is.a == change->earlier.a || is.b == change->earlier.b))
            solve(&turns, site, is, slope(site, change->earlier, is), is.a != change->earlier.a);
    }
}

/* Turns a knob of size or number, solves what depends on it, and returns whether that was new. */
static int explore(Knob knob, uint64_t context, const Fields *others)
{
    Changes changes;
    int is_new;

    job->strikes = 0;
    if (!try_turn(knob, 1, others))
        return 0;
    take_changes(&changes);
    follow_strings();
    is_new = are_new(&changes, mix(TOKEN_KEY, kind_of(knob.turn))) |
             is_worth(mix(mix(CONTEXT_KEY, kind_of(knob.turn)), context));
    solve_changes(knob, &changes, is_new, others);
    return is_new;
}

/* Nothing, more than a small buffer holds, more than a page does, and all that there is room for. */
static void try_extreme_sizes(Knob knob, int64_t least_turn, const Fields *others)
{
    size_t unit = knob.turn == COPIES ? knob.field.size : 1;
    size_t most = (job->variant.room - job->subject.size) / unit,
           turns[] = {40, 300, 1100, 4200, 66000};

    if (knob.turn == COUNTED)
        most = least(most, mask_of(knob.field.size) - (uint64_t)-least_turn);
    try_turn(knob, least_turn, others);
    for (size_t i = 0; i < sizeof turns / sizeof *turns && (!i || turns[i - 1] < most); i++)
        try_turn(knob, (int64_t)least(turns[i], most), others);
}
