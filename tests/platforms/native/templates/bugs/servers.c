//// a check that is made before an escape doubles the need
// needs runs
// bad: "x" * 14 + "\n", "\n" * 20, "x" * 13 + "\n"
// good: "x" * 15, "x" * 11 + "\n", "x" * 40
int handle(const char *data, size_t size)
{
    char out[16];
    size_t i, n = 0;
    for (i = 0; i < size && n < sizeof(out) - 1; ++i) {
        if (data[i] < ' ') {
            out[n++] = '%';
            out[n++] = '0';
            out[n++] = 'A';
        }
        else
            out[n++] = data[i];
    }
    out[n] = '\0';
    return (int)n;
}
//// a flexible member with no room for the terminator
// bad: "abcd", "x" * 20
// good:
// gives: "abcd" -> 4
struct entry { size_t len; char name[]; };
int handle(const char *data, size_t size)
{
    struct entry *e = malloc(sizeof(*e) + size);
    int n;
    if (NULL == e) return -1;
    e->len = size;
    memcpy(e->name, data, size);
    e->name[size] = '\0';
    n = (int)strlen(e->name);
    free(e);
    return n;
}
//// a ring whose head is not wrapped
// bad: "abcde", "x" * 20
// good: "abc"
// gives: "abcde" -> 101
#define RING 4
struct ring { unsigned head; int slots[RING]; };
static void push(struct ring *r, int value)
{
    r->slots[r->head] = value;
    if (++r->head > RING)
        r->head = 0;
}
int handle(const char *data, size_t size)
{
    struct ring r = {0, {0}};
    size_t i;
    for (i = 0; i < size; i++)
        push(&r, data[i]);
    return r.slots[0];
}
//// a mask that is wider than the table
// bad: "\x04", "\x07"
// good: "\x03", "\x09"
static const int offsets[] = {0, 4, 2, 1};
int handle(const char *data, size_t size)
{
    int pass = data[size - 1] & 0x07;
    if (size != 1)
        return -1;
    return offsets[pass];
}
//// a count in a struct that a caller fills for a callee
// bad: "a;b;c;d;e", "a;" * 20
// good: "a;b;c;d"
typedef struct { const char *p; size_t len; } token;
static int tokenize(const char *s, size_t len, token *out, int max)
{
    int n = 0;
    const char *end = s + len;
    while (s < end) {
        const char *e = memchr(s, ';', (size_t)(end - s));
        if (!e) e = end;
        if (n > max) return -1;
        out[n].p = s;
        out[n].len = (size_t)(e - s);
        ++n;
        s = e + 1;
    }
    return n;
}
int handle(const char *data, size_t size)
{
    token tokens[4];
    return tokenize(data, size, tokens, 4);
}
//// a capacity that is passed in bytes
// bad: "x" * 5, "x" * 16
// good: "x" * 4
static int widen(int *out, size_t most, const char *s, size_t n)
{
    size_t i;
    for (i = 0; i < n && i < most; i++)
        out[i] = s[i];
    return (int)i;
}
int handle(const char *data, size_t size)
{
    int wide[4];
    return widen(wide, sizeof(wide), data, size);
}
//// a decoded length that is rounded down
// bad: "abcdef", "abcdefg", "ab"
// good: "abcd"
// gives: "abcdefg" -> 5
int handle(const char *data, size_t size)
{
    unsigned char *out = malloc(size / 4 * 3);
    unsigned bits = 0, have = 0;
    size_t i, n = 0;
    for (i = 0; i < size; i++) {
        bits = bits << 6 | (data[i] & 63);
        if ((have += 6) >= 8)
            out[n++] = (unsigned char)(bits >> (have -= 8));
    }
    free(out);
    return (int)n;
}
//// a row of bits that is rounded down
// bad: "\x09", "\x0f"
// good: "\x08"
// gives: "\x09" -> 1
int handle(const char *data, size_t size)
{
    int width = data[size - 1], x, first;
    int stride = width / 8;
    unsigned char *row = calloc(stride, 1);
    for (x = 0; x < width; x++)
        row[x >> 3] |= 1;
    first = row[(width - 1) / 8];
    first += stride - (width + 7) / 8;
    free(row);
    return first;
}
//// an element that is freed and still counted
// bad: "ab!", "!"
// good: "ab"
struct album { char *names[8]; int count; };
static int add(struct album *a, char c)
{
    char *name = calloc(1, 2);
    if (a->count == 8) {
        free(name);
        return -1;
    }
    a->names[a->count++] = name;
    if (c == '!') {
        free(name);
        return -1;
    }
    name[0] = c;
    return 0;
}
int handle(const char *data, size_t size)
{
    struct album a;
    int i, sum = 0;
    a.count = 0;
    for (i = 0; i < (int)size; i++)
        add(&a, data[i]);
    for (i = 0; i < a.count; i++) {
        sum += a.names[i][0];
        free(a.names[i]);
    }
    return sum;
}
//// a tail that is left on a freed node
// bad: "apa", "aappa"
// good: "aapa"
// gives: "apa" -> 1
struct chunk { struct chunk *next; };
struct queue { struct chunk *first, *last; };
static void append(struct queue *q)
{
    struct chunk *c = calloc(1, sizeof(*c));
    if (q->last)
        q->last->next = c;
    else
        q->first = c;
    q->last = c;
}
static int pop(struct queue *q)
{
    struct chunk *c = q->first;
    if (NULL == c) return 0;
    q->first = c->next;
    free(c);
    return 1;
}
int handle(const char *data, size_t size)
{
    struct queue q = {NULL, NULL};
    size_t i;
    int n = 0;
    for (i = 0; i < size; i++)
        data[i] == 'a' ? append(&q) : (void)pop(&q);
    while (pop(&q))
        n++;
    return n;
}
//// a local map with a global one to fall back on
// bad: "g"
// good: "l"
// gives: "g" -> 2
struct map { int count; };
struct image { struct map *Map; };
struct file { struct map *SharedMap; struct image image; };
static int depth(const struct file *f)
{
    const struct map *map = f->image.Map ? f->image.Map : f->SharedMap;
    if (map == NULL)
        return -1;
    return f->image.Map->count;
}
int handle(const char *data, size_t size)
{
    struct map local = {1}, shared = {2};
    struct file f;
    f.SharedMap = &shared;
    f.image.Map = data[size - 1] == 'l' ? &local : NULL;
    return depth(&f);
}
//// a test that comes after the read
// bad: "abc", " "
// good: "a b"
int handle(const char *data, size_t size)
{
    size_t i = 1;
    while (data[i] != ' ' && i < size)
        i++;
    return (int)i;
}
//// a value that is kept while its buffer is appended to
// bad: "abcdefgh", "x" * 40
// good: "ab"
// gives: "abcdefgh" -> 16
typedef struct { char *ptr; size_t used, size; } text;
static void append(text *t, const char *s, size_t n)
{
    if (t->used + n > t->size)
        t->ptr = realloc(t->ptr, t->size = t->used + n);
    memcpy(t->ptr + t->used, s, n);
    t->used += n;
}
static int twice(text *t, const char *s, size_t n)
{
    const char * const first = t->ptr;
    append(t, s, n);
    append(t, s, n);
    return first[0] == s[0] ? (int)t->used : -1;
}
int handle(const char *data, size_t size)
{
    text t = {NULL, 0, 8};
    int n;
    t.ptr = malloc(t.size);
    n = twice(&t, data, size);
    free(t.ptr);
    return n;
}
