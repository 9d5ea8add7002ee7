/* Taking the tokens and lines of a text to their limits, and finding those that are encoded. */

enum { MARKER = 0xa7 };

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

        if ((strings->a.size && strings->a.bytes[0] == MARKER) ||
            (strings->b.size && strings->b.bytes[0] == MARKER))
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
           (in_base64(job->subject.bytes[token.at + token.size]) ||
            job->subject.bytes[token.at + token.size] == '='))
        token.size++;
    for (size_t i = 0; i < 2; i++) {
        View view = {(uint32_t)token.at, (uint32_t)(job->subject.size - token.at - token.size),
                     encodings[i]};

        add_encoded(&marker, encodings[i]);
        try_put(token);
        if (!(site = shows_marker()) ||
            !is_worth(key_of(&trace->sites[site < 0 ? 0 : site], ENCODING_KEY, i)))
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
    Span digits = run_near(text, token.at + token.size - 1, is_digit),
         line = run_near(text, token.at, in_line);
    Knob number = {VALUE, {digits.at, digits.size, 10}};

    if (digits.size && digits.size < NUMBER_ROOM && digits.at - token.at < token.size &&
        explore(number, context, NULL))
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
