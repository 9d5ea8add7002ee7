/* How an input may hold a value: integers in binary or in digits, and bytes in base64 or hex. */

/* A number's form is one of these, or else the base of its digits. */
enum { LITTLE, BIG };

typedef struct { size_t at, size; unsigned form; } Field;

static uint64_t mask_of(size_t bytes)
{
    return bytes < 8 ? ((uint64_t)1 << 8 * bytes) - 1 : UINT64_MAX;
}

static int64_t signed_at(uint64_t value, size_t bytes)
{
    return (int64_t)(value & mask_of(bytes) & ~(mask_of(bytes) >> 1) ? value | ~mask_of(bytes)
                                                                     : value & mask_of(bytes));
}

static uint8_t lower(uint8_t c) { return is_letter(c) ? c | 32 : c; }
static int is_hex(uint8_t c) { return is_digit(c) || (lower(c) >= 'a' && lower(c) <= 'f'); }
static Span span_of(Field field) { return (Span){field.at, field.size}; }

static uint64_t read_field(const Text *text, Field field)
{
    uint64_t value = 0;

    for (size_t i = 0; i < field.size; i++) {
        uint8_t byte = text->bytes[field.at + (field.form == LITTLE ? field.size - 1 - i : i)];

        value = field.form > BIG ? value * field.form + (uint64_t)nibble((char)lower(byte))
                                 : value << 8 | byte;
    }
    return value;
}

/* Digits that were padded with zeros keep their width. */
static void write_field(Text *text, Field field, uint64_t value)
{
    char digits[NUMBER_ROOM];

    if (field.at + field.size > text->size)
        return;
    if (field.form <= BIG) {
        for (size_t i = 0; i < field.size; i++, value >>= 8)
            text->bytes[field.at + (field.form == BIG ? field.size - 1 - i : i)] = (uint8_t)value;
        return;
    }
    if (field.size > 1 && text->bytes[field.at] == '0')
        add_run('0', field.size - least(field.size, format_number(digits, value, field.form)));
    add_number(value, field.form);
    put(text, span_of(field));
}

enum { MOST_MATCHES = 4 };

/* `count` may be larger than the list. */
typedef struct { unsigned count; Field list[MOST_MATCHES]; } Matches;

static void add_match(Matches *matches, Field field)
{
    if (matches->count < MOST_MATCHES)
        matches->list[matches->count] = field;
    matches->count++;
}

/* The widest places that hold the value, extended with zeros or its sign, starting at `from`. */
static Matches find_binary(const Text *text, size_t from, uint64_t value, size_t width)
{
    Matches matches = {0};
    size_t widest = 1;

    while (value > mask_of(widest) && signed_at(value, widest) != signed_at(value, width))
        widest++;
    for (size_t n = 0, at = from; n < text->size; n++, at++) {
        at = at < text->size ? at : 0;
        if (text->bytes[at] != (uint8_t)value)
            continue;
        for (unsigned form = LITTLE; form <= BIG; form++) {
            size_t size = 1, most = least(width, form == BIG ? at + 1 : text->size - at);

            while (size < most &&
                   text->bytes[form == BIG ? at - size : at + size] == (uint8_t)(value >> 8 * size))
                size++;
            size = size > 4 && size < 8 ? 4 : size == 3 && widest < 3 ? 2 : size;
            if (size > widest)
                widest = size, matches.count = 0;
            if (size == widest && (form == LITTLE || size > 1))
                add_match(&matches, (Field){form == BIG ? at + 1 - size : at, size, form});
        }
    }
    return matches;
}

static Matches find_digits(const Text *text, uint64_t value)
{
    static const unsigned bases[] = {10, 16, 8};
    Matches matches = {0};

    for (size_t i = 0; i < 3 && !matches.count; i++) {
        int (*belongs)(uint8_t) = bases[i] == 16 ? is_hex : is_digit;

        for (size_t at = 0, end; at < text->size; at = end + 1) {
            for (end = at; end < text->size && belongs(text->bytes[end]);)
                end++;
            if (end > at && end - at <= NUMBER_ROOM &&
                read_field(text, (Field){at, end - at, bases[i]}) == value)
                add_match(&matches, (Field){at, end - at, bases[i]});
        }
    }
    return matches;
}

static Matches find_number(const Text *text, size_t from, uint64_t value, size_t width)
{
    Matches matches = find_binary(text, from, value, width), digits;

    if (value > 9 && width > 1 && (!matches.count || matches.list[0].size == 1) &&
        (digits = find_digits(text, value)).count)
        return digits;
    return matches;
}

/* The places with the longest start of the word, in either case. A part of it must have 3 bytes. */
static Matches find_word(const Text *text, size_t from, const Word *word)
{
    Matches matches = {0};
    size_t longest = least(word->size, 3);

    for (size_t n = 0, at = from; n < text->size && word->size; n++, at++) {
        size_t size = 0;

        at = at < text->size ? at : 0;
        while (size < least(word->size, text->size - at) &&
               lower(text->bytes[at + size]) == lower(word->bytes[size]))
            size++;
        if (size > longest)
            longest = size, matches.count = 0;
        if (size == longest)
            add_match(&matches, (Field){at, size, LITTLE});
    }
    return matches;
}

/* The bits that each character stands for. */
typedef enum { UNENCODED, HEX = 4, BASE64 = 6 } Encoding;

static const char *alphabet(Encoding encoding)
{
    return encoding == HEX ? "0123456789abcdef"
                           : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
}

static int in_base64(uint8_t c) { return is_digit(c) || is_letter(c) || c == '+' || c == '/'; }

static void add_encoded(const Text *text, Encoding encoding)
{
    size_t start = scratch.size;
    unsigned bits = 0, held = 0;

    for (size_t at = 0; at < text->size || held;) {
        if (held < encoding) {
            unsigned more = at < text->size ? 8 : encoding - held;

            bits = bits << more | (at < text->size ? text->bytes[at++] : 0);
            held += more;
        }
        held -= encoding;
        add(alphabet(encoding) + (bits >> held) % (1u << encoding), 1);
    }
    add_run('=', encoding == BASE64 ? (start - scratch.size) % 4 : 0);
}

/* Stops at the first character that is not of the encoding. */
static void decode(Text *to, const uint8_t *from, size_t size, Encoding encoding)
{
    const char *digits = alphabet(encoding), *digit;
    unsigned bits = 0, held = 0;

    for (to->size = 0;
         size-- && (digit = memchr(digits, encoding == HEX ? lower(*from) : *from, 1u << encoding));
         from++) {
        bits = bits << encoding | (unsigned)(digit - digits);
        if ((held += encoding) >= 8)
            to->bytes[to->size++] = (uint8_t)(bits >> (held -= 8));
    }
}
