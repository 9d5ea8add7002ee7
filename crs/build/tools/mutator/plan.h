/* What the search is after, read from the file that CRS_PLAN names. Each line is a letter and a
 * value: G starts a group with a weight, and W (a word in hex), N (a number) and E (an edge's place
 * in the coverage table) add to it. The first group is the whole project; each other is a commit.
 */

enum { MOST_GROUPS = 512, MOST_WORDS = 16384, MOST_NUMBERS = 8192, MOST_EDGES = 8192 };

typedef struct { uint8_t size, bytes[64]; } Word;
typedef struct { unsigned first, count; } Slice;
typedef struct { double weight; Slice words, numbers, edges; } Group;

static Group groups[MOST_GROUPS];
static Word words[MOST_WORDS];
static uint64_t numbers[MOST_NUMBERS];
static unsigned edges[MOST_EDGES];
static unsigned group_count, word_count, number_count, edge_count;

static uint64_t dice;

static uint64_t roll(void)
{
    dice ^= dice << 13;
    dice ^= dice >> 7;
    return dice ^= dice << 17;
}

static size_t below(size_t limit) { return limit ? (roll() >> 16) % limit : 0; }
static int one_in(size_t n) { return !below(n); }
static size_t least(size_t a, size_t b) { return a < b ? a : b; }

#define ANY(array) (array)[below(sizeof(array) / sizeof *(array))]

static void read_plan(const char *path, size_t table_size)
{
    FILE *file = path ? fopen(path, "r") : NULL;
    Group *group = NULL;
    char kind, value[160];

    while (file && fscanf(file, " %c %159s", &kind, value) == 2) {
        if (kind == 'G') {
            if (group_count == MOST_GROUPS)
                break;
            group = &groups[group_count++];
            *group = (Group){atof(value), {word_count, 0}, {number_count, 0}, {edge_count, 0}};
        } else if (group && kind == 'W' && word_count < MOST_WORDS) {
            Word *word = &words[word_count++];
            while (word->size < sizeof word->bytes && value[2 * word->size] &&
                   sscanf(value + 2 * word->size, "%2hhx", &word->bytes[word->size]) == 1)
                word->size++;
            group->words.count++;
        } else if (group && kind == 'N' && number_count < MOST_NUMBERS) {
            numbers[number_count++] = strtoull(value, NULL, 10);
            group->numbers.count++;
        } else if (group && kind == 'E' && edge_count < MOST_EDGES &&
                   strtoul(value, NULL, 10) < table_size) {
            edges[edge_count++] = (unsigned)strtoul(value, NULL, 10);
            group->edges.count++;
        }
    }
    if (file)
        fclose(file);
    if (!group_count)
        group_count = 1;
}
