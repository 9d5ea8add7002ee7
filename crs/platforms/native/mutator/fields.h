/* The second pass: finds an input's fields, and takes each to its limits.
 *
 * A knob is something about the input that can be turned up or down, such as an integer, a token's
 * length or the copies of a line. Turning it by one shows which comparisons depend on it, and by how
 * much. Each is then solved as if it were linear: to be equal, one off either way, or to overflow.
 * A knob that moves a comparison seldom seen before is also tried at its extremes.
 */

typedef enum { VALUE, LENGTH, COPIES, COUNTED, TAIL } Turn;
typedef struct { Turn turn; Field field; } Knob;

enum { MOST_FIELDS = 64, MOST_SOLVED = 24, LONGEST_STRIDE = 256, ALIKE_BYTES = 8, MARKER = 0xa7 };

/* A subject gets more runs for each comparison that few before it have made. */
enum { LEAST_RUNS = 400, RUNS_PER_SITE = 100, MOST_RUNS = 4000 };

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
        can = resize(text, span, by, knob.turn == LENGTH ? text->bytes[span.at + span.size - 1] : -(int)below(2));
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
typedef struct { Knob knob; const Fields *others; int is_new; unsigned count; int64_t list[4 * MOST_SOLVED]; } Turns;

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
        int is_due = is_worth(key_of(site, SOLVED_KEY, mix(kind_of(turn), site->kind == VARIABLE && goal > 255 ? 0 : goal)));

        if (turn == VALUE && field.form <= BIG && field.size < 4 && (uint64_t)(by < 0 ? -by : by) > mask_of(field.size))
            continue;
        if (!is_due && (!turns->is_new || site->kind == SWITCH))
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
    if (turn != VALUE || site->kind == SWITCH || (step < 0) == a_moves || field.size + (field.form > BIG) < 2 ||
        moving == read_field(&job->subject, field) + 1 || !is_worth(key_of(site, WRAP_KEY, 0)))
        return;
    for (unsigned bits = 16; bits <= 8u * site->width; bits = bits == 16 ? 31 : bits == 31 ? 32 : 2 * bits) {
        uint64_t top = bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX, by = 2 + (top - moving) / size;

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
    is_new = are_new(&changes, mix(TOKEN_KEY, kind_of(knob.turn))) | is_worth(mix(mix(CONTEXT_KEY, kind_of(knob.turn)), context));
    solve_changes(knob, &changes, is_new, others);
    return is_new;
}

/* Nothing, more than a small buffer holds, more than a page does, and all that there is room for. */
static void try_extreme_sizes(Knob knob, int64_t least_turn, const Fields *others)
{
    size_t unit = knob.turn == COPIES ? knob.field.size : 1;
    size_t most = (job->variant.room - job->subject.size) / unit, turns[] = {40, 300, 1100, 4200, 66000};

    if (knob.turn == COUNTED)
        most = least(most, mask_of(knob.field.size) - (uint64_t)-least_turn);
    try_turn(knob, least_turn, others);
    for (size_t i = 0; i < sizeof turns / sizeof *turns && (!i || turns[i - 1] < most); i++)
        try_turn(knob, (int64_t)least(turns[i], most), others);
}

/* Integers */

enum { LIMITS = 14 };

static uint64_t limit_of(Field field, unsigned number)
{
    uint64_t all = mask_of(field.form > BIG ? 4 : field.size), value = read_field(&job->subject, field);
    const uint64_t limits[LIMITS] = {
        0, 1, all, all / 2, all / 2 + 1, value - 1, 2 * value, value / 2, all - 7, all / 4 + 2,
        field.form > BIG ? UINT64_MAX : all / 8 + 2, field.form > BIG ? INT64_MAX : 255, 0x10000, 0xffff,
    };

    return limits[number];
}

