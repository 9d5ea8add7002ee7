//// no room for the terminator
// bad: "abc", "x" * 32
// good:
// gives: "abc" -> 3
int handle(const char *data, size_t size)
{
    int n;
    char *s = malloc(size);
    if (s == NULL)
        return -1;
    memcpy(s, data, size);
    s[size] = '\0';
    n = (int)strlen(s);
    free(s);
    return n;
}
//// a part that the size leaves out
// needs runs
// bad: "abc", "x" * 30
// good:
// gives: "abc" -> 8
static char *join(const char *dir, const char *name)
{
    size_t dir_len = strlen(dir), name_len = strlen(name);
    char *path = malloc(dir_len + name_len);
    if (!path)
        return NULL;
    memcpy(path, dir, dir_len);
    path[dir_len] = '/';
    memcpy(path + dir_len + 1, name, name_len + 1);
    return path;
}
int handle(const char *data, size_t size)
{
    char *name = strndup(data, size), *path = join("root", name);
    int n = path ? (int)strlen(path) : -1;
    free(name);
    free(path);
    return n;
}
//// a format that is longer than its buffer
// needs runs
// bad: "abc", "x" * 30
// good:
// gives: "abc" -> 11
int handle(const char *data, size_t size)
{
    char *name = strndup(data, size);
    char *tag = malloc(strlen(name) + 3);
    int n;
    sprintf(tag, "<%s></%s>", name, name);
    n = (int)strlen(tag);
    free(name);
    free(tag);
    return n;
}
//// escapes that outgrow the estimate
// needs runs
// bad: "<<<<", "<" * 40
// good: "abc"
// gives: "<<<<" -> 16
int handle(const char *data, size_t size)
{
    char *out = malloc(size * 2 + 1);
    size_t i, n = 0;
    if (!out)
        return -1;
    for (i = 0; i < size; i++) {
        if (data[i] == '<') {
            memcpy(out + n, "&lt;", 4);
            n += 4;
        } else
            out[n++] = data[i];
    }
    out[n] = 0;
    free(out);
    return (int)n;
}
//// elements counted as bytes
// bad: "abcd", "x" * 20
// good:
// gives: "abcd" -> 100
int handle(const char *data, size_t size)
{
    int *values = malloc(size), last;
    size_t i;
    for (i = 0; i < size; i++)
        values[i] = data[i];
    last = values[size - 1];
    free(values);
    return last;
}
//// the size of the pointer, not of the struct
// bad: "a"
// good:
// gives: "a" -> 97
struct node { struct node *next; long key, value; };
int handle(const char *data, size_t size)
{
    struct node *n = malloc(sizeof(n));
    int result;
    n->value = data[size - 1];
    result = (int)n->value;
    free(n);
    return result;
}
//// a buffer that is doubled only once
// bad: "x" * 20, "x" * 100
// good: "x" * 12
// gives: "x" * 100 -> 100
struct text { char *p; size_t len, cap; };
static int append(struct text *t, const char *s, size_t n)
{
    if (t->len + n > t->cap) {
        char *bigger = realloc(t->p, t->cap * 2);
        if (!bigger)
            return -1;
        t->p = bigger;
        t->cap *= 2;
    }
    memcpy(t->p + t->len, s, n);
    t->len += n;
    return 0;
}
int handle(const char *data, size_t size)
{
    struct text t;
    t.p = malloc(t.cap = 8);
    t.len = 0;
    append(&t, data, size);
    free(t.p);
    return (int)t.len;
}
//// an array that grows one element late
// bad: "abc", "x" * 40
// good: "ab"
// gives: "x" * 40 -> 40
struct list { int *items; int count, capacity; };
static int push(struct list *l, int value)
{
    if (l->count > l->capacity) {
        l->capacity *= 2;
        l->items = realloc(l->items, l->capacity * sizeof(int));
        if (!l->items)
            return -1;
    }
    l->items[l->count++] = value;
    return 0;
}
int handle(const char *data, size_t size)
{
    struct list l = {NULL, 0, 2};
    l.items = malloc(2 * sizeof(int));
    while (size--)
        push(&l, data[size]);
    free(l.items);
    return l.count;
}
//// a size in a narrow type
// bad: "x" * 255, "x" * 300
// good: "x" * 200
int handle(const char *data, size_t size)
{
    uint8_t total = size + 2;
    char *frame = malloc(total);
    if (!frame)
        return -1;
    memcpy(frame + 2, data, size);
    free(frame);
    return (int)size;
}
//// a product that wraps
// bad: "\0\0\1\0\0\0\1\0", "\1\0\0\x80\2\0\0\0"
// good: "\4\0\0\0\4\0\0\0"
int handle(const char *data, size_t size)
{
    uint32_t width, height, row;
    char *pixels;
    if (size != 8)
        return -1;
    memcpy(&width, data, 4);
    memcpy(&height, data + 4, 4);
    pixels = malloc(width * height);
    if (!pixels)
        return -1;
    for (row = 0; row < height && row < 4; row++)
        memset(pixels + (size_t)row * width, 0, width);
    free(pixels);
    return (int)height;
}
//// a division by the input
// bad: "\0"
// good: "\5", "\xff"
int handle(const char *data, size_t size)
{
    int step = data[0];
    if (size != 1)
        return -1;
    return 100 / step;
}
//// a shift by the input
// with: undefined
// bad: "\x20", "\x7f", "\xff"
// good: "\5", "\x1f"
int handle(const char *data, size_t size)
{
    int bits = data[0];
    if (size != 1)
        return -1;
    return (1u << bits) > 100;
}
//// a byte shifted into the sign
// with: undefined
// bad: "\x80", "\xff"
// good: "\x7f"
// gives: "\x80" -> 128
int handle(const char *data, size_t size)
{
    unsigned char top = data[size - 1];
    unsigned word = top << 24 | 1;
    return word == 7 ? 0 : top;
}
//// digits that overflow a number
// with: undefined
// bad: "9" * 12, "2147483648"
// good: "2147483647", "12"
int handle(const char *data, size_t size)
{
    int value = 0;
    size_t i;
    for (i = 0; i < size; i++) {
        if (data[i] < '0' || data[i] > '9')
            return -1;
        value = value * 10 + (data[i] - '0');
    }
    return value;
}
