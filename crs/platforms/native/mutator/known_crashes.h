/* Keeping a known crash from taking the time of other inputs.
 *
 * A crash costs as much as hundreds of runs, and libFuzzer, which never learns of it, goes on picking
 * the parents whose mutants crash. While crashes take more than their share of the time, such a
 * parent is mostly passed over for another. None is ever ruled out, as it may lead to a second bug.
 */

enum { PARENTS = 1 << 14, STAND_INS = 256, STAND_IN_TRIES = 6, PRESUMED_RUNS = 30, SAMPLED_WORDS = 32 };

static const double CRASH_SHARE = 0.1, MOST_DEBT_SECONDS = 2, CRASH_CHARGE = 2;

/* `lost` is the seconds that the crashes of its mutants have cost. */
typedef struct { uint64_t key, runs; double lost; } Parent;

/* Shared with the checkpoints. `debt` is the time lost beyond the share. */
static struct {
    Parent parents[PARENTS], *parent;
    uint64_t run;
    double began, debt;
    unsigned stand_in_count;
    Kept stand_ins[STAND_INS];
} *waste;

static int without_avoidance;

/* Of a long input only a sample, so that it costs next to nothing. */
static uint64_t fingerprint(const uint8_t *bytes, size_t size)
{
    typedef uint64_t Word __attribute__((aligned(1), may_alias));
    size_t step = sizeof(Word) * (1 + size / (sizeof(Word) * SAMPLED_WORDS)), at = 0;
    uint64_t key = size;

    for (; at + sizeof(Word) <= size; at += step)
        key = mix(key, *(const Word *)(bytes + at));
    for (; at < size; at++)
        key = mix(key, bytes[at]);
    return key;
}

static Parent *parent_of(const uint8_t *bytes, size_t size)
{
    uint64_t key = fingerprint(bytes, size);
    Parent *parent = &waste->parents[key % PARENTS];

    if (parent->key != key)
        *parent = (Parent){key, 0, 0};
    return parent;
}

/* The more its mutants cost on average, the less often. */
static int is_affordable(const Parent *parent, double usual)
{
    double extra = CRASH_CHARGE * parent->lost / (double)(parent->runs + PRESUMED_RUNS);

    return !parent->lost || (usual + extra) * (double)below(1 << 16) < usual * (1 << 16);
}

static Parent *stand_in(Text *text, double usual)
{
    for (int tries = 0; tries < STAND_IN_TRIES && waste->stand_in_count; tries++) {
        const Kept *kept = &waste->stand_ins[below(waste->stand_in_count)];
        Parent *parent = parent_of(kept->bytes, kept->size);

        if (is_affordable(parent, usual)) {
            text->size = least(kept->size, text->room);
            memcpy(text->bytes, kept->bytes, text->size);
            return parent;
        }
    }
    return NULL;
}

/* Before a mutation. Until the first crash it does nothing. */
static void avoid_known_crashes(Text *text, double moment, double usual)
{
    Parent *other;

    if (!is_copy || !waste || !current)
        return;
    waste->debt -= waste->began && waste->debt > 0 ? CRASH_SHARE * (moment - waste->began) : 0;
    /* libFuzzer mutates its last mutant a few more times before it picks another parent. */
    if (!waste->parent || text->size != current->size ||
        fingerprint(text->bytes, text->size) != fingerprint(current->bytes, text->size)) {
        waste->parent = parent_of(text->bytes, text->size);
        if (waste->debt > 0 && !is_affordable(waste->parent, usual)) {
            if ((other = stand_in(text, usual)))
                waste->parent = other;
        } else if (text->size && text->size <= KEPT_BYTES && one_in(4)) {
            unsigned count = waste->stand_in_count;

            keep(&waste->stand_ins[count < STAND_INS ? count : below(STAND_INS)], text);
            waste->stand_in_count += count < STAND_INS;
        }
    }
    waste->parent->runs++;
    waste->run = current->runs + 1;
    waste->began = moment;
}

/* In a checkpoint that has taken over. The solver's own runs are no parent's fault. */
static void charge_parent(double moment)
{
    if (!waste || !waste->parent || !current || current->runs != waste->run)
        return;
    waste->parent->lost += moment - waste->began;
    waste->debt += waste->debt < MOST_DEBT_SECONDS ? moment - waste->began : 0;
    waste->parent = NULL;
}