static void try_limits(Field field)
{
    int is_binary = field.form <= BIG;
    size_t limits = !is_binary || field.size > 2 ? LIMITS : field.size > 1 ? LIMITS - 2 : 8, first = below(limits);

    /* Strikes may end it early, so it starts anywhere. */
    job->strikes = 0;
    for (size_t i = first; i < first + limits; i++)
        if (limit_of(field, i % limits) != read_field(&job->subject, field))
            try_field(field, limit_of(field, i % limits));
    if (!is_binary)
        return;
    /* As a count of more records than the subject has, and as the last thing in the input. */
    write_field(new_variant(), field, least(mask_of(field.size), 300));
    resize(&job->variant, (Span){0, job->variant.size}, (int64_t)least(job->variant.room - job->variant.size, 2400), -1);
    run_variant();
    for (size_t end = field.at; end <= end_of_field(field); end += field.size) {
        new_variant()->size = end;
        run_variant();
    }
}

static void vary_integer(Field field, const Changes *changes, Fields *fields)
{
    int is_new = are_new(changes, BYTE_KEY);
    unsigned place = fields->count < MOST_FIELDS ? fields->count++ : (unsigned)below(MOST_FIELDS);

    job->strikes = 0;
    fields->list[place].field = field;
    fields->list[place].is_new = is_new;
    solve_changes((Knob){VALUE, field}, changes, is_new, NULL);
    if (is_new)
        try_limits(field);
}

/* Whether a comparison moves 256 times as far for one byte as for the other. */
static int outweighs(const Changes *high, const Changes *low)
{
    for (const Change *a = high->list; a < high->list + least(high->count, 16); a++)
        for (const Change *b = low->list; a->comparison && b < low->list + least(low->count, 16); b++) {
            const Site *site = &trace->sites[a->site];
            uint64_t step = (uint64_t)slope(site, a->was, a->is), less = (uint64_t)slope(site, b->was, b->is);

            if (a->comparison == b->comparison && step && (step == 256 * less || step == -256 * less))
                return 1;
        }
    return 0;
}

/* Tells apart the ways in which a probe can act, by the places that it moves. */
static uint64_t effect_of(const Changes *changes)
{
    uint64_t places = 0;

    if (changes->count > MOST_CHANGES / 4)
        return UINT64_MAX;
    for (unsigned i = 0; i < changes->count; i++)
        places |= (uint64_t)1 << changes->list[i].site % 64;
    return places;
}

/* Adds one to each byte of the span. A byte of all ones loses one, and the changes are mirrored. */
static void probe_bytes(Span span, Changes *changes)
{
    Text *text = new_variant();

    job->strikes = 0;
    for (size_t at = span.at; at < span.at + span.size; at++)
        text->bytes[at] += text->bytes[at] == UINT8_MAX ? -1 : 1;
    run_variant();
    take_changes(changes);
    for (unsigned i = 0; i < changes->count && job->subject.bytes[span.at] == UINT8_MAX; i++) {
        Change *change = &changes->list[i];
        uint64_t mask = mask_of(trace->sites[change->site].width);

        if (!change->comparison)
            continue;
        change->is.b = (2 * change->was.b - change->is.b) & mask;
        change->is.a = (2 * change->was.a - change->is.a) & mask;
    }
}

/* Probes byte by byte, and joins neighbours into integers. It hurries over bytes that all act alike. */
static void sweep_bytes(size_t from, size_t to, long reserve, Fields *fields)
{
    Changes changes[2], lowest;
    Field field = {0};
    uint64_t effect = 0;
    size_t alike = 0, stride = 1;

    for (size_t at = from, turn = 0; at < to && job->left > reserve; turn++) {
        Changes *now = &changes[turn % 2], *before = &changes[1 - turn % 2];

        stride = least(stride, to - at);
        probe_bytes((Span){at, stride}, now);
        if (stride > 1) {
            at += effect_of(now) == effect ? stride : 0;
            stride = effect_of(now) == effect ? least(2 * stride, LONGEST_STRIDE) : (stride + 3) / 4;
            alike = 0;
            continue;
        }
        follow_strings();
        if (field.size && field.size < 8 && field.form == LITTLE && outweighs(now, before)) {
            field.size++;
        } else if (field.size && field.size < 8 && (field.size == 1 || field.form == BIG) && outweighs(before, now)) {
            field = (Field){field.at, field.size + 1, BIG};
            lowest = *now;
        } else {
            if (field.size)
                vary_integer(field, &lowest, fields);
            field = (Field){at, now->count > 0, LITTLE};
            lowest = *now;
            alike = effect_of(now) == effect ? alike + 1 : 0;
        }
        /* No comparison shows a size that is only added to and allocated. */
        if (!now->count && at + 4 <= to && is_worth(mix(mix(BYTE_KEY, at), trace->site_count)))
            try_field((Field){at, 4, LITTLE}, UINT32_MAX);
        effect = effect_of(now);
        at++;
        if (alike >= ALIKE_BYTES && field.size < 2)
            stride = ALIKE_BYTES, field.size = 0;
    }
    if (field.size)
        vary_integer(field, &lowest, fields);
}

