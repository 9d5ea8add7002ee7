//// a search that finds nothing
// bad: "abc", "a"
// good: "a=bc"
int handle(const char *data, size_t size)
{
    char *line = strndup(data, size), *mark;
    int n;
    if (!line)
        return -1;
    mark = strchr(line, '=');
    *mark = '\0';
    n = (int)strlen(mark + 1);
    free(line);
    return n;
}
//// a null that an offset hides
// bad: "abc"
// good: "a:12"
static int port(const char *host)
{
    const char *digits;
    if (!*host)
        return -1;
    digits = strchr(host, ':') + 1;
    return atoi(digits);
}
int handle(const char *data, size_t size)
{
    char *s = strndup(data, size);
    int n = port(s);
    free(s);
    return n;
}
//// a lookup that is passed on unchecked
// bad: "z", "az"
// good: "ab"
struct item { int key, hits; };
static struct item items[2] = {{'a', 0}, {'b', 5}};
static struct item *find(int key)
{
    return key == 'a' ? items : key == 'b' ? items + 1 : NULL;
}
static void touch(struct item *it) { it->hits++; }
int handle(const char *data, size_t size)
{
    size_t i;
    int sum = 0;
    if (size > 9)
        return -1;
    for (i = 0; i < size; i++) {
        struct item *it = find(data[i]);
        touch(it);
        sum += it->hits;
    }
    return sum;
}
//// a member that is not always set
// bad: "b"
// good: "a"
struct map { int count; };
struct frame { struct map *local; };
static int colours(const struct frame *f)
{
    int count = f->local->count;
    int twice = count * 2;
    if (count > 256)
        return -1;
    return twice;
}
int handle(const char *data, size_t size)
{
    struct map m = {4};
    struct frame f;
    f.local = data[size - 1] == 'a' ? &m : NULL;
    return colours(&f);
}
//// a null in the middle of a condition
// bad: "b"
// good: "a", "c"
// gives: "b" -> 2
struct node { struct node *next; int kind; };
int handle(const char *data, size_t size)
{
    struct node last = {NULL, 1}, first = {NULL, 0};
    if (data[size - 1] == 'a')
        first.next = &last;
    if (data[0] != 'c' && first.next->kind == 1)
        return 1;
    return 2;
}
//// an error that is reported and then ignored
// bad: "x" * 20, "x" * 9
// good: "x" * 8
static int errors;
static void report_error(const char *what) { errors += *what != 0; }
static void take(const char *data, size_t size)
{
    char key[8];
    if (size > sizeof(key)) {
        report_error("too long");
    }
    memcpy(key, data, size);
}
int handle(const char *data, size_t size)
{
    take(data, size);
    return errors;
}
// gives: "x" * 20 -> 1
//// an error path that frees and goes on
// bad: "!a"
// good: "ab"
int handle(const char *data, size_t size)
{
    char *copy = strndup(data, size);
    int n;
    if (!copy)
        return -1;
    if (copy[0] == '!') {
        free(copy);
    }
    n = (int)strlen(copy);
    free(copy);
    return n;
}
//// a case that runs on
// bad: "d"
// good: "r"
// gives: "d" -> 0
int handle(const char *data, size_t size)
{
    char *p = calloc(1, 4);
    int n = 0;
    switch (data[size - 1]) {
    case 'd':
        free(p);
    case 'r':
        n = p[0] + 1;
        free(p);
        break;
    }
    return n;
}
//// a member that is freed twice
// bad: "r", "srr"
// good: "s", "ss"
struct conn { char *user; };
static void drop(void *p) { free(p); }
static void reset(struct conn *c)
{
    drop(c->user);
}
int handle(const char *data, size_t size)
{
    struct conn c;
    size_t i;
    c.user = strdup("guest");
    for (i = 0; i < size; i++)
        if (data[i] == 'r')
            reset(&c);
    drop(c.user);
    return (int)size;
}
//// a freed buffer whose length stays
// bad: "acg", "aacag"
// good: "ag", "g"
struct log { char *bytes; size_t length; };
static void add(struct log *l)
{
    l->bytes = realloc(l->bytes, l->length + 1);
    l->bytes[l->length] = 1;
    l->length = l->length + 1;
}
static void clear(struct log *l)
{
    free(l->bytes);
}
int handle(const char *data, size_t size)
{
    struct log l = {NULL, 0};
    size_t i, j;
    int sum = 0;
    for (i = 0; i < size; i++) {
        if (data[i] == 'a')
            add(&l);
        else if (data[i] == 'c')
            clear(&l);
        else
            for (j = 0; j < l.length; j++)
                sum += l.bytes[j];
    }
    free(l.bytes);
    return sum;
}
//// a cache of the last entry
// bad: "0d0", "1d1"
// good: "00", "1e1"
struct entry { int key; };
struct store { struct entry *slots[2]; struct entry *last; };
static void entry_free(struct entry *e) { free(e); }
static int get(struct store *s, int key)
{
    if (s->last && s->last->key == key)
        return 10;
    s->last = s->slots[key];
    return s->last != NULL;
}
static void evict(struct store *s, int key)
{
    struct entry *e = s->slots[key];
    s->slots[key] = NULL;
    entry_free(e);
}
int handle(const char *data, size_t size)
{
    struct store s = {{NULL, NULL}, NULL};
    int i, sum = 0;
    for (i = 0; i < 2; i++)
        (s.slots[i] = malloc(sizeof(struct entry)))->key = i;
    sum += get(&s, data[0] & 1);
    if (size > 2)
        evict(&s, data[1] == 'd' ? data[0] & 1 : !(data[0] & 1));
    sum += get(&s, data[size - 1] & 1);
    free(s.slots[0]);
    free(s.slots[1]);
    return sum;
}
//// a node that stays on its list
// bad: "b", "a", "c"
// good: "z"
// gives: "c" -> 2
struct job { struct job *next; int id; };
struct queue { struct job *head; };
static struct job *find(struct queue *q, int id)
{
    struct job *j;
    for (j = q->head; j; j = j->next)
        if (j->id == id)
            return j;
    return NULL;
}
static void cancel(struct queue *q, int id)
{
    struct job *j = find(q, id);
    if (j == NULL)
        return;
    free(j);
}
int handle(const char *data, size_t size)
{
    struct queue q = {NULL};
    struct job *j;
    int n;
    for (n = 'a'; n <= 'c'; n++) {
        j = malloc(sizeof *j);
        j->id = n;
        j->next = q.head;
        q.head = j;
    }
    cancel(&q, data[size - 1]);
    find(&q, 0);
    for (n = 0; (j = q.head) != NULL; n++) {
        q.head = j->next;
        free(j);
    }
    return n;
}
//// a free without the usual unlinking
// bad: "x"
// good: "c"
// gives: "x" -> 0
struct watcher { struct watcher *next; int fd; };
static struct watcher *watchers;
static void watcher_unlink(struct watcher *w)
{
    if (watchers == w)
        watchers = w->next;
}
static void on_close(struct watcher *w)
{
    watcher_unlink(w);
    free(w);
}
static void on_timeout(struct watcher *w)
{
    free(w);
}
int handle(const char *data, size_t size)
{
    struct watcher *w = watchers = calloc(1, sizeof *w);
    int n = 0;
    if (data[size - 1] == 'c')
        on_close(w);
    else
        on_timeout(w);
    for (w = watchers; w; w = w->next)
        n += 1 + w->fd;
    return n;
}
//// a loop that steps through what it freed
// bad: "a", "abc"
// good:
// gives: "abc" -> 3
struct cell { struct cell *next; };
int handle(const char *data, size_t size)
{
    struct cell *head = NULL, *c;
    int n = 0;
    while (size--) {
        c = malloc(sizeof *c);
        c->next = head;
        head = c;
    }
    for (c = head; c != NULL; c = c->next) {
        n += data != NULL;
        free(c);
    }
    return n;
}
//// a use just after the free
// bad: "abc"
// good:
// gives: "abc" -> 100
static int total;
static void note(const char *s) { total += s[0]; }
int handle(const char *data, size_t size)
{
    char *name = strndup(data, size);
    free(name);
    total += (int)size;
    note(name);
    return total;
}
//// a result read from what was freed
// bad: "a"
// good:
// gives: "a" -> 97
struct reply { int status; };
int handle(const char *data, size_t size)
{
    struct reply *r = malloc(sizeof *r);
    r->status = data[size - 1];
    free(r);
    return r->status;
}
//// an element kept across growth
// bad: "abc", "x" * 20
// good: "a"
// gives: "abc" -> 2
struct image { int refs; };
struct file { struct image *images; int count; };
static struct image *add(struct file *f)
{
    f->images = realloc(f->images, (f->count + 1) * sizeof(struct image));
    f->images[f->count].refs = 0;
    return &f->images[f->count++];
}
static void repeat(struct file *f, int index)
{
    struct image *from = &f->images[index];
    struct image *to = add(f);
    if (to == NULL)
        return;
    from->refs++;
}
int handle(const char *data, size_t size)
{
    struct file f = {NULL, 0};
    int refs;
    add(&f);
    while (--size && data)
        repeat(&f, 0);
    refs = f.images[0].refs;
    free(f.images);
    return refs;
}
//// a cursor kept across realloc
// bad: "x" * 5, "x" * 40
// good: "xxx"
// gives: "x" * 40 -> 40
int handle(const char *data, size_t size)
{
    size_t cap = 4, i;
    char *text = malloc(cap), *out = text;
    for (i = 0; i < size; i++) {
        if (i + 1 >= cap) {
            char *bigger = realloc(text, cap *= 2);
            if (!bigger) {
                free(text);
                return -1;
            }
            text = bigger;
        }
        *out++ = data[i];
    }
    *out = 0;
    i = strlen(text);
    free(text);
    return (int)i;
}
//// a callee that frees what its caller owns
// bad: "!"
// good: "a"
static int check(char *s)
{
    if (s[0] == '!') {
        free(s);
        return -1;
    }
    return 0;
}
int handle(const char *data, size_t size)
{
    char *s = strndup(data, size);
    int result = check(s);
    free(s);
    return result;
}
//// a failure that frees, and is not noticed
// bad: "!"
// good: "a"
struct conn { int served; };
static int greet(struct conn *c, char first)
{
    if (first == '!') {
        free(c);
        return -1;
    }
    return 0;
}
int handle(const char *data, size_t size)
{
    struct conn *c = calloc(1, sizeof *c);
    int n;
    if (!c)
        return -1;
    greet(c, data[size - 1]);
    n = ++c->served;
    free(c);
    return n;
}
//// a string with two owners
// bad: "abc"
// good:
// gives: "abc" -> 3
struct user { char *name; };
static void clone_user(struct user *to, const struct user *from)
{
    to->name = from->name;
}
static void user_free(struct user *u)
{
    free(u->name);
}
int handle(const char *data, size_t size)
{
    struct user a, b;
    int n;
    a.name = strndup(data, size);
    clone_user(&b, &a);
    user_free(&a);
    n = (int)strlen(b.name);
    user_free(&b);
    return n;
}
//// a reference that is not counted
// bad: "a"
// good:
// gives: "a" -> 97
struct blob { int refcount, value; };
struct slot { struct blob *held; };
static void blob_release(struct blob *b)
{
    if (--b->refcount == 0)
        free(b);
}
static void pin(struct slot *s, struct blob *b)
{
    s->held = b;
}
int handle(const char *data, size_t size)
{
    struct blob *b = malloc(sizeof *b);
    struct slot s;
    int n;
    b->refcount = 1;
    b->value = data[size - 1];
    pin(&s, b);
    blob_release(b);
    n = s.held->value;
    blob_release(s.held);
    return n;
}
//// a member that is never set
// bad: "a"
// good: "n"
struct part { char *label; int size; };
static struct part *part_new(int named)
{
    struct part *p = malloc(sizeof *p);
    p->size = 1;
    if (named)
        p->label = "name";
    return p;
}
int handle(const char *data, size_t size)
{
    struct part *p = part_new(data[size - 1] == 'n');
    int n = p->label ? p->label[0] : 0;
    free(p);
    return n;
}
//// a buffer that is used outside its block
// bad: "ab"
// good: "a"
// gives: "ab" -> 98
int handle(const char *data, size_t size)
{
    const char *text = data;
    if (size > 1) {
        char swapped[2];
        swapped[0] = data[1];
        text = swapped;
    }
    return text[0];
}
//// a use after the free on one of two early returns
// bad: "!ab"
// good: "ab", "?"
// gives: "!ab" -> 3
int handle(const char *data, size_t size)
{
    char *name = strndup(data, size);
    int first = name[0];
    free(name);
    if (first == '?')
        return -1;
    if (first == '!')
        return (int)strlen(name);
    return 0;
}
//// a place that is kept while its buffer and its length grow
// bad: "ab"
// good:
// gives: "ab" -> 97
int handle(const char *data, size_t size)
{
    size_t used = 1;
    char *text = calloc(2, 1), *at = text + used;
    int result;
    used += size;
    text = realloc(text, used + 1);
    *at = data[0];
    result = text[1];
    free(text);
    return result;
}
