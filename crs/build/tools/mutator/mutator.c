/* Linked into fuzzing builds as libFuzzer's custom mutator. It is weak, so a harness's own wins.
 * CRS_WITHOUT may name parts to leave out: edits, plain, checkpoints. With CRS_PLAIN, every turn is
 * plain.
 */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "plan.h"

#include "checkpoint.h"
#include "edits.h"
#include "steering.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));

extern uintptr_t __start___sancov_pcs[] __attribute__((weak, visibility("hidden")));
extern uintptr_t __stop___sancov_pcs[] __attribute__((weak, visibility("hidden")));

enum { DONORS = 256, SURVEY_CALLS = 3000 };

static Kept donors[DONORS], last;
static double usual = 1e-3; /* The median time of a run. */
static int without_edits, without_plain, without_checkpoints, all_plain;

static int first_base(struct dl_phdr_info *module, size_t size, void *base)
{
    (void)size;
    *(uintptr_t *)base = module->dlpi_addr;
    return 1;
}

/* With CRS_LIST_EDGES set, the program only prints the address of each edge, for a symbolizer. */
__attribute__((constructor)) static void list_edges(void)
{
    uintptr_t base = 0;

    if (!getenv("CRS_LIST_EDGES"))
        return;
    dl_iterate_phdr(first_base, &base);
    for (uintptr_t *entry = __start___sancov_pcs; entry < __stop___sancov_pcs; entry += 2)
        printf("0x%llx\n", (unsigned long long)(*entry - base));
    fflush(stdout);
    _exit(0);
}

static void finish(void)
{
    drop_spare();
    write_reached(getenv("CRS_REACHED"));
}

static void begin(void)
{
    const char *without = getenv("CRS_WITHOUT"), *plain = getenv("CRS_PLAIN");

    all_plain = plain && *plain;
    without_edits = without && strstr(without, "edits");
    without_plain = without && strstr(without, "plain");
    without_checkpoints = without && strstr(without, "checkpoints");
    read_plan(getenv("CRS_PLAN"), (size_t)(__stop___sancov_cntrs - __start___sancov_cntrs));
    pool = mmap(NULL, sizeof *pool, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pool == MAP_FAILED)
        _exit(1);
    topic = groups;
    atexit(finish);
}

/* Whether the last run took far longer than most do. */
static int was_slow(void)
{
    static double before;
    double took = now() - before;

    before += took;
    usual *= took > usual ? 1.01 : 0.99;
    return took > 12 * usual;
}

/* Now and then, takes up another commit and one of the inputs that reach it. */
static void steer(Text *text, int slow)
{
    unsigned edge = MOST_EDGES;
    Kept *kept;

    /* Further edits of a slow or long input would all be slow. */
    slow |= below(text->size) > 512;
    if (!slow && !one_in(3))
        return;
    pool->group_in_hand = one_in(5) ? 0 : any_group();
    topic = &groups[pool->group_in_hand];
    kept = !slow && one_in(4) ? NULL : any_kept(topic, &edge);
    if (!kept && slow && donors[0].size)
        kept = &donors[below(DONORS)];
    pool->in_hand = edge;
    if (kept && kept->size) {
        text->size = least(kept->size, text->room);
        memcpy(text->bytes, kept->bytes, text->size);
    }
}

/* Part of each second is left to libFuzzer alone. Steering favours short inputs and changed lines,
 * and so is slow to find what mere length sets off.
 */
static int is_plain_turn(void)
{
    double moment = now();

    return all_plain || moment - (double)(uint64_t)moment < (edge_count ? 0.2 : 0.5);
}

__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                                                     unsigned seed)
{
    static uint64_t calls;
    Text text = {data, size, room}, ran = {last.bytes, last.size, KEPT_BYTES};
    Kept *other;
    unsigned edge;
    int surveys, slow = was_slow();

    if (!pool)
        begin();
    else
        note_run(&ran, slow);
    dice = (dice + seed) | 1;
    if (!without_checkpoints && checkpoint()) {
        dice += (uint64_t)(now() * 1e9) << 1;
        note_crash();
    }
    if (size && size <= KEPT_BYTES && !slow && (calls < DONORS || one_in(32)))
        keep(&donors[calls < DONORS ? calls : below(DONORS)], &text);
    if (++calls % 8192 == 0)
        write_reached(getenv("CRS_REACHED"));

    /* The corpus was loaded unseen, so at first much of it is run again as it is. */
    surveys = edge_count && size && !slow && calls < SURVEY_CALLS && !one_in(3);
    if (!surveys && !without_plain && is_plain_turn()) {
        pool->in_hand = MOST_EDGES;
        text.size = LLVMFuzzerMutate(data, size, least(room, size + KEPT_BYTES));
    } else if (!surveys) {
        steer(&text, slow);
        other = one_in(2) ? any_kept(topic, &edge) : NULL;
        other = other ? other : &donors[below(least(calls, DONORS))];
        donor = (Text){other->bytes, other->size, KEPT_BYTES};
        if (without_edits || one_in(is_binary(&text) ? 2 : 3))
            text.size = LLVMFuzzerMutate(data, text.size, least(room, text.size + 128));
        else
            edit(&text);
    }
    if (!text.size)
        data[text.size++] = '\n';
    last.size = 0;
    if (text.size <= KEPT_BYTES)
        keep(&last, &text);
    limit_run(usual);
    return text.size;
}