static void vary_counted(const Fields *fields)
{
    for (unsigned i = 0; i < fields->count; i++) {
        Knob knob = {COUNTED, fields->list[i].field};
        uint64_t value = read_field(&job->subject, knob.field);

        if (!fields->list[i].is_new || value > job->subject.size)
            continue;
        for (int alone = 0; alone < 2; alone++) {
            explore(knob, 0, alone ? NULL : fields);
            try_extreme_sizes(knob, -(int64_t)value, alone ? NULL : fields);
        }
    }
}

/* Two fields may overflow only together. Behind a checksum, only these edits have any effect. */
static void combine(const Fields *fields)
{
    job->strikes = 0;
    for (unsigned i = 0; i < fields->count; i++)
        for (int n = 0; fields->list[i].is_new && n < 8; n++) {
            Field field = fields->list[i].field;

            new_variant();
            for (size_t left = 2 + below(2); left--;) {
                write_field(&job->variant, field, one_in(3) ? any_number() : limit_of(field, (unsigned)below(LIMITS)));
                field = fields->list[one_in(2) ? below(fields->count) : (i + 1 + below(2)) % fields->count].field;
            }
            run_variant();
        }
    job->strikes = 0;
    for (size_t left = least(job->repairs, 200); left--;) {
        edit(new_variant());
        run_variant();
    }
}

/* Text */

static int shows_marker(void)
{
    for (unsigned i = 0; i < least(trace->changes.count, MOST_CHANGES); i++) {
        const Change *change = &trace->changes.list[i];

        if (trace->sites[change->site].kind != STRING &&
            ((uint8_t)change->is.a == MARKER || (uint8_t)change->is.b == MARKER) &&
            change->comparison && (uint8_t)change->was.a != MARKER && (uint8_t)change->was.b != MARKER)
            return change->site;
    }
    for (unsigned i = 0; i < least(trace->new_strings.count, MOST_NEW_STRINGS); i++) {
        const Strings *strings = &trace->new_strings.list[i];

        if ((strings->a.size && strings->a.bytes[0] == MARKER) || (strings->b.size && strings->b.bytes[0] == MARKER))
            return strings->site ? strings->site : -1;
    }
    return 0;
}

/* Puts an encoded marker in a token's place. If the program then compares the marker itself, it
 * decodes the token, and what the token holds is queued as a subject of its own.
 */
static void try_encodings(Span token)
{
    static const Encoding encodings[] = {BASE64, HEX};
    uint8_t bytes[12];
    Text marker = {memset(bytes, MARKER, sizeof bytes), sizeof bytes, 0};
    int site;

    while (token.at + token.size < job->subject.size &&
           (in_base64(job->subject.bytes[token.at + token.size]) || job->subject.bytes[token.at + token.size] == '='))
        token.size++;
    for (size_t i = 0; i < 2; i++) {
        View view = {(uint32_t)token.at, (uint32_t)(job->subject.size - token.at - token.size), encodings[i]};

        add_encoded(&marker, encodings[i]);
        try_put(token);
        if (!(site = shows_marker()) || !is_worth(key_of(&trace->sites[site < 0 ? 0 : site], ENCODING_KEY, i)))
            continue;
        if (job->variant.size >= view.before + view.after)
            enqueue(job->variant.bytes, job->variant.size, MOST_GAIN, view);
        enqueue(job->subject.bytes, job->subject.size, MOST_GAIN, view);
    }
}

