/* Finding the integers of a binary input, and taking them to their limits. */

enum { LIMITS = 14, LONGEST_STRIDE = 256, ALIKE_BYTES = 8 };

static uint64_t limit_of(Field field, unsigned number)
{
    uint64_t all = mask_of(field.form > BIG ? 4 : field.size), value = read_field(&job->subject, field);
    const uint64_t limits[LIMITS] = {
        0,
        1,
        all,
        all / 2,
        all / 2 + 1,
        value - 1,
        2 * value,
        value / 2,
        all - 7,
        all / 4 + 2,
        field.form > BIG ? UINT64_MAX : all / 8 + 2,
        field.form > BIG ? INT64_MAX : 255,
        0x10000,
        0xffff,
    };

    return limits[number];
}

static void try_limits(Field field)
{
    int is_binary = field.form <= BIG;
    size_t limits = !is_binary || field.size > 2 ? LIMITS
                    : field.size > 1             ? LIMITS - 2
                                                 : 8,
           first = below(limits);

    /* Strikes may end it early, so it starts anywhere. */
    job->strikes = 0;
    for (size_t i = first; i < first + limits; i++)
        if (limit_of(field, i % limits) != read_field(&job->subject, field))
            try_field(field, limit_of(field, i % limits));
    if (!is_binary)
        return;
    /* As a count of more records than the subject has, and as the last thing in the input. */
    write_field(new_variant(), field, least(mask_of(field.size), 300));
    resize(&job->variant, (Span){0, job->variant.size},
           (int64_t)least(job->variant.room - job->variant.size, 2400), -1);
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
            uint64_t step = (uint64_t)slope(site, a->was, a->is),
                     less = (uint64_t)slope(site, b->was, b->is);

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
        } else if (field.size && field.size < 8 && (field.size == 1 || field.form == BIG) &&
                   outweighs(before, now)) {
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
                write_field(&job->variant, field,
                            one_in(3) ? any_number() : limit_of(field, (unsigned)below(LIMITS)));
                field =
                    fields
                        ->list[one_in(2) ? below(fields->count) : (i + 1 + below(2)) % fields->count]
                        .field;
            }
            run_variant();
        }
    job->strikes = 0;
    for (size_t left = least(job->repairs, 200); left--;) {
        edit(new_variant());
        run_variant();
    }
}
