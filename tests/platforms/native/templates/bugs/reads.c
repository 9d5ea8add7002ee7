//// a length field that is trusted
// bad: "\x09ab", "\x03ab"
// good: "\x02ab", "\x00"
int handle(const char *data, size_t size)
{
    char value[256];
    size_t length;
    if (size < 1)
        return -1;
    length = (unsigned char)data[0];
    memcpy(value, data + 1, length);
    return (int)length;
}
//// a cursor and an end, with a helper that reads
// needs runs
// bad: "\x01a", "\x01abc", "\x02ab\x01"
// good: "\x01abcd", "\x02ab"
static unsigned get16(const unsigned char *p) { return p[0] << 8 | p[1]; }
static int walk(const unsigned char *p, const unsigned char *end)
{
    int sum = 0;
    while (p < end) {
        int kind = *p++;
        if (kind == 1) {
            sum += get16(p);
            sum += get16(p + 2);
            p += 4;
        } else if (kind == 2) {
            if (end - p < 2)
                return -1;
            p += 2;
        }
    }
    return sum;
}
int handle(const char *data, size_t size)
{
    return walk((const unsigned char *)data, (const unsigned char *)data + size);
}
//// a look ahead in one branch
// bad: "ab%", "ab%4"
// good: "ab%41", "abc", "a"
int handle(const char *data, size_t size)
{
    size_t i;
    int sum = 0;
    for (i = 0; i < size; i++) {
        if (data[i] == '%') {
            sum += data[i + 1] * 16 + data[i + 2];
            i += 2;
        } else {
            sum += data[i];
        }
    }
    return sum;
}
//// a scan with no end
// needs runs
// bad: "abc", "  "
// good: "ab:c", "abc:"
int handle(const char *data, size_t size)
{
    const char *p = data;
    if (size == 0)
        return -1;
    while (*p != ':')
        p++;
    return (int)(p - data);
}
//// a scan of a string that steps over its terminator
// bad: "ab\\", "\\"
// good: "a\\\"b\"c", "abc"
static int skip(const char *s)
{
    const char *p = s;
    while (*p && *p != '"') {
        if (*p == '\\')
            p++;
        p++;
    }
    return (int)(p - s);
}
int handle(const char *data, size_t size)
{
    char *s = strndup(data, size);
    int result = skip(s);
    free(s);
    return result;
}
//// a scan of a string for a mark that is not there
// bad: "abc", "a"
// good: "ab]c"
static int closing(const char *s)
{
    int n = 0;
    while (s[n] != ']')
        n++;
    return n;
}
int handle(const char *data, size_t size)
{
    char *s = strndup(data, size);
    int result = closing(s);
    free(s);
    return result;
}
//// a table of names indexed by the input
// bad: "\x03", "\x04", "\x70"
// good: "\x02", "\x00"
static const char *const names[] = {"get", "put", "delete"};
static const char *name_of(unsigned code)
{
    return names[code];
}
int handle(const char *data, size_t size)
{
    const char *name = name_of((unsigned char)data[size - 1]);
    return name ? (int)strlen(name) : -1;
}
//// an index into a palette with its own count
// bad: "\x02\x02", "\x04\x01\x09", "\x01\xff"
// good: "\x04\x03\x00"
typedef struct { unsigned char Red, Green; } Colour;
typedef struct { int ColourCount; int Depth; Colour *Colours; } Palette;
static Palette *NewPalette(int Count)
{
    Palette *Made = malloc(sizeof(Palette));
    Made->Colours = calloc(Count, sizeof(Colour));
    Made->ColourCount = Count;
    return Made;
}
static int Brightness(const Palette *Map, const unsigned char *Pixels, size_t Length)
{
    size_t i;
    int Sum = 0;
    if (Map == NULL)
        return -1;
    for (i = 0; i < Length; i++) {
        const Colour *Entry = &Map->Colours[Pixels[i]];
        Sum += Entry->Red + Entry->Green + 1;
    }
    return Sum;
}
int handle(const char *data, size_t size)
{
    Palette *Map = NewPalette(data[0]);
    int Result = Brightness(Map, (const unsigned char *)data + 1, size - 1);
    free(Map->Colours);
    free(Map);
    return Result;
}
//// a reader with a position
// bad: "\x05ab", "\x03ab"
// good: "\x02ab"
struct reader { const char *data; size_t pos; size_t len; };
static int field(struct reader *r, char *out)
{
    size_t n;
    if (r->pos >= r->len)
        return -1;
    n = r->data[r->pos++] & 31;
    memcpy(out, r->data + r->pos, n);
    r->pos += n;
    return (int)n;
}
int handle(const char *data, size_t size)
{
    char out[32];
    struct reader r;
    r.data = data;
    r.len = size;
    r.pos = 0;
    return field(&r, out);
}
//// a signed character as an index
// bad: "\xff", "\xf0"
// good: "a"
// gives: "\xff" -> 0
int handle(const char *data, size_t size)
{
    char classes[256] = {0};
    classes['a'] = 3;
    return classes[data[size - 1]];
}
//// a copy that is left without a terminator
// bad: "x" * 8, "x" * 20
// good: "x" * 7
int handle(const char *data, size_t size)
{
    char *s = strndup(data, size);
    char name[8];
    strncpy(name, s, sizeof(name));
    free(s);
    return (int)strlen(name);
}
//// a heap copy that is read as a string
// bad: "abc", "x" * 16
// good:
// gives: "abc" -> 3
static char *copy(const char *s, size_t n)
{
    char *made = malloc(n);
    if (!made)
        return NULL;
    memcpy(made, s, n);
    return made;
}
int handle(const char *data, size_t size)
{
    char *s = copy(data, size);
    int n = (int)strlen(s);
    free(s);
    return n;
}
//// trimming that runs off the start
// bad: "   ", " "
// good: "a  ", "ab"
int handle(const char *data, size_t size)
{
    size_t n = size;
    while (data[n - 1] == ' ')
        n--;
    return (int)n;
}
//// trimming with a pointer
// needs runs
// bad: "   ", " "
// good: "a  ", "ab"
int handle(const char *data, size_t size)
{
    const char *end = data + size;
    while (end[-1] == ' ')
        end--;
    return (int)(end - data);
}
//// a prefix that is compared past the input
// bad: "by", "bytes"
// good: "bytes=1", "bytes=", "other things"
int handle(const char *data, size_t size)
{
    if (size > 0 && memcmp(data, "bytes=", 6) == 0)
        return 1;
    return 0;
}
//// a block whose header is too short
// needs runs
// bad: "\x01\x02", "\x01\x02\x03"
// good: "\x01\x02\x03\x04"
#define WORD(p) ((p)[0] | (p)[1] << 8)
typedef struct { int ByteCount; unsigned char *Bytes; } Block;
static int delay(const Block *b, int *out)
{
    if (b->Bytes[0] != 1)
        return -1;
    *out = b->Bytes[1];
    *out += WORD(b->Bytes + 2);
    return 0;
}
int handle(const char *data, size_t size)
{
    Block b;
    int out = 0;
    b.Bytes = (unsigned char *)data;
    b.ByteCount = (int)size;
    return delay(&b, &out) ? -1 : out;
}
//// a length that is counted down past zero
// needs runs
// bad: "\x05ab", "\x01a\x07"
// good: "\x01a\x02ab"
int handle(const char *data, size_t size)
{
    int records = 0;
    while (size > 0) {
        size_t n = (unsigned char)data[0] + 1u;
        if (n == 1)
            return -1;
        data += n;
        size -= n;
        records++;
    }
    return records;
}
//// a length that only the loop shows
// needs runs
// bad: "ab\\", "\\"
// good: "a\\b", "abc"
struct value { const char *bytes; unsigned packed; };
static size_t length_of(const struct value *v) { return v->packed >> 1; }
static int unquote(const struct value *v)
{
    const char *s = v->bytes;
    size_t i, n = length_of(v);
    int sum = 0;
    for (i = 0; i < n; i++) {
        if (s[i] == '"')
            return -1;
        if (s[i] == '\\')
            sum += s[++i];
    }
    return sum;
}
int handle(const char *data, size_t size)
{
    struct value v;
    v.bytes = data;
    v.packed = (unsigned)size << 1;
    return unquote(&v);
}
//// a part that is passed with the length of the whole
// bad: "#ab", "#"
// good: "ab"
// gives: "#ab" -> 195
static int sum(const char *s, size_t len)
{
    size_t i;
    int total = 0;
    for (i = 0; i < len; i++)
        total += s[i];
    return total;
}
int handle(const char *data, size_t size)
{
    if (data[0] == '#')
        return sum(data + 1, size);
    return sum(data, size);
}
//// quotes that are stripped from a single quote
// bad: "\""
// good: "\"a\"", "\"\"", "a"
static int keep(const char *s, size_t len)
{
    char *copy = malloc(64);
    memcpy(copy, s, len);
    free(copy);
    return (int)len;
}
int handle(const char *data, size_t size)
{
    if (size == 0 || size > 32)
        return -1;
    if (data[0] == '"' && data[size - 1] == '"') {
        data++;
        size -= 2;
    }
    return keep(data, size);
}
