/* Mutation by line, field and token. It knows no format, only what most formats have in common. */

enum { SCRATCH = 1 << 17 };

typedef struct { uint8_t *bytes; size_t size, room; } Text;
typedef struct { size_t at, size; } Span;

/* What an edit may draw on: the target commit, and another input. */
static const Group *target;
static Text donor;

static uint8_t scrap_bytes[SCRATCH];
static Text scratch = {scrap_bytes, 0, SCRATCH};

static void add(const void *bytes, size_t size)
{
    size = least(size, scratch.room - scratch.size);
    memcpy(scratch.bytes + scratch.size, bytes, size);
    scratch.size += size;
}

static void add_string(const char *string) { add(string, strlen(string)); }
static void add_span(const Text *text, Span span) { add(text->bytes + span.at, span.size); }

static void add_run(uint8_t byte, size_t size)
{
    size = least(size, scratch.room - scratch.size);
    memset(scratch.bytes + scratch.size, byte, size);
    scratch.size += size;
}

/* Every edit ends here: the scratch takes the place of a span. */
static void put(Text *text, Span span)
{
    size_t rest = text->size - span.at - span.size;
    size_t size = least(scratch.size, text->room - span.at - rest);

    memmove(text->bytes + span.at + size, text->bytes + span.at + span.size, rest);
    memcpy(text->bytes + span.at, scratch.bytes, size);
    text->size = span.at + size + rest;
    scratch.size = 0;
}

static Span start_of(Span span) { return (Span){span.at, 0}; }
static Span end_of(Span span) { return (Span){span.at + span.size, 0}; }

/* Choosing a place */