static void vary_copies(Span span, uint64_t context)
{
    Knob knob = {COPIES, {span.at, span.size, 0}};

    if (explore(knob, context, NULL))
        try_extreme_sizes(knob, -1, NULL);
}

/* `gap` is what parts the token from the one before, and `context` stands for both. */
static void vary_token(Span token, Span gap, uint64_t context)
{
    const Text *text = &job->subject;
    Knob length = {LENGTH, {token.at, token.size, 0}};
    Span digits = run_near(text, token.at + token.size - 1, is_digit), line = run_near(text, token.at, in_line);
    Knob number = {VALUE, {digits.at, digits.size, 10}};

    if (digits.size && digits.size < NUMBER_ROOM && digits.at - token.at < token.size && explore(number, context, NULL))
        try_limits(number.field);
    if (!explore(length, context, NULL))
        return;
    try_extreme_sizes(length, -(int64_t)token.size, NULL);
    /* The line and the input each end before it, and the input ends after it. */
    try_put((Span){token.at, line.at + line.size - token.at});
    try_put((Span){token.at, text->size - token.at});
    try_put((Span){token.at + token.size, text->size - token.at - token.size});
    if (gap.size) {
        vary_copies((Span){gap.at, gap.size + token.size}, context);
        try_extreme_sizes((Knob){COPIES, {token.at - 1, 1, 0}}, -1, NULL);
    }
    if (!without_encodings && !job->view.encoding)
        try_encodings(token);
}

static void sweep_tokens(size_t from, size_t to, long reserve, size_t shortest)
{
    const Text *text = &job->subject;
    uint64_t context = 0;

    for (size_t at = 0, end = 0, gap = 0; at < to && job->left > reserve; at = end + 1) {
        for (end = at; end < text->size && in_name(text->bytes[end]);)
            end++;
        if (end - at < shortest)
            continue;
        gap = at - least(at - gap, 4);
        context = mix(context, hash_bytes(text->bytes + gap, at - gap));
        if (end > from)
            vary_token((Span){at, end - at}, (Span){gap, at - gap}, context);
        context = hash_bytes(text->bytes + at, least(end - at, 16));
        if (end > from && (!at || text->bytes[at - 1] == '\n')) {
            const uint8_t *stop = memchr(text->bytes + at, '\n', text->size - at);

            if (stop)
                vary_copies((Span){at, (size_t)(stop + 1 - text->bytes) - at}, context);
        }
        gap = end;
    }
}

/* Several requests in one input: this one twice, and before and after others. */
static void join_inputs(void)
{
    for (size_t n = 0; n < 5 && !job->view.encoding; n++) {
        const Entry *other = &queue->entries[below(queue->count)];

        add(n ? queue->bytes + other->at : job->subject.bytes, n ? other->size : job->subject.size);
        try_put((Span){n % 2 ? 0 : job->subject.size, 0});
    }
}

/* Each sweep starts where the input is new, and leaves part of the runs to those after it. */
static void vary_fields(void)
{
    size_t size = job->subject.size, focus = job->focus, new_sites = 0;
    int binary = is_binary(&job->subject);
    long share;
    Fields fields;

    for (const Site *site = trace->sites + 1; site < trace->sites + trace->site_count; site++)
        new_sites += count(key_of(site, SWEPT_KEY, job->room)) < 2;
    job->left = (long)least((LEAST_RUNS + RUNS_PER_SITE * new_sites) << job->is_suspect, MOST_RUNS);
    share = job->left / 8;
    fields.count = 0;
    explore((Knob){TAIL, {0, size, 0}}, trace->site_count, NULL);
    join_inputs();
    sweep_tokens(focus, size, binary ? 7 * share : 4 * share, binary ? 4 : 1);
    sweep_tokens(0, focus, binary ? 7 * share : 4 * share, binary ? 4 : 1);
    sweep_bytes(focus, size, 3 * share, &fields);
    sweep_bytes(0, focus, 2 * share, &fields);
    vary_counted(&fields);
    combine(&fields);
}
