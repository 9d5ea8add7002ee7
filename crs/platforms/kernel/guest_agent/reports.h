/* Reading the kernel's log after each input. */

enum { REPORT = 1 << 14, MOST_HARM = 64, REPORTS_PER_TITLE = 2, MOST_FAULTS = 128 };

/* `hash` is of its first frames, and is 0 if the kernel reported nothing. */
typedef struct { unsigned hash; size_t size; char text[REPORT]; } Report;

static int one_shot, listing;

static int opens_report(const char *line)
{
    static const char *const openings[] = {
        "BUG: ", "UBSAN: ", "kernel BUG at ", "general protection fault", "divide error: ", "Oops: ",
    };

    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++)
        if (!strncmp(line, openings[i], strlen(openings[i])))
            return 1;
    return 0;
}

/* Keeps the first report. A write may have damaged the kernel, and an oops surely has. */
static void read_report(Report *report)
{
    char raw[2048];
    int reports = 0, frames = 0, faults = 0;
    ssize_t size;

    report->hash = 0;
    report->size = 0;
    while ((size = read(log_in, raw, sizeof raw - 1)) > 0 || (size < 0 && errno == EPIPE)) {
        char *line = size > 0 ? memchr(raw, ';', (size_t)size) : NULL;

        if (!line || atoi(raw) > 7) /* Not the kernel's own. */
            continue;
        raw[size] = 0;
        line++;
        line[strcspn(line, "\n")] = 0;
        if (opens_report(line) && strncmp(line, "Oops: 0", 7) && !reports++)
            report->hash = 1;
        if (!reports)
            continue;
        if (listing && (opens_report(line) || strstr(line, "belongs to the object at")) && faults++ < MOST_FAULTS)
            say("fault %d %s", state->number, line);
        if (strstr(line, " [#") || one_shot)
            state->harm = MOST_HARM;
        else if (!strncmp(line, "Write of size", 13) || strstr(line, " write in "))
            state->harm++;
        if (reports > 1 || report->size + strlen(line) >= REPORT)
            continue;
        report->size = (size_t)(stpcpy(report->text + report->size, line) + 1 - report->text);
        /* Enough frames to get past the sanitizer's own, and past a memcpy that many bugs share. */
        if (strstr(line, "+0x") && !strstr(line, " ? ") && frames++ < 9)
            for (const char *c = line; *c; c++)
                report->hash = (report->hash * 33 + (unsigned)*c) | 1u << 31;
    }
}

static Title *title_of(const Report *report)
{
    unsigned at = 0;

    while (at < state->title_count && state->titles[at].hash != report->hash)
        at++;
    if (at == state->title_count)
        state->titles[at = (unsigned)least(state->title_count++, MOST_TITLES - 1)] = (Title){report->hash, 0, 0};
    state->title_count = (unsigned)least(state->title_count, MOST_TITLES);
    return &state->titles[at];
}

/* The text goes out once for each title. So does each given input, but few of the mutated ones. */
static void tell_crash(const Report *report, const Text *text)
{
    Title *title = title_of(report);

    state->crashes++;
    if (!title->count++)
        for (size_t at = 0; at < report->size; at += strlen(report->text + at) + 1)
            say("log %s", report->text + at);
    if (state->number >= 0 || title->count <= REPORTS_PER_TITLE || text->size * 2 < title->size) {
        title->size = (unsigned)text->size;
        if (state->number < 0)
            say_data(text);
        say("crash %d %u", state->number, report->hash);
    }
}
