/* The solver: takes the queue's inputs through the two passes, in a share of the fuzzer's time. */

enum { OPERANDS_PASS = 1, FIELDS_PASS = 2, OPERANDS_RUNS = 600, FOCUS_MARGIN = 8 };

/* Its share while inputs wait, and while it only goes over old ones. */
static const double BUSY_SHARE = 0.4, IDLE_SHARE = 0.08, TURN_SECONDS = 0.01, SLOW_SECONDS = 0.05;

static unsigned passes = OPERANDS_PASS | FIELDS_PASS;

/* The input that libFuzzer offers for mutation. */
static Text offered;

static void take_subject(const uint8_t *bytes, size_t size, size_t focus, View view)
{
    size_t around = view.before + view.after, room = least(job->room, VARIANT_BYTES);
    Text *texts[] = {&job->whole, &job->subject, &job->variant, &job->step};

    for (size_t i = 0; i < 4; i++)
        *texts[i] =
            (Text){job->bytes[i], 0, i && view.encoding ? (room - around) * view.encoding / 8 : room};
    job->view = view;
    job->repairs = 0;
    copy_text(&job->whole, &(Text){(uint8_t *)bytes, size, 0});
    if (view.encoding)
        decode(&job->subject, bytes + view.before, size - around, view.encoding);
    else
        copy_text(&job->subject, &job->whole);
    focus = view.encoding ? 0 : least(focus, job->subject.size);
    job->focus = focus - least(focus, FOCUS_MARGIN);
}

/* Returns the pass that is to take the new subject. The two get about the same time. */
static unsigned next_subject(void)
{
    unsigned pass = job->spent[0] <= job->spent[1] ? OPERANDS_PASS : FIELDS_PASS;
    Entry *entry;

    for (int tries = 0; tries < 2; tries++, pass ^= OPERANDS_PASS | FIELDS_PASS)
        while (pass & passes && (entry = best_entry(pass, job->room))) {
            const uint8_t *bytes = queue->bytes + entry->at;
            uint64_t place = mix(mix(all_edges, entry->view.before), entry->view.encoding);

            entry->passes |= pass;
            if (count(mix(mix(mix(INPUT_KEY, pass == FIELDS_PASS ? job->room : 0), place),
                          hash_bytes(bytes, entry->size))))
                continue;
            take_subject(bytes, entry->size, entry->focus, entry->view);
            job->is_suspect = entry->gain >= SUSPECT_GAIN;
            job->is_idle = 0;
            return pass;
        }
    /* Behind a checksum, the other mutations are mostly wasted. */
    job->is_idle = !job->repairs;
    entry = &queue->entries[below(queue->count)];
    if (one_in(2) && entry->size && entry->size <= job->room)
        take_subject(queue->bytes + entry->at, entry->size, below(entry->size), entry->view);
    else
        take_subject(offered.bytes, offered.size, below(offered.size), (View){0});
    job->is_suspect = 0;
    job->seen = queue->count;
    return pass & passes ? pass : passes;
}

static void solve_forever(void)
{
    for (;;) {
        job->pass = next_subject();
        job->left = OPERANDS_RUNS;
        if (trace_subject() && job->subject.size)
            (job->pass == OPERANDS_PASS ? replace_operands : vary_fields)();
    }
}

static void begin_solver(void)
{
    open_counts();
    trace = shared_memory(sizeof *trace);
    queue = shared_memory(sizeof *queue);
    job = shared_memory(sizeof *job);
    unreached = memset(shared_memory(all_edges + 1), 0xff, all_edges);
    job->solver = new_context(job->stack, solve_forever);
}

/* Queues the input that has just run if it reached a new edge. */
static void offer_to_solver(const uint8_t *data, size_t size)
{
    unsigned gain = take_new_edges();
    View view = job->is_running && job->view.before + job->view.after <= size ? job->view : (View){0};

    if (gain)
        enqueue(data, size, least(gain, MOST_GAIN) + (ran_new_suspect() ? SUSPECT_GAIN : 0), view);
}

/* Books the time since it was last called, to the solver if the run in between was its own. */
static void charge_solver(double moment, double usual)
{
    double share = job->is_idle && job->seen == queue->count ? IDLE_SHARE : BUSY_SHARE;
    double took = job->moment && moment > job->moment ? moment - job->moment : 0;

    job->moment = moment;
    job->credit += took * (job->is_running ? share - 1 : share);
    if (job->is_running) {
        job->spent[job->pass == FIELDS_PASS] += took;
        job->left -= 1 + (long)least((size_t)(took / usual / 16), SLOW_RUNS);
        job->strikes += took > SLOW_SECONDS + 100 * usual;
    }
    job->is_running = 0;
    /* Turns are long, since libFuzzer goes on to mutate what the mutator last gave it. */
    if (job->credit > TURN_SECONDS)
        job->has_turn = 1;
    else if (job->credit < 0)
        job->has_turn = 0;
}

/* In a checkpoint that has taken over. The process may have died anywhere, even in the solver. */
static void resume_solver(void)
{
    if (job->busy)
        job->solver = new_context(job->stack, solve_forever);
    else if (job->is_running)
        job->strikes++;
    job->busy = 0;
    job->tracing = UNTRACED;
    note_lost_entries();
}

/* Puts the solver's next variant in the text, if it is the solver's turn. */
static int next_variant(Text *text)
{
    static unsigned learned;
    const Text *whole = &job->whole;
    View view;

    while (learned < counts->learned_count && word_count < MOST_WORDS)
        words[word_count++] = counts->learned[learned++];
    /* A child that the harness has forked may come here too. */
    if (!job->has_turn || !text->size || __atomic_exchange_n(&job->busy, 1, __ATOMIC_ACQUIRE))
        return 0;
    offered = *text;
    job->room = text->room;
    switch_context(&job->fuzzer, &job->solver);
    view = job->view;
    if (view.encoding) {
        add(whole->bytes, view.before);
        add_encoded(&job->variant, view.encoding);
        add(whole->bytes + whole->size - view.after, view.after);
        put(text, (Span){0, text->size});
    } else {
        copy_text(text, &job->variant);
    }
    job->is_running = 1;
    __atomic_store_n(&job->busy, 0, __ATOMIC_RELEASE);
    return 1;
}
