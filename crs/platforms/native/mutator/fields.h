/* The second pass: finds an input's fields, and takes each to its limits. */

/* A subject gets more runs for each comparison that few before it have made. */
enum { LEAST_RUNS = 400, RUNS_PER_SITE = 100, MOST_RUNS = 4000 };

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
