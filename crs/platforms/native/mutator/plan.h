/* What the search is after, read from the file that CRS_PLAN names. Each line is a letter and a
 * value: G starts a group with a weight, and W (a word in hex), N (a number) and E (an edge's place
 * in the coverage table) add to it. The first group is the whole project; each other is a commit.
 */

#include "system.h"

enum { MOST_GROUPS = 512, MOST_WORDS = 16384, MOST_NUMBERS = 8192, MOST_EDGES = 8192 };

typedef struct { uint8_t size, bytes[64]; } Word;
typedef struct { unsigned first, count; } Slice;
typedef struct { double weight; Slice words, numbers, edges; } Group;

static Group groups[MOST_GROUPS];
static Word words[MOST_WORDS];
static uint64_t numbers[MOST_NUMBERS];
static unsigned edges[MOST_EDGES];
static unsigned group_count, word_count, number_count, edge_count;

static uint64_t random_state;

static uint64_t roll(void)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    return random_state ^= random_state << 17;
}

static size_t below(size_t limit) { return limit ? (roll() >> 16) % limit : 0; }
static int one_in(size_t n) { return !below(n); }
static size_t least(size_t a, size_t b) { return a < b ? a : b; }

#define ANY(array) (array)[below(sizeof(array) / sizeof *(array))]

static int nibble(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

static void read_plan(const char *path, size_t table_size)
{
    Reader file;
    Group *group = NULL;
    char line[160];

    for (open_reader(&file, path); read_until(&file, '\n', line, sizeof line);) {
        const char kind = line[0] && line[1] ? line[0] : 0, *value = line + 2;

        if (kind == 'G') {
            if (group_count == MOST_GROUPS)
                break;
            group = &groups[group_count++];
            *group = (Group){parse_real(value), {word_count, 0}, {number_count, 0}, {edge_count, 0}};
        } else if (group && kind == 'W' && word_count < MOST_WORDS) {
            Word *word = &words[word_count++];
            for (; word->size < sizeof word->bytes && value[0] && value[1]; value += 2)
                word->bytes[word->size++] = (uint8_t)(nibble(value[0]) << 4 | nibble(value[1]));
            group->words.count++;
        } else if (group && kind == 'N' && number_count < MOST_NUMBERS) {
            numbers[number_count++] = parse_integer(value);
            group->numbers.count++;
        } else if (group && kind == 'E' && edge_count < MOST_EDGES &&
                   parse_integer(value) < table_size) {
            edges[edge_count++] = (unsigned)parse_integer(value);
            group->edges.count++;
        }
    }
    close_reader(&file);
    if (!group_count)
        group_count = 1;
}
