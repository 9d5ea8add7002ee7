//// copy into a member array, with a terminator
// bad: "x" * 60, "x" * 16, "x" * 17
// good: "x" * 15, "ab"
#define NAME_MAX_LEN 16
typedef struct { int id; char name[NAME_MAX_LEN]; } user;
static int set_name(user *u, const char *s, size_t n)
{
    if (n == 0)
        return -1;
    memcpy(u->name, s, n);
    u->name[n] = '\0';
    return 0;
}
int handle(const char *data, size_t size)
{
    user u;
    return set_name(&u, data, size) < 0 ? -1 : (int)strlen(u.name);
}
//// a check that forgets the terminator
// bad: "x" * 8
// good: "x" * 7, "x" * 9
int handle(const char *data, size_t size)
{
    char key[8];
    if (size > sizeof(key))
        return -1;
    memcpy(key, data, size);
    key[size] = 0;
    return (int)strlen(key);
}
//// appends to a global table in a loop
// bad: "a,b,c,d,e", "a," * 30
// good: "a,b,c,d", "a"
#define MAX_FIELDS 4
static const char *fields[MAX_FIELDS];
static int used;
int handle(const char *data, size_t size)
{
    size_t i;
    if (size == 0)
        return -1;
    for (i = 0; i < size; i++) {
        if (data[i] != ',') {
            fields[used++] = data + i;
        }
    }
    return used;
}
//// an entry of a table, filled through a pointer
// bad: "abcd", "a" * 40
// good: "abc"
struct range { long from, to; };
struct request { int count; struct range ranges[3]; };
static int add(struct request *r, int c)
{
    struct range *next = &r->ranges[r->count++];
    long width = c / 2;
    next->from = c;
    next->to = c + width;
    return 0;
}
int handle(const char *data, size_t size)
{
    struct request r;
    size_t i;
    r.count = 0;
    for (i = 0; i < size; i++)
        if (add(&r, data[i]) < 0)
            return -1;
    return r.count;
}
//// a size that is passed and ignored
// bad: "x" * 30, "x" * 11
// good: "x" * 10
static size_t lower(char *out, size_t out_size, const char *in, size_t len)
{
    size_t i;
    if (out_size == 0)
        return 0;
    for (i = 0; i < len; i++)
        out[i] = in[i] | 32;
    return i;
}
int handle(const char *data, size_t size)
{
    char word[10];
    return (int)lower(word, sizeof word, data, size);
}
//// a heap buffer with its capacity in a member
// bad: "x" * 9, "x" * 200
// good: "x" * 8
struct buffer { char *bytes; size_t used; size_t room; };
static int init(struct buffer *b, size_t n)
{
    b->bytes = malloc(n);
    b->room = n;
    b->used = 0;
    return b->bytes != NULL;
}
static int put(struct buffer *b, const char *s, size_t n)
{
    if (n > b->room)
        return -1;
    memcpy(b->bytes + b->used, s, n);
    b->used += n;
    return 0;
}
int handle(const char *data, size_t size)
{
    struct buffer b;
    int result;
    init(&b, 16);
    result = put(&b, data, size) + put(&b, data, size) + put(&b, data, size / 9);
    free(b.bytes);
    return result;
}
//// a failure that must free and unlock
// bad: "\x09abcdefghi", "\x20" + "x" * 32
// good: "\x08abcdefgh", "\x7f"
static int locked;
static void table_lock(void) { locked++; }
static void table_unlock(void) { locked--; }
static int store(const char *data, size_t size)
{
    char tag[8];
    size_t n;
    char *copy = malloc(size);
    if (copy == NULL)
        return -2;
    memcpy(copy, data, size);
    table_lock();
    n = (unsigned char)copy[0];
    if (n >= size) {
        table_unlock();
        free(copy);
        return -1;
    }
    memcpy(tag, copy + 1, n);
    table_unlock();
    free(copy);
    return tag[0];
}
int handle(const char *data, size_t size)
{
    int result = store(data, size);
    if (locked)
        abort();
    return result;
}
//// a failure by a label
// bad: "\x05abcde", "\x40" + "x" * 64
// good: "\x04abcd"
enum { PARSE_OK, PARSE_BAD_LENGTH };
int handle(const char *data, size_t size)
{
    int values[4], status = PARSE_OK, i, n = data[0];
    char *scratch = malloc(4);
    if (n < 1 || (size_t)n >= size) {
        status = PARSE_BAD_LENGTH;
        goto done;
    }
    for (i = 0; i < n; i++) {
        values[i] = data[i + 1];
    }
    status = values[n - 1];
done:
    free(scratch);
    return status;
}
//// sprintf into an array
// bad: "x" * 40, "x" * 12
// good: "x" * 11
int handle(const char *data, size_t size)
{
    char message[16];
    sprintf(message, "key %.*s", (int)size, data);
    return (int)strlen(message);
}
//// a sum of the results of snprintf
// bad: "x" * 9, "x" * 40
// good: "xxxx"
int handle(const char *data, size_t size)
{
    char text[18];
    size_t i, at = 0;
    for (i = 0; i < size; i++) {
        at += snprintf(text + at, sizeof(text) - at, "%03d,", data[i]);
    }
    return (int)strlen(text);
}
//// a loop that runs once too often
// bad: "a"
// good:
// gives: "a" -> 97
#define SLOTS 6
int handle(const char *data, size_t size)
{
    int slots[SLOTS], i;
    for (i = 0; i <= SLOTS; i++)
        slots[i] = data[size - 1];
    return slots[SLOTS - 1];
}
//// a signed index with only an upper check
// bad: "\xff", "\xfe", "\xfc"
// good: "\x00", "\x07", "\x08"
int handle(const char *data, size_t size)
{
    int counts[8] = {0};
    int slot = data[size - 1];
    if (slot >= 8)
        return -1;
    counts[slot]++;
    return slot;
}
//// a stack that is popped when empty
// bad: "())", ")"
// good: "(())", "(((((("
struct parser { char *open; int depth; };
static int step(struct parser *p, char c)
{
    if (c == '(') {
        if (p->depth >= 4)
            return -1;
        p->open[p->depth++] = c;
    } else {
        p->depth--;
        p->open[p->depth] = 0;
    }
    return 0;
}
int handle(const char *data, size_t size)
{
    struct parser p;
    size_t i;
    p.open = malloc(4);
    p.depth = 0;
    for (i = 0; i < size && step(&p, data[i]) == 0; i++)
        ;
    free(p.open);
    return (int)i;
}
//// a run that is unpacked past the image
// needs runs
// bad: "\x09a", "\x05a\x05b", "\xffa"
// good: "\x04a\x04b"
typedef struct { int width, height; unsigned char *pixels; } image;
static void make(image *im, int w, int h)
{
    im->width = w;
    im->height = h;
    im->pixels = malloc(w * h);
}
static int unpack(image *im, const unsigned char *in, size_t n)
{
    size_t i, at = 0;
    if (n % 2)
        return -1;
    for (i = 0; i < n; i += 2) {
        memset(im->pixels + at, in[i + 1], in[i]);
        at += in[i];
    }
    return (int)at;
}
int handle(const char *data, size_t size)
{
    image im;
    int result;
    make(&im, 4, 2);
    result = unpack(&im, (const unsigned char *)data, size);
    free(im.pixels);
    return result;
}
//// a general helper that is handed too little room
// bad: "x" * 13, "x" * 50
// good: "x" * 12
void fill(char *to, const char *from, size_t n)
{
    while (n--)
        *to++ = *from++;
}
int handle(const char *data, size_t size)
{
    char a[12], b[64];
    if (size < 2 || size > 60)
        return -1;
    fill(b, data, size);
    fill(a, data, size);
    return a[0] + b[1];
}
//// hex digits into an array
// needs runs
// bad: "x" * 8, "x" * 30
// good: "x" * 7
int handle(const char *data, size_t size)
{
    char hex[16];
    size_t i;
    if (size == 0)
        return -1;
    for (i = 0; i < size; i++) {
        hex[2 * i] = "0123456789abcdef"[data[i] >> 4 & 15];
        hex[2 * i + 1] = "0123456789abcdef"[data[i] & 15];
    }
    hex[2 * size] = '\0';
    return (int)strlen(hex);
}
//// a count that is stored before it is checked
// bad: "\x05" + "x" * 5, "\x60" + "x" * 96
// good: "\x04abcd"
#define COLUMNS 4
struct header { int count; int *widths; };
static int read_header(struct header *h, const char *data, size_t size)
{
    int i;
    h->count = data[0] & 127;
    if ((size_t)h->count >= size)
        return -1;
    for (i = 0; i < h->count; i++)
        h->widths[i] = data[i + 1];
    return 0;
}
int handle(const char *data, size_t size)
{
    struct header h;
    int i, sum = 0;
    h.widths = calloc(COLUMNS, sizeof(int));
    read_header(&h, data, size);
    for (i = 0; i < h.count; i++)
        sum += h.widths[i];
    free(h.widths);
    return sum;
}
//// a length that goes below zero
// bad: "ab", "abc"
// good: "abcd", "abcdefg"
int handle(const char *data, size_t size)
{
    char body[64];
    size_t length;
    if (size > 32)
        return -1;
    length = size - 4;
    memcpy(body, data + 4, length);
    return (int)length;
}
//// a check whose sum wraps
// bad: "\xfc\xff\xff\xff", "\xff\xff\xff\xff"
// good: "\x08\0\0\0", "\x09\0\0\0"
int handle(const char *data, size_t size)
{
    char page[16];
    uint32_t offset, length = 8;
    memcpy(&offset, data, size);
    if (offset + length > 16)
        return -1;
    memset(page + offset, 1, length);
    return page[offset];
}
//// a failure under a lock, with no other to copy
// bad: "\x04", "\x05"
// good: "\x03"
static int held, table[4];
static void table_lock(int *which) { ++*which; }
static void table_unlock(int *which) { --*which; }
static int put(unsigned at)
{
    table_lock(&held);
    table[at] = 1;
    table_unlock(&held);
    return 0;
}
int handle(const char *data, size_t size)
{
    int result = put(data[size - 1]);
    if (held)
        abort();
    return result;
}
//// a copy after a header, whose end would wrap in 32 bits
// bad: "\x0d\0\0\0", "\xfe\xff\xff\xff"
// good: "\x0c\0\0\0"
int handle(const char *data, size_t size)
{
    char frame[16];
    uint32_t n;
    memcpy(&n, data, size);
    memset(frame + 4, 1, n);
    return frame[4];
}
