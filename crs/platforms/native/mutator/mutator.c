/* Linked into fuzzing builds as libFuzzer's custom mutator. It is weak, so a harness's own wins.
 * CRS_WITHOUT may name parts to leave out: edits, plain, checkpoints. With CRS_PLAIN, every turn is
 * plain.
 *
 * Its only undefined symbols are the harness's entry, libFuzzer's, the sanitizer's and the linker's.
 * The system's headers give it constants and types, and no function.
 */

#define _GNU_SOURCE
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "plan.h"
#include "runtime.h"

#include "current_input.h"

#include "checkpoint.h"
#include "edits.h"
#include "probes.h"
#include "steering.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));

extern uintptr_t __start___sancov_pcs[] __attribute__((weak, visibility("hidden")));
extern uintptr_t __stop___sancov_pcs[] __attribute__((weak, visibility("hidden")));
extern const Elf64_Ehdr __ehdr_start __attribute__((weak, visibility("hidden")));

enum { DONORS = 256, REPLAY_CALLS = 3000 };

static Kept donors[DONORS], last;
static double usual = 1e-3; /* The median time of a run. */
static int without_edits, without_plain, without_checkpoints, all_plain;
static char plan_path[PATH_ROOM], reached_path[PATH_ROOM];

/* How far the loader has moved the program. */
static uintptr_t load_bias(void)
{
    const Elf64_Phdr *segment = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);

    while (segment->p_type != PT_LOAD)
        segment++;
    return (uintptr_t)&__ehdr_start - segment->p_vaddr;
}

/* With CRS_LIST_EDGES set, the program only prints the address of each edge, for a symbolizer. */
static void list_edges(void)
{
    Writer out = {.fd = 1};

    for (uintptr_t *entry = __start___sancov_pcs; entry < __stop___sancov_pcs; entry += 2)
        write_number(&out, *entry - load_bias(), 16);
    flush(&out);
    quit(0);
}

/* Before main, since a server may write its title over the environment. */
__attribute__((constructor)) static void read_environment(void)
{
    Reader file;
    char entry[PATH_ROOM];
    const char *value;

    for (open_reader(&file, "/proc/self/environ"); read_until(&file, 0, entry, sizeof entry);) {
        if (after(entry, "CRS_LIST_EDGES=")) {
            list_edges();
        } else if ((value = after(entry, "CRS_PLAN="))) {
            memcpy(plan_path, value, strlen(value) + 1);
            keep_standard_error();
        } else if ((value = after(entry, "CRS_REACHED="))) {
            memcpy(reached_path, value, strlen(value) + 1);
        } else if ((value = after(entry, "CRS_CURRENT="))) {
            memcpy(current_path, value, strlen(value) + 1);
        } else if ((value = after(entry, "CRS_PROBES="))) {
            memcpy(probes_path, value, strlen(value) + 1);
            instead_of_fuzzing = run_probed_batch;
        } else if ((value = after(entry, "CRS_ARTIFACTS="))) {
            memcpy(artifacts_path, value, strlen(value) + 1);
        } else if ((value = after(entry, "CRS_SKIP_EMPTY="))) {
            skips_empty = *value;
        } else if ((value = after(entry, "CRS_PLAIN="))) {
            all_plain = *value;
        } else if ((value = after(entry, "CRS_WITHOUT="))) {
            without_edits = mentions(value, "edits");
            without_plain = mentions(value, "plain");
            without_checkpoints = mentions(value, "checkpoints");
        }
    }
    close_reader(&file);
}

__attribute__((destructor)) static void finish(void)
{
    if (pool && SYS(getpid) == fuzzer) {
        drop_spare();
        write_reached(reached_path);
    }
}

static void begin(void)
{
    long memory = SYS(mmap, NULL, sizeof *pool, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory < 0)
        quit(1);
    pool = (void *)memory;
    read_plan(plan_path, (size_t)(__stop___sancov_cntrs - __start___sancov_cntrs));
    target = groups;
    fuzzer = SYS(getpid);
}

/* Whether the last run took far longer than most do. */
static int was_slow(double moment)
{
    static double before;
    double took = moment - before;

    before = moment;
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
    pool->current_group = one_in(5) ? 0 : any_group();
    target = &groups[pool->current_group];
    kept = !slow && one_in(4) ? NULL : any_kept(target, &edge);
    if (!kept && slow && donors[0].size)
        kept = &donors[below(DONORS)];
    pool->current_edge = edge;
    if (kept && kept->size) {
        text->size = least(kept->size, text->room);
        memcpy(text->bytes, kept->bytes, text->size);
    }
}

/* Part of each second is left to libFuzzer alone. Steering favours short inputs and changed lines,
 * and so is slow to find what mere length sets off.
 */
static int is_plain_turn(double moment)
{
    return all_plain || moment - (double)(uint64_t)moment < (edge_count ? 0.2 : 0.5);
}

__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
                                                     unsigned seed)
{
    static uint64_t calls;
    Text text = {data, size, room}, ran = {last.bytes, last.size, KEPT_BYTES};
    Kept *other;
    unsigned edge;
    double moment = about_now();
    int replays, slow = was_slow(moment);

    if (!pool)
        begin();
    else
        note_run(&ran, slow);
    random_state = (random_state + seed) | 1;
    if (!without_checkpoints && checkpoint(moment)) {
        random_state += (uint64_t)(now() * 1e9) << 1;
        note_crash();
    }
    if (size && size <= KEPT_BYTES && !slow && (calls < DONORS || one_in(32)))
        keep(&donors[calls < DONORS ? calls : below(DONORS)], &text);
    if (++calls % 8192 == 0)
        write_reached(reached_path);

    /* The corpus was loaded unseen, so at first much of it is run again as it is. */
    replays = edge_count && size && !slow && calls < REPLAY_CALLS && !one_in(3);
    if (!replays && !without_plain && is_plain_turn(moment)) {
        pool->current_edge = MOST_EDGES;
        text.size = LLVMFuzzerMutate(data, size, least(room, size + KEPT_BYTES));
    } else if (!replays) {
        steer(&text, slow);
        other = one_in(2) ? any_kept(target, &edge) : NULL;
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
