/* The first pass: where an operand of a comparison stands in the input, puts the other one there.
 *
 * libFuzzer does this at random, and only for strings and for integers of 4 or 8 bytes.
 */

enum { TRIES_PER_SITE = 24, SEARCHES_PER_SITE = 64, MOST_PLACES = 12, SEARCHED_BYTES = 4 << 20 };

/* The edits draw on the words that the program has compared with an input. */
static void learn(const Word *word)
{
    unsigned number = counts->learned_count;
    uint64_t hash = hash_bytes(word->bytes, word->size);

    if (word->size < 2 || word->size > 32 || number >= MOST_LEARNED)
        return;
    for (unsigned i = 0; i < number; i++)
        if (counts->learned[i].size == word->size &&
            hash_bytes(counts->learned[i].bytes, word->size) == hash)
            return;
    counts->learned[number] = *word;
    counts->learned_count = number + 1;
}

/* Tries a word at a place: over what is there, in place of the match, and in place of the name. */
static void try_word(const Text *text, Span match, const Word *word)
{
    size_t sizes[] = {least(word->size, text->size - match.at), match.size, 0};

    while (match.at + sizes[2] < text->size && in_name(text->bytes[match.at + sizes[2]]))
        sizes[2]++;
    for (size_t i = 0; i < 3; i++)
        if (!i || (sizes[i] != sizes[0] && (i == 1 || (sizes[2] && sizes[2] != sizes[1])))) {
            copy_text(&job->variant, text);
            add(word->bytes, word->size);
            put(&job->variant, (Span){match.at, sizes[i]});
            run_variant();
        }
}

static void replace_strings(const Text *text, const Strings *strings, unsigned what)
{
    for (int side = 0; side < 2; side++) {
        const Word *seen = side ? &strings->b : &strings->a, *wanted = side ? &strings->a : &strings->b;
        uint64_t key =
            key_of(&trace->sites[strings->site], what, hash_bytes(wanted->bytes, wanted->size));
        Matches matches = find_word(text, job->focus, seen);

        if (!matches.count || !wanted->size)
            continue;
        if (matches.list[0].size == seen->size && seen->size > 1 && !find_word(text, 0, wanted).count)
            learn(wanted);
        if (is_worth(key))
            for (size_t i = 0; i < least(matches.count, seen->size > 2 ? 3 : 2); i++)
                try_word(text, span_of(matches.list[i]), wanted);
    }
}

/* Solves the comparisons of strings that the last variant made and the subject did not. */
static void follow_strings(void)
{
    NewStrings strings;

    strings.count = least(trace->new_strings.count, MOST_NEW_STRINGS);
    if (!strings.count)
        return;
    memcpy(strings.list, trace->new_strings.list, strings.count * sizeof *strings.list);
    copy_text(&job->step, &job->variant);
    for (unsigned i = 0; i < strings.count; i++)
        replace_strings(&job->step, &strings.list[i], FOLLOWED_KEY);
}

/* A loop that matches a keyword by the character shows no new edge until the end of the word. So
 * for as long as the next byte satisfies the next hit, that is solved too.
 */
static void spell(const Comparison *comparison, size_t at, int side, uint8_t first)
{
    Text *text = new_variant();
    Word word = {0};
    size_t start = at;

    trace->watched.site = comparison->site;
    for (uint64_t wanted = first; word.size < sizeof word.bytes && wanted && wanted <= UINT8_MAX;) {
        const Operands *is = trace->watched.is;
        size_t next = at + word.size + 1;

        if (next >= text->size && next < text->room)
            text->bytes[text->size++] = ' ';
        if (next > text->size)
            break;
        text->bytes[next - 1] = (uint8_t)wanted;
        trace->watched.hit = comparison->hit + word.size;
        run_variant();
        if (!trace->watched.seen || is[0].a != is[0].b)
            break;
        word.bytes[word.size++] = (uint8_t)wanted;
        wanted = trace->watched.seen < 2 ? 0 : side ? is[1].a : is[1].b;
    }
    trace->watched.site = 0;
    if (word.size < 2)
        return;
    try_word(&job->subject, (Span){at, 0}, &word);
    while (start && in_name(job->subject.bytes[start - 1]))
        start--;
    if (start == at)
        learn(&word);
}

static void replace_operand(const Comparison *comparison, int side, const uint64_t *wanted,
                            size_t choices)
{
    Site *site = &trace->sites[comparison->site];
    uint64_t seen = side ? comparison->is.b : comparison->is.a;
    Matches matches = find_number(&job->subject, job->focus, seen, site->width);

    for (; choices-- && matches.count && matches.count <= MOST_PLACES; wanted++) {
        Field field = matches.list[0];
        int is_byte = field.form <= BIG && field.size == 1;

        if (field.form <= BIG && *wanted > mask_of(field.size) &&
            signed_at(*wanted, field.size) != signed_at(*wanted, site->width))
            continue;
        if (*wanted == seen || !is_worth(key_of(site, OPERAND_KEY, *wanted)))
            continue;
        site->tried += site->kind != SWITCH;
        for (size_t i = 0; i < least(matches.count, is_byte ? 2 : MOST_MATCHES); i++) {
            field = matches.list[i];
            if (is_byte && site->kind == VARIABLE && *wanted - 1 < UINT8_MAX) {
                spell(comparison, field.at, side, (uint8_t)*wanted);
                continue;
            }
            try_field(field, *wanted);
            /* It may be a limit, and not a magic number. */
            if (!is_byte && site->kind != SWITCH && !i) {
                try_field(field, *wanted + 1);
                try_field(field, *wanted - 1);
                try_field_with_padding(field, *wanted);
            }
        }
    }
}

/* The last comparisons come first, since what stops an input is near the end of its run. */
static void replace_operands(void)
{
    size_t searches = SEARCHED_BYTES / (job->subject.size + 1024);

    /* A site that many inputs have shown gets fewer tries. */
    for (Site *site = trace->sites + 1; site < trace->sites + trace->site_count; site++)
        if (!is_due(count(key_of(site, SITE_KEY, 0)) / 4))
            site->tried = TRIES_PER_SITE - (site->kind != VARIABLE);
    for (unsigned number = trace->count; --number && job->left > 0 && searches;) {
        Comparison comparison = trace->log[number];
        Site *site = &trace->sites[comparison.site];

        if (comparison.noisy || (comparison.is.a == comparison.is.b && !site->cases) ||
            (site->kind != STRING &&
             (site->tried >= TRIES_PER_SITE || site->searches >= SEARCHES_PER_SITE)))
            continue;
        job->strikes = 0;
        site->searches++;
        searches--;
        if (site->kind == STRING) {
            replace_strings(&job->subject, &trace->strings[comparison.strings % MOST_STRINGS],
                            STRING_KEY);
        } else if (site->cases) {
            replace_operand(&comparison, 0, site->cases + 2, site->cases[0]);
            site->tried += TRIES_PER_SITE / 4;
        } else {
            replace_operand(&comparison, 0, &comparison.is.b, 1);
            if (site->kind == VARIABLE)
                replace_operand(&comparison, 1, &comparison.is.a, 1);
        }
    }
}
