//// a check against the wrong limit
// bad: "x" * 9, "x" * 32
// good: "x" * 8, "x" * 33
#define MAX_TAG 8
#define MAX_LINE 32
int handle(const char *data, size_t size)
{
    char tag[MAX_TAG];
    if (size > MAX_LINE)
        return -1;
    memcpy(tag, data, size);
    return tag[0];
}
//// bytes taken for elements in a check
// bad: "\x04", "\x0f"
// good: "\x03", "\x10"
static const int weights[4] = {1, 2, 3, 4};
int handle(const char *data, size_t size)
{
    size_t i = (unsigned char)data[size - 1];
    if (i >= sizeof(weights))
        return -1;
    return weights[i];
}
//// a gap that is closed with one element too many
// bad: "\x00", "\x03"
// good:
// gives: "\x00" -> 5
struct set { int *items; int count; };
static void drop(struct set *s, int at)
{
    memmove(s->items + at, s->items + at + 1, (s->count - at) * sizeof(int));
    s->count--;
}
int handle(const char *data, size_t size)
{
    struct set s;
    int i;
    s.count = 4;
    s.items = malloc(s.count * sizeof(int));
    for (i = 0; i < 4; i++)
        s.items[i] = i + 1;
    drop(&s, data[size - 1]);
    i = s.items[0] + s.count;
    free(s.items);
    return i;
}
//// a test for growing that leaves out a term
// bad: "x" * 8, "x" * 30
// good: "xx"
// gives: "x" * 30 -> 36
struct out { char *ptr; size_t used, size; };
static void add(struct out *o, const char *key, size_t klen, const char *value, size_t vlen)
{
    if (o->used + klen + 2 > o->size) {
        o->size = o->used + klen + vlen + 16;
        o->ptr = realloc(o->ptr, o->size);
    }
    memcpy(o->ptr + o->used, key, klen);
    o->used += klen;
    o->ptr[o->used++] = '=';
    memcpy(o->ptr + o->used, value, vlen);
    o->used += vlen;
    o->ptr[o->used++] = ';';
}
int handle(const char *data, size_t size)
{
    struct out o = {NULL, 0, 8};
    o.ptr = malloc(o.size);
    add(&o, "name", 4, data, size);
    free(o.ptr);
    return (int)o.used;
}
//// room that is reserved for less than is written
// needs runs
// bad: "\"" * 8, "\"" * 40
// good: "abc"
// gives: "\"" * 8 -> 18
typedef struct { char *ptr; size_t used; } text;
static char *text_reserve(text *t, size_t n)
{
    t->ptr = realloc(t->ptr, t->used + n);
    return t->ptr + t->used;
}
static void quote(text *t, const char *s, size_t len)
{
    char * const start = text_reserve(t, len + 2);
    char *d = start;
    size_t i;
    *d++ = '"';
    for (i = 0; i < len; ++i) {
        if (s[i] == '"') *d++ = '\\';
        *d++ = s[i];
    }
    *d++ = '"';
    t->used += (size_t)(d - start);
}
int handle(const char *data, size_t size)
{
    text t = {NULL, 0};
    quote(&t, data, size);
    free(t.ptr);
    return (int)t.used;
}
//// a buffer that a call may fill, and then a terminator
// bad: "x" * 8, "x" * 30
// good: "x" * 7
static size_t take(const char *from, size_t have, char *to, size_t most)
{
    size_t n = have < most ? have : most;
    memcpy(to, from, n);
    return n;
}
int handle(const char *data, size_t size)
{
    char line[8];
    size_t n = take(data, size, line, sizeof(line));
    line[n] = '\0';
    return (int)strlen(line);
}
//// an old value that is freed before the new one is checked
// bad: "!"
// good: "ab"
// gives: "!" -> 5
struct client { char *name; };
static int rename_to(struct client *c, const char *s, size_t n)
{
    free(c->name);
    if (s[0] == '!')
        return -1;
    c->name = strndup(s, n);
    return 0;
}
int handle(const char *data, size_t size)
{
    struct client c;
    int n;
    c.name = strdup("guest");
    rename_to(&c, data, size);
    n = (int)strlen(c.name);
    free(c.name);
    return n;
}
//// a member that points into an array that moves
// bad: "ba", "zabcdef"
// good: "a"
// gives: "zabcdef" -> 122
struct tally { int *values, *best; int n; };
static void *grow(void *old, size_t n) { return realloc(old, n); }
static void note(struct tally *t, int value)
{
    int *more = grow(t->values, (t->n + 1) * sizeof(int));
    if (!more)
        return;
    t->values = more;
    t->values[t->n] = value;
    if (!t->best || value > *t->best)
        t->best = &t->values[t->n];
    t->n++;
}
int handle(const char *data, size_t size)
{
    struct tally t = {NULL, NULL, 0};
    size_t i;
    for (i = 0; i < size; i++)
        note(&t, data[i]);
    i = *t.best;
    free(t.values);
    return (int)i;
}
//// a struct that is copied with its pointer
// bad: "abc"
// good:
// gives: "abc" -> 99
typedef struct { int Length; unsigned char *Bytes; } Block;
static void Fill(Block *B, const char *From, int Length)
{
    B->Length = Length;
    B->Bytes = malloc(B->Length);
    memcpy(B->Bytes, From, Length);
}
static void Duplicate(Block *To, const Block *From)
{
    memcpy(To, From, sizeof(Block));
}
static void Clear(Block *B)
{
    free(B->Bytes);
    B->Bytes = NULL;
}
int handle(const char *data, size_t size)
{
    Block a, b;
    int last;
    Fill(&a, data, (int)size);
    Duplicate(&b, &a);
    last = b.Bytes[size - 1];
    Clear(&a);
    Clear(&b);
    return last;
}
//// a pointer into a copy that is freed first
// bad: "12x", "12"
// good:
// gives: "12" -> 12
int handle(const char *data, size_t size)
{
    char *copy = strndup(data, size), *rest = NULL;
    long value = strtol(copy, &rest, 10);
    if (copy != NULL) {
        free(copy);
    }
    if (*rest != '\0') {
        return -1;
    }
    return (int)value;
}
//// nesting without a limit
// bad: "[" * 50000
// good: "[[[]]]", "[" * 200
static int nest(const char *p, const char *end)
{
    char scratch[512];
    if (p == end || *p != '[')
        return 0;
    memset(scratch, 0, sizeof scratch);
    return nest(p + 1, end) + 1 + scratch[*p & 1];
}
int handle(const char *data, size_t size)
{
    return nest(data, data + size);
}
//// a length that is kept and trusted later
// needs runs
// bad: "\x09ab", "\x03ab"
// good: "\x02ab"
struct field { const char *value; size_t length; };
static int parse(const char *p, const char *end, struct field *f)
{
    size_t n;
    if (p >= end)
        return -1;
    n = (unsigned char)*p++;
    f->value = p;
    f->length = n;
    p += n;
    return p == end;
}
static int sum(const struct field *f)
{
    size_t i;
    int total = 0;
    for (i = 0; i < f->length; i++)
        total += f->value[i];
    return total;
}
int handle(const char *data, size_t size)
{
    struct field f;
    if (parse(data, data + size, &f) < 0)
        return -1;
    return sum(&f);
}
// guilty: parse
//// an index that one place checks and another does not
// needs runs
// bad: "\x02\x05", "\x02\x02"
// good: "\x02\x01"
struct map { int count; int *colours; };
struct screen { int background; struct map *map; };
static int background(const struct screen *s)
{
    const int *colours = s->map->colours;
    if (s->background < 0)
        return 0;
    return colours[s->background] + 1;
}
int handle(const char *data, size_t size)
{
    struct map m;
    struct screen s;
    int result;
    m.count = data[0];
    m.colours = calloc(m.count, sizeof(int));
    s.map = &m;
    s.background = data[size - 1];
    result = background(&s);
    free(m.colours);
    return result;
}
//// a pair of entries for which only one is checked
// bad: "a" * 3, "a" * 9
// good: "aa"
#define MOST 5
int handle(const char *data, size_t size)
{
    long ranges[MOST];
    int n = 0;
    do {
        ranges[n] = *data;
        ranges[n + 1] = *data++ + 1;
        n += 2;
    } while (--size && n < MOST);
    return (int)ranges[n - 1];
}
//// a table that is sized for the separators only
// needs runs
// bad: "a,b", "a"
// good:
// gives: "a,b,c" -> 3
int handle(const char *data, size_t size)
{
    size_t i, commas = 0, n = 0;
    const char **parts;
    for (i = 0; i < size; i++)
        commas += data[i] == ',';
    parts = malloc(commas * sizeof(*parts));
    if (!parts)
        return -1;
    parts[n++] = data;
    for (i = 0; i < size; i++)
        if (data[i] == ',')
            parts[n++] = data + i + 1;
    free(parts);
    return (int)n;
}
//// an error path that frees what a struct still holds
// bad: "!"
// good: "a"
struct file { char *table; int error; };
static int load(struct file *f, char c)
{
    char *table = malloc(8);
    f->table = table;
    if (c == '!') {
        f->error = 3;
        free(table);
        return -1;
    }
    return 0;
}
int handle(const char *data, size_t size)
{
    struct file f = {NULL, 0};
    load(&f, data[size - 1]);
    free(f.table);
    return f.error;
}
//// a limit that is set by something other than the buffer
// bad: "x" * 9, "x" * 30, "x" * 8
// good: "x" * 7, "x" * 50
// gives: "x" * 8 -> -2
static size_t configured = 40;
int handle(const char *data, size_t size)
{
    static char message[8];
    const size_t limit = configured;
    size_t n = 0;
    if (n + size + 1 > limit)
        return -2;
    memcpy(message + n, data, size);
    n += size;
    memcpy(message + n, ";", 1);
    return (int)n;
}
