/* How often each piece of work has come up, by a hash of what it is.
 *
 * The table is the file that CRS_COUNTS names, so later rounds do not repeat the work.
 */

enum { COUNTS = 1 << 20, MOST_LEARNED = 1024 };

/* What a key stands for. */
enum {
    INPUT_KEY = 1,
    SITE_KEY,
    OPERAND_KEY,
    STRING_KEY,
    FOLLOWED_KEY,
    CHECKSUM_KEY,
    BYTE_KEY,
    SWEPT_KEY,
    TOKEN_KEY,
    CONTEXT_KEY,
    SOLVED_KEY,
    WRAP_KEY,
    ENCODING_KEY
};

/* `learned` has the words that the work has turned up. */
static struct {
    uint32_t used, learned_count;
    uint16_t of[COUNTS];
    Word learned[MOST_LEARNED];
} *counts;
static char counts_path[PATH_ROOM];

static void open_counts(void)
{
    if (!(counts = map_file(counts_path, sizeof *counts)))
        counts = shared_memory(sizeof *counts);
}

static uint64_t mix(uint64_t a, uint64_t b)
{
    a = (a ^ b * 0x9e3779b97f4a7c15) * 0xff51afd7ed558ccd;
    return a ^ a >> 32;
}

static uint64_t hash_bytes(const uint8_t *bytes, size_t size)
{
    uint64_t hash = size;

    while (size--)
        hash = (hash ^ *bytes++) * 1099511628211u;
    return hash;
}

static uint64_t key_at(uintptr_t pc, unsigned what, uint64_t value)
{
    return mix(mix(mix(what, unbiased(pc)), value), what);
}

/* Counts it, and returns how often it has come up before. */
static unsigned count(uint64_t key)
{
    uint16_t *times = &counts->of[key % COUNTS];

    /* In a crowded table everything would seem done. */
    if (!*times && ++counts->used > COUNTS / 4) {
        memset(counts->of, 0, sizeof counts->of);
        counts->used = 0;
    }
    return *times < UINT16_MAX ? (*times)++ : *times;
}