static int is_digit(uint8_t c) { return c >= '0' && c <= '9'; }
static int is_letter(uint8_t c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
static int in_name(uint8_t c) { return is_digit(c) || is_letter(c) || c == '_' || c == '-'; }
static int in_value(uint8_t c) { return c > ' ' && c != ',' && c != ';' && c != '"' && c != '\''; }
static int in_line(uint8_t c) { return c != '\n' && c != '\r'; }

static Span run_near(const Text *text, size_t at, int (*belongs)(uint8_t))
{
    size_t end, tried = 0;

    while (tried++ < text->size && !belongs(text->bytes[at]))
        at = at + 1 < text->size ? at + 1 : 0;
    if (tried > text->size)
        return (Span){at, 0};
    for (end = at; end < text->size && belongs(text->bytes[end]);)
        end++;
    while (at && belongs(text->bytes[at - 1]))
        at--;
    return (Span){at, end - at};
}

static Span any_run(const Text *text, int (*belongs)(uint8_t))
{
    return run_near(text, below(text->size), belongs);
}

static Span any_token(const Text *text) { return any_run(text, one_in(3) ? in_value : in_name); }

/* With its ending. */
static Span any_line(const Text *text)
{
    size_t at = below(text->size), end = at;

    while (end < text->size && text->bytes[end++] != '\n') {}
    while (at && text->bytes[at - 1] != '\n')
        at--;
    return (Span){at, end - at};
}

/* From some byte to where it comes again: a field with its separator, or a record with its tag. */
static Span any_field(const Text *text)
{
    size_t at = below(text->size), end;

    if (one_in(2))
        while (at + 1 < text->size && in_name(text->bytes[at]))
            at++;
    for (end = at + 1; end < text->size && text->bytes[end] != text->bytes[at];)
        end++;
    if (end >= text->size)
        end = at + 1 + below(least(text->size - at, 24));
    return (Span){at, least(end, text->size) - at};
}

static int is_binary(const Text *text)
{
    size_t odd = 0, size = least(text->size, 48);

    for (size_t i = 0; i < size; i++)
        odd += text->bytes[i] > 126 || text->bytes[i] < '\t';
    return odd * 6 > size;
}

static Span any_piece(const Text *text)
{
    Span piece = is_binary(text) || one_in(3) ? any_field(text) : any_line(text);

    if (one_in(5))
        piece.size += below(least(text->size - piece.at - piece.size, 64) + 1);
    return piece;
}

static const char *line_ending(const Text *text)
{
    const uint8_t *found = memchr(text->bytes, '\n', text->size);
    return found && found > text->bytes && found[-1] == '\r' ? "\r\n" : "\n";
}

/* Choosing a value */

static const Word *any_word(void)
{
    static const Word none = {1, "a"};
    Slice from = target->words.count && !one_in(4) ? target->words : (Slice){0, word_count};
    return from.count ? &words[from.first + below(from.count)] : &none;
}

static uint64_t any_number(void)
{
    static const int bits[] = {4, 5, 6, 7, 8, 8, 10, 12, 15, 16, 16, 24, 30, 31, 31, 31, 32, 32, 63};

    if (target->numbers.count && one_in(3))
        return numbers[target->numbers.first + below(target->numbers.count)] + below(3) - 1;
    if (one_in(2))
        return one_in(4) ? below(300) : below(12) - one_in(8);
    return ((uint64_t)1 << ANY(bits)) + below(3) - 1;
}

/* Each doubling is rarer, since long inputs are slow. */
static size_t any_length(void)
{
    size_t top = 16;

    if (target->numbers.count && one_in(3))
        return least(any_number(), 5000);
    while (top < 65536 && !one_in(top < 512 ? 3 : 2))
        top *= 2;
    return one_in(3) ? top + below(3) - 1 : 1 + below(top);
}

static void add_word(void)
{
    const Word *word = any_word();
    add(word->bytes, word->size);
}

/* A decimal number has a sign. */
static void add_number(uint64_t value, unsigned base)
{
    char digits[NUMBER_ROOM];
    int negative = base == 10 && (int64_t)value < 0;

    add("-", (size_t)negative);
    add(digits, format_number(digits, negative ? -value : value, base));
}

static void add_value(const Text *text)
{
    switch (below(16)) {
    case 0: case 1: case 2: add_word(); break;
    case 3: case 4: case 5: case 6: add_number(any_number(), 10); break;
    case 7: add_run((uint8_t)ANY("aaaA19%/.\xff"), any_length()); break;
    case 8: add_span(&donor, any_token(&donor)); break;
    case 9: break;
    /* So few that two lines often speak of the same thing. */
    case 10: case 11: case 12: add_run((uint8_t)"aaab01"[below(6)], 1); break;
    default: add_span(text, any_token(text));
    }
}

static void add_values(const Text *text, const char *between, int quoted)
{
    for (size_t left = one_in(24) ? least(any_length(), 300) : 1 + below(4); left--;) {
        const char *quote = quoted && one_in(2) ? (one_in(4) ? "\"" : "'") : "";
        add_string(quote);
        add_value(text);
        add_string(quote);
        add_string(left ? between : "");
    }
}

static const char *const separators[] = {" ", " ", " ", ",", ", ", ";", "; ", "=", ":", "&", "/", "-", ""};

/* The edits */

static void replace_with_word(Text *text)
{
    add_word();
    put(text, any_token(text));
}

static void replace_value(Text *text)
{
    add_value(text);
    put(text, one_in(4) ? run_near(text, end_of(any_token(text)).at % text->size, in_value)
                        : any_token(text));
}

static void add_field(Text *text)
{
    add_string(ANY(separators));
    if (!one_in(3)) {
        add_word();
        if (one_in(2)) {
            add_string(one_in(2) ? "" : one_in(2) ? "=" : ANY(separators));
            add_value(text);
        }
    } else {
        add_value(text);
    }
    put(text, end_of(one_in(2) ? any_run(text, in_line) : any_token(text)));
}

/* A command, a header or a setting. */
static void add_line(Text *text)
{
    static const char *const joints[] = {" ", " ", " ", ": ", ": ", "=", ""};
    Span line = any_line(text);

    add_word();
    if (!one_in(6)) {
        add_string(ANY(joints));
        add_values(text, ANY(separators), one_in(8));
    }
    add_string(line_ending(text));
    put(text, one_in(3) ? start_of(line) : end_of(line));
}

static void add_call(Text *text)
{
    add_word();
    add_string("(");
    add_values(text, ",", 1);
    add_string(")");
    put(text, any_token(text));
}

/* A copy of a line that works, under another keyword. */
static void rename_line(Text *text)
{
    Span line = any_line(text), name = run_near(text, line.at, in_name);
    size_t skip = name.at >= line.at ? least(end_of(name).at - line.at, line.size) : 0;

    add_word();
    add_span(text, (Span){line.at + skip, line.size - skip});
    put(text, one_in(3) ? line : one_in(3) ? (Span){text->size, 0} : end_of(line));
}

/* A copy of a line, with one token changed: the next step of the same task. */
static void vary_line(Text *text)
{
    Span line = any_line(text);
    Text own = {text->bytes + line.at, line.size, 0};
    Span token = any_run(&own, in_name);

    add(own.bytes, token.at);
    if (one_in(3))
        add_value(text);
    else
        add_word();
    if (one_in(4))
        add_string(line_ending(text));
    else
        add(own.bytes + end_of(token).at, own.size - end_of(token).at);
    put(text, one_in(2) ? end_of(line) : end_of(any_line(text)));
}

static void change_number(Text *text)
{
    add_number(any_number(), one_in(10) ? 16 : 10);
    put(text, any_run(text, is_digit));
}

static void lengthen(Text *text)
{
    Span token = any_token(text);
    size_t at = token.at + below(token.size);

    add_run(text->bytes[at], any_length());
    put(text, (Span){at, 0});
}

static void repeat(Text *text)
{
    Span piece = one_in(8) ? (Span){0, text->size} : one_in(6) ? any_token(text) : any_piece(text);
    size_t times = one_in(6) ? any_length() : 1, most = one_in(8) ? text->room : 2048;

    do
        add_span(text, piece);
    while (times-- > 1 && scratch.size < least(most, SCRATCH));
    put(text, times == 0 && one_in(3) ? end_of(any_piece(text)) : end_of(piece));
}

static void drop(Text *text) { put(text, one_in(2) ? any_piece(text) : any_token(text)); }

/* Short inputs run faster, and each edit of one is likelier to matter. */
static void crop(Text *text)
{
    Span piece = any_piece(text), other = any_piece(text);

    if (one_in(2))
        put(text, (Span){end_of(piece).at, text->size - end_of(piece).at});
    else if (one_in(2) || other.at >= piece.at)
        put(text, (Span){0, is_binary(text) ? 0 : piece.at});
    else
        put(text, (Span){other.at, piece.at - other.at});
}

static void move(Text *text)
{
    Span piece = any_piece(text);
    size_t size = least(piece.size, SCRATCH);

    add_span(text, piece);
    scratch.size = 0;
    put(text, piece);
    scratch.size = size;
    put(text, start_of(any_piece(text)));
}

static void borrow(Text *text)
{
    if (one_in(3)) {
        add(donor.bytes, donor.size);
        put(text, (Span){one_in(2) ? 0 : text->size, 0});
    } else {
        Span piece = any_piece(text);
        add_span(&donor, any_piece(&donor));
        put(text, one_in(4) ? piece : one_in(2) ? start_of(piece) : end_of(piece));
    }
}

static void overwrite_with_word(Text *text)
{
    size_t at = below(text->size);

    add_word();
    put(text, (Span){at, one_in(4) ? 0 : least(scratch.size, text->size - at)});
}

static void overwrite_integer(Text *text)
{
    uint64_t value = any_number();
    size_t at = below(text->size), width = (size_t)1 << below(3);
    int big = one_in(3);

    for (size_t i = 0; i < width; i++)
        add_run((uint8_t)(value >> 8 * (big ? width - 1 - i : i)), 1);
    put(text, (Span){at, least(width, text->size - at)});
}

/* Takes some byte for the length of what follows it, and changes both. */
static void resize_counted(Text *text)
{
    size_t at = below(text->size), old, size = least(any_length(), 255);

    for (int tries = 0; tries < 8 && (!text->bytes[at] || at + text->bytes[at] >= text->size); tries++)
        at = below(text->size);
    old = least(text->bytes[at], text->size - at - 1);
    if (one_in(3)) {
        const Word *word = any_word();
        add_run(word->size, 1);
        add(word->bytes, word->size);
    } else {
        add_run((uint8_t)size, 1);
        add(text->bytes + at + 1, least(old, size));
        add_run((uint8_t)(one_in(2) ? 'a' : roll()), size - least(old, size));
    }
    put(text, one_in(3) ? (Span){at + 1 + old, 0} : (Span){at, 1 + old});
}

static void edit(Text *text)
{
    static void (*const of_text[])(Text *) = {
        replace_with_word, replace_with_word, replace_value, replace_value, add_field, add_field,
        add_line, add_line, rename_line, rename_line, vary_line, vary_line, add_call, change_number,
        change_number, lengthen, repeat, repeat, drop, drop, move, borrow, borrow, overwrite_with_word,
    };
    static void (*const of_binary[])(Text *) = {
        overwrite_with_word, overwrite_with_word, overwrite_integer, overwrite_integer,
        resize_counted, resize_counted, replace_with_word, repeat, repeat, drop, move, borrow, borrow,
    };

    if (!text->size)
        add_line(text);
    else if (below(text->size) > 64 && one_in(3))
        crop(text);
    else if (is_binary(text) != one_in(16))
        ANY(of_binary)(text);
    else
        ANY(of_text)(text);
}
