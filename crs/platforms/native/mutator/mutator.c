/* Linked into fuzzing builds as libFuzzer's custom mutator, by the linker's --wrap. If the harness has
 * a mutator of its own, that makes every mutation. CRS_WITHOUT may name parts to leave out. With
 * CRS_PLAIN, every turn is plain.
 *
 * Its only undefined symbols are the harness's entry, libFuzzer's, the sanitizer's, the linker's
 * and those that it stands in front of. The system's headers give it constants and types, and no
 * function.
 */

#define _GNU_SOURCE
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "plan.h"
#include "runtime.h"

#include "current_input.h"

#include "checkpoint.h"
#include "coroutine.h"
#include "edits.h"
#include "encodings.h"
#include "modules.h"
#include "probes.h"
#include "steering.h"

/* The solver. Each header draws on those before it. */
#include "counts.h"
#include "comparisons.h"
#include "queue.h"
#include "variants.h"
#include "input_to_state.h"
#include "knobs.h"
#include "integers.h"
#include "tokens.h"
#include "fields.h"
#include "solver.h"

#include "known_crashes.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));
size_t __real_LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
    __attribute__((weak));

enum { DONORS = 256 };

static Kept donors[DONORS], last;
static double usual = 1e-3; /* The median time of a run. */
static uint64_t mutations;
static int is_slow, is_observed;
static int without_edits, without_plain, without_checkpoints, all_plain;
static char plan_path[PATH_ROOM], reached_path[PATH_ROOM];

/* Before main, since a server may write its title over the environment. */
__attribute__((constructor)) static void read_environment(void)
{
    Reader file;
    char entry[PATH_ROOM];
    const char *value;

    for (open_reader(&file, "/proc/self/environ"); read_until(&file, 0, entry, sizeof entry);) {
        if (after(entry, "CRS_LIST_EDGES=")) {
            find_modules();
            list_edges();
            quit(0);
        } else if ((value = after(entry, "CRS_PLAN="))) {
            memcpy(plan_path, value, strlen(value) + 1);
            keep_standard_error();
        } else if ((value = after(entry, "CRS_REACHED="))) {
            memcpy(reached_path, value, strlen(value) + 1);
        } else if ((value = after(entry, "CRS_COUNTS="))) {
            memcpy(counts_path, value, strlen(value) + 1);
        } else if ((value = after(entry, "CRS_CORPUS="))) {
            memcpy(corpus_path, value, strlen(value) + 1);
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
            without_avoidance = mentions(value, "avoidance");
            without_checksums = mentions(value, "checksums");
            without_encodings = mentions(value, "encodings");
            passes &= mentions(value, "operands") ? ~OPERANDS_PASS : ~0;
            passes &= mentions(value, "fields") ? ~FIELDS_PASS : ~0;
        }
    }
    close_reader(&file);
    if (*plan_path)
        find_modules();
}

__attribute__((destructor)) static void finish(void)
{
    if (mutations && SYS(getpid) == fuzzer) {
        drop_spare();
        write_reached(reached_path);
    }
}

static void begin(void)
{
    read_plan(plan_path, all_edges);
    target = groups;
    begin_steering();
    waste = without_avoidance ? NULL : shared_memory(sizeof *waste);
    /* A harness with its own mutator may take no input but what that makes. */
    if (passes && is_observed && !all_plain && !__real_LLVMFuzzerCustomMutator)
        begin_solver();
}

/* Learns from the input that has just run: how long it took, and where it went. */
static void note_input(const uint8_t *data, size_t size)
{
    static double before;
    double moment = about_now(), took = moment - before;

    before = moment;
    usual *= took > usual ? 1.01 : 0.99;
    is_slow = took > 12 * usual;
    if (job)
        offer_to_solver(data, size);
    note_run(&(Text){(uint8_t *)data, size, 0}, is_slow);
}

static int run_observed(const uint8_t *data, size_t size)
{
    int result;

    is_observed = 1;
    if (!pool)
        begin();
    if (job) {
        tracing = job->tracing;
        job->tracing = UNTRACED;
    }
    result = __real_LLVMFuzzerTestOneInput(data, size);
    note_input(data, size);
    tracing = UNTRACED;
    return result;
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

static void mutate(Text *text, double moment)
{
    int is_plain = !without_plain && is_plain_turn(moment);
    Kept *other;
    unsigned edge;

    if (!is_plain || (is_slow && !all_plain))
        steer(text, is_slow);
    avoid_known_crashes(text, moment, usual);
    if (__real_LLVMFuzzerCustomMutator) {
        text->size =
            __real_LLVMFuzzerCustomMutator(text->bytes, text->size, text->room, (unsigned)roll());
        return;
    }
    if (is_plain) {
        text->size =
            LLVMFuzzerMutate(text->bytes, text->size, least(text->room, text->size + KEPT_BYTES));
        return;
    }
    other = one_in(2) ? any_kept(target, &edge) : NULL;
    other = other ? other : &donors[below(least(mutations, DONORS))];
    donor = (Text){other->bytes, other->size, KEPT_BYTES};
    if (without_edits || one_in(is_binary(text) ? 2 : 3))
        text->size = LLVMFuzzerMutate(text->bytes, text->size, least(text->room, text->size + 128));
    else
        edit(text);
}

size_t __wrap_LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Text text = {data, size, room};
    double moment = about_now();

    if (!pool)
        begin();
    else if (!is_observed)
        note_input(last.bytes, last.size);
    if (!mutations)
        fuzzer = SYS(getpid);
    random_state = (random_state + seed) | 1;
    if (job && restored >= lost)
        restored = queue->count;
    if (!without_checkpoints && checkpoint(moment)) {
        random_state += (uint64_t)(now() * 1e9) << 1;
        moment = about_now();
        note_crash();
        charge_parent(moment);
        if (job)
            resume_solver();
    }
    if (size && size <= KEPT_BYTES && !is_slow && (mutations < DONORS || one_in(32)))
        keep(&donors[mutations < DONORS ? mutations : below(DONORS)], &text);
    if (++mutations % 8192 == 0)
        write_reached(reached_path);

    pool->current_edge = MOST_EDGES;
    if (job)
        charge_solver(moment, usual);
    if (!job || !(restore_entry(&text) || next_variant(&text)))
        mutate(&text, moment);
    if (!text.size && !__real_LLVMFuzzerCustomMutator)
        data[text.size++] = '\n';
    last.size = 0;
    if (!is_observed && text.size <= KEPT_BYTES)
        keep(&last, &text);
    limit_run(usual);
    return text.size;
}
