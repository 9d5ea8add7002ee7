/* Running variants of one input, the subject, with their checksums kept right. */

enum { VARIANT_BYTES = 1 << 17, SLOW_RUNS = 50, MOST_REPAIRS = 3, MOST_STRIKES = 3 };

/* Shared with the checkpoints. */
static struct {
    Context solver, fuzzer;
    Tracing tracing;
    Text whole, subject, variant, step;
    View view;
    size_t room, focus;
    /* `left` is what the pass may still spend, in runs of the usual length. */
    long left;
    /* `credit` is the time that the solver is owed at `moment`. */
    double credit, moment, spent[2];
    /* It was idle when the queue had `seen` entries. `busy` is held while its stack is in use. */
    unsigned pass, has_turn, is_running, is_idle, seen, busy;
    /* `strikes` counts the variants of one field that crashed or were very slow. */
    unsigned is_suspect, strikes, repairs;
    uint8_t bytes[4][VARIANT_BYTES], stack[STACK_BYTES];
} *job;

static int without_checksums, without_encodings;

static uint64_t key_of(const Site *site, unsigned what, uint64_t value)
{
    return key_at(site->pc, what, value);
}

/* Work is done the first few times that it comes up, and then ever more rarely. */
static int is_due(unsigned times) { return below(times + 1) < (job->is_suspect ? 6u : 2u); }
static int is_worth(uint64_t key) { return is_due(count(key)); }

static void copy_text(Text *to, const Text *from)
{
    to->size = least(from->size, to->room);
    memcpy(to->bytes, from->bytes, to->size);
}

static Text *new_variant(void)
{
    copy_text(&job->variant, &job->subject);
    return &job->variant;
}

/* Hands the variant to libFuzzer, and returns once it has run or crashed. */
static void run_once(Tracing how)
{
    begin_trace(how);
    if (job->left <= 0 || job->strikes >= MOST_STRIKES)
        return;
    job->tracing = how;
    switch_context(&job->solver, &job->fuzzer);
}

/* Writes the value that the program computed over the one that it read. Returns whether it could. */
static int repair(Text *text, Change broken)
{
    const Site *site = &trace->sites[broken.site];
    const Strings *strings = &trace->broken_strings;
    int a_is_stored = broken.is.a == broken.was.a;
    const Word *stored = a_is_stored ? &strings->a : &strings->b;
    Matches matches = site->kind == STRING ? find_word(text, 0, stored)
                                           : find_number(text, 0, broken.was.a, site->width);
    Field field;

    if (!matches.count || matches.count > MOST_MATCHES)
        return 0;
    field = matches.list[below(matches.count)];
    if (site->kind != STRING)
        write_field(text, field, a_is_stored ? broken.is.b : broken.is.a);
    else if (field.size == strings->a.size && field.size == strings->b.size)
        memcpy(text->bytes + field.at, (a_is_stored ? &strings->b : &strings->a)->bytes, field.size);
    else
        return 0;
    return 1;
}

/* Runs the variant. If it fails an equality that the subject passed, such as that of a checksum or
 * a total length, it is repaired and run again. A place where that does not work is soon left alone.
 */
static void run_variant(void)
{
    run_once(COMPARING);
    for (int n = 0; n < MOST_REPAIRS && trace->broken.site && !without_checksums; n++) {
        Change broken = trace->broken;
        Site *site = &trace->sites[broken.site];
        uint16_t *failures = &counts->of[key_of(site, CHECKSUM_KEY, 0) % COUNTS];

        if (*failures > 8 && !one_in(*failures))
            site->no_checksum = 1;
        if (site->no_checksum || !repair(&job->variant, broken))
            return;
        run_once(COMPARING);
        if (trace->broken.site && trace->broken.comparison == broken.comparison) {
            count(key_of(site, CHECKSUM_KEY, 0));
            return;
        }
        *failures = 0;
        job->repairs++;
    }
}

static void try_field(Field field, uint64_t value)
{
    write_field(new_variant(), field, value);
    run_variant();
}

/* A size that has grown may be checked against the input's before it gets to where it is wanted. */
static void try_field_with_padding(Field field, uint64_t value)
{
    uint64_t more = value - read_field(&job->subject, field);

    if (value < more || more > job->variant.room - job->subject.size || field.form > BIG)
        return;
    write_field(new_variant(), field, value);
    add_run(0, more);
    put(&job->variant, (Span){job->variant.size, 0});
    run_variant();
}

/* Tries the subject with the scratch in place of a span. */
static void try_put(Span span)
{
    put(new_variant(), span);
    run_variant();
}

/* Returns whether the subject could be traced. Its second run shows what differs by itself. */
static int trace_subject(void)
{
    new_variant();
    trace->watched.site = 0;
    job->strikes = 0;
    run_once(RECORDING);
    run_once(CALIBRATING);
    return trace->count > 1 && job->strikes < 2;
}
