/* Recordings that are written by hand, so that every time is known: what call sites, samples and
 * threads' waits become, and what is found in them. Times here are in milliseconds. */
#include "recorded.h"

#include "formats/recording/stacks.h"
#include "layup/record/layout.h"

#include <inttypes.h>
#include <stdio.h>

enum { MS = 1000000 };
enum { INIT = 1, ALLREDUCE, FINALIZE, START, END, PARALLEL, BARRIER, TASK, MUTEX, STATE_END };
static const char *const states[STATE_END][2] = {
    [INIT] = {"MPI_Init", "MPI"},     {"MPI_Allreduce", "MPI"},
    {"MPI_Finalize", "MPI"},          {THREAD_START_STATE, "pthread"},
    {THREAD_END_STATE, "pthread"},    {PARALLEL_STATE, "OpenMP"},
    {BARRIER_STATE, "OpenMP"},        {TASK_STATE, "OpenMP"},
    {"pthread_mutex_lock", "pthread"}};

/* Places, and frames of samples: main calls common and extra, which both call dot. */
enum { SITE_A = 1, SITE_B, THE_LOCK };
enum { IN_COMMON = 3, IN_EXTRA = 5 };
#define MODULE "m 11 /gone/app\n"
#define CALLS MODULE "f 0 1 a0\nf 0 1 b0\nf 0 1 c0\n"
#define FRAMES MODULE "f 0 1 10\nf 1 1 20\nf 2 1 40\nf 1 1 30\nf 4 1 40\n"
#define NAMES                                                                           \
    "11\ta0\tapp.c:7\tmain\tsolve\n11\tb0\t\t_ZN4Mesh6refineEi\n11\tc0\t\ttable_lock\n" \
    "11\t10\t\tmain\n11\t20\t\tcommon\n11\t30\t\textra\n11\t40\t\tdot.isra.0\n"

static struct {
    struct buffer file, records, samples;
    uint32_t thread_count;
    int time;
} process;

static void put(uint64_t type, uint64_t value)
{
    buffer_add_varint(&process.records, type);
    buffer_add_varint(&process.records, value);
}

static uint64_t step_to(int time)
{
    uint64_t step = (uint64_t)(time - process.time) * MS;
    process.time = time;
    return step;
}

static void begin(int state, int time, int site)
{
    if (!process.records.size) {
        put(RECORD_THREAD_ID, 100 + process.thread_count);
        for (int i = INIT; i < STATE_END; i++) {
            put(RECORD_STATE, (uint64_t)i);
            buffer_add_varint(&process.records, NO_COLOUR);
            for (int k = 0; k < 2; k++)
                buffer_printf(&process.records, "%c%s", (char)strlen(states[i][k]), states[i][k]);
        }
    }
    put(RECORD_BEGIN, (uint64_t)state);
    buffer_add_varint(&process.records, step_to(time));
    if (site)
        put(RECORD_SITE, (uint64_t)site);
}

static void end(int time)
{
    put(RECORD_END, step_to(time));
}

static void call(int state, int from, int to, int site)
{
    begin(state, from, site);
    if (state == ALLREDUCE) {
        put(RECORD_FIELDS, 1);
        buffer_add_signed(&process.records, 0);
    }
    end(to);
}

/* One in the middle of every 10 ms. */
static void sample(int frame, int from, int to)
{
    for (int64_t time = from + 5; time < to; time += 10)
        buffer_printf(&process.samples, "s %x %" PRIx64 " %x\n", 100 + process.thread_count,
                      time * MS, frame);
}

static void finish_thread(void)
{
    static const char zeros[RECORDING_UNIT];
    struct recording_block block = {RECORDING_BLOCK_MAGIC, .thread = process.thread_count++};
    block.used = (uint32_t)(sizeof block + process.records.size);
    block.size = (block.used / RECORDING_UNIT + 1) * RECORDING_UNIT;
    buffer_add(&process.file, &block, sizeof block);
    buffer_add_text(&process.file, buffer_text(&process.records));
    buffer_add(&process.file, zeros, block.size - block.used);
    buffer_free(&process.records);
    process.time = 0;
}

static void save(const char *folder, const char *name, int rank, struct text head,
                 struct buffer *rest)
{
    char path[64];
    snprintf(path, sizeof path, name, folder, rank);
    struct buffer all = {0};
    buffer_add_text(&all, head);
    buffer_add_text(&all, buffer_text(rest));
    scratch_file(path, buffer_text(&all));
    buffer_free(&all);
    buffer_free(rest);
}

static void finish_process(const char *folder, int rank)
{
    struct recording_header header = {.version = RECORDING_VERSION,
                                      .flags = RECORDING_HAS_MAIN,
                                      .size = sizeof header + process.file.size,
                                      .job = 1,
                                      .rank = rank,
                                      .node = "n"};
    memcpy(header.magic, RECORDING_MAGIC, sizeof header.magic);
    run_shell("mkdir -p %s/stacks", folder);
    save(folder, "%s/n-%d-0.lrec", rank, (struct text){(const char *)&header, sizeof header},
         &process.file);
    save(folder, "%s/stacks/n-%d-0.samples", rank, TEXT(FRAMES), &process.samples);
    save(folder, "%s/stacks/n-%d-0.calls", rank, TEXT(CALLS), &process.samples);
    save(folder, "%s/stacks/names", rank, TEXT(NAMES), &process.samples);
    process.thread_count = 0;
}

static const char *findings_of(const char *folder)
{
    return RUN_LAYUP("findings", folder, "--format", "json").out;
}

static const char *report_of(const char *folder, const char *report)
{
    return run_shell("$LAYUP stats %s --report %s --format csv | tr -d '\"\\r' | tr , '\\t'",
                     folder, report)
        .out;
}

/* In each of 10 steps all ranks spend 100 ms in common, and rank 1 then 50 ms in extra. */
static void write_straggler(const char *folder, bool samples_all)
{
    for (int rank = 0; rank < 3; rank++) {
        call(INIT, 0, 10, 0);
        for (int time = 10; time < 1610; time += 160) {
            int ready = time + (rank == 1 ? 150 : 100);
            if (rank == 1 || samples_all) {
                sample(IN_COMMON, time, time + 100);
                sample(IN_EXTRA, time + 100, ready);
            }
            call(ALLREDUCE, ready, time + 160, time < 330 ? SITE_B : SITE_A);
        }
        call(FINALIZE, 1610, 1620, 0);
        finish_thread();
        finish_process(folder, rank);
    }
}

static void a_straggler_is_traced_to_its_function(void **state)
{
    write_straggler("slow", true);
    assert_contains(findings_of("slow"),
                    "Rank 1 spent an estimated 500.000 ms more in dot (within extra)");
    assert_contains(report_of("slow", "waits"),
                    "MPI_Allreduce in solve at app.c:7\t0.000000\t0.000000\t0.800000\n"
                    "MPI_Allreduce in Mesh::refine at app+0xb0\t0.000000\t0.000000\t0.200000\n");
    const char *tree = report_of("slow", "calltree");
    assert_contains(tree, "~main;~extra;~dot\t~0.500000\t~0.500000\tn/a\n");
    assert_contains(tree, "MPI_Allreduce in solve at app.c:7\t1.040000\t1.040000\t24\n");
    assert_contains(RUN_LAYUP("stats", "slow", "--report", "calltree", "--view", "rank", "--rows",
                              "0,1", "--format", "csv")
                        .out,
                    "~1.000000,~1.500000,~-0.500000");
}

static void no_function_is_blamed_where_the_others_lack_samples(void **state)
{
    write_straggler("lone", false);
    assert_contains(findings_of("lone"), "\"straggler\"");
    assert_null(strstr(findings_of("lone"), "1.500 s more"));

    write_straggler("none", false);
    run_shell("rm none/stacks/*.samples");
    assert_contains(findings_of("none"), "and MPI_Allreduce in Mesh::refine at app+0xb0");
}

static void names_may_come_late_or_be_damaged(void **state)
{
    write_straggler("late", true);
    run_shell("mv late/stacks/names names; printf 's 64 ff' >>late/stacks/n-0-0.samples");
    assert_contains(report_of("late", "calltree"), "MPI_Allreduce at app+0xa0\t");
    assert_string_equal(warnings_about("late"), "");
    run_shell("mv names late/stacks; printf 'f 9 1 0\\n' >>late/stacks/n-1-0.calls");
    assert_contains(report_of("late", "calltree"), "MPI_Allreduce in solve at app.c:7\t");
    assert_contains(warnings_about("late"), "stacks/n-1-0.calls is damaged at line 5");
}

/* Two stretches of 1 and 3 ms take turns, so most have no sample. Then the thread sleeps. */
static void short_stretches_borrow_and_a_sleep_stays_running(void **state)
{
    call(INIT, 0, 3, SITE_B);
    for (int time = 3, turn = 0; time < 603; time += 6, turn++) {
        if (turn % 10 == 0)
            buffer_printf(&process.samples, "s 64 %x %x\n", time * MS + 1, IN_EXTRA);
        if (turn % 3 == 0)
            buffer_printf(&process.samples, "s 64 %x %x\n", (time + 3) * MS, IN_COMMON);
        call(ALLREDUCE, time + 1, time + 2, SITE_A);
        call(ALLREDUCE, time + 5, time + 6, SITE_B);
    }
    call(FINALIZE, 1603, 1604, 0);
    finish_thread();
    finish_process("fine", 0);
    const char *tree = report_of("fine", "calltree");
    assert_contains(tree, "~main;~common\t~0.300000");
    assert_contains(tree, "~main;~extra\t~0.100000");
    assert_contains(
        RUN_LAYUP("stats", "fine", "--table", "rank/type", "--hide", "~*", "--hide", "MPI_*").out,
        "1.000000");
}

/* 5 times, `serial` ms on the main thread, and a region in which it works 20 ms and the other 100.
 * With tasks, the main thread fills its wait. */
static void write_team(const char *folder, int serial, bool has_tasks)
{
    int length = serial + 100;
    for (int thread = 0; thread < 2; thread++) {
        if (thread == 0)
            call(START, 0, 0, 0);
        for (int time = serial; time < 5 * length; time += length) {
            if (thread == 0)
                sample(IN_EXTRA, time - serial, time);
            begin(PARALLEL, time, SITE_A);
            put(RECORD_REGION, (uint64_t)time + 1);
            if (thread == 0) {
                begin(BARRIER, time + 20, SITE_A);
                if (has_tasks)
                    call(TASK, time + 20, time + 100, SITE_B);
                end(time + 100);
            }
            end(time + 100);
        }
        finish_thread();
    }
    finish_process(folder, 0);
}

static void an_uneven_loop_and_a_serial_section(void **state)
{
    write_team("loop", 0, false);
    assert_contains(findings_of("loop"),
                    "parallel region in solve at app.c:7. Over 5 rounds, the busiest thread of "
                    "each worked 500.000 ms, against a mean of 300.000 ms.");
    assert_contains(RUN_LAYUP("findings", "loop").out,
                    "1. thread-imbalance, costing 400.000 ms; a cure would save about 200.000 ms");
    assert_contains(report_of("loop", "efficiency"), "threads\t0.6\t0.6\t1\n");

    write_team("tasks", 0, true);
    assert_contains(RUN_LAYUP("findings", "tasks").out, "Nothing stands out");

    write_team("serial", 100, true);
    assert_contains(RUN_LAYUP("findings", "serial").out,
                    "1. serial-section, costing 500.000 ms; a cure would save about 250.000 ms");
    assert_contains(findings_of("serial"),
                    "An estimated 500.000 ms of that was in dot (within extra).");
}

/* Two threads take turns with a lock, for 50 ms each. */
static void a_contended_lock(void **state)
{
    for (int thread = 0; thread < 2; thread++) {
        call(START, 0, 0, 0);
        for (int time = 50 * thread; time < 500; time += 100) {
            begin(MUTEX, time, SITE_A);
            put(RECORD_LOCK, THE_LOCK);
            buffer_add_varint(&process.records, 0x4c0);
            put(RECORD_WOKEN, !thread);
            buffer_add_signed(&process.records, 49 * MS);
            buffer_add_varint(&process.records, SITE_B);
            end(time + 50);
        }
        call(END, 500, 500, 0);
        finish_thread();
    }
    finish_process("lock", 0);
    assert_contains(RUN_LAYUP("findings", "lock").out,
                    "1. lock, costing 500.000 ms; a cure would save about 250.000 ms");
    assert_contains(
        findings_of("lock"),
        "2 threads waited 500.000 ms for the lock table_lock, in 10 waits. The longest was "
        "pthread_mutex_lock in solve at app.c:7, until it was released by Mesh::refine.");
    assert_string_equal(answer("lock", "SELECT count(*) FROM arrows"), "10\n");
}

/* The other thread waits for a lock from 100 ms on, and the main one from `since`. */
static void write_standstill(const char *folder, int since)
{
    for (int thread = 0; thread < 2; thread++) {
        call(START, 0, 0, 0);
        begin(MUTEX, thread ? 100 : since, SITE_A);
        put(RECORD_LOCK, thread ? THE_LOCK : 0);
        buffer_add_varint(&process.records, thread ? 0x4c0 : 0x500);
        finish_thread();
    }
    finish_process(folder, 0);
    call(START, 2000, 2001, 0);
    finish_thread();
    finish_process(folder, 1);
}

static void a_deadlock_of_threads(void **state)
{
    write_standstill("dead", 501);
    assert_contains(findings_of("dead"),
                    "every thread of rank 0 was blocked for the last 1.500 s. Thread 0 waited for "
                    "0x500 in solve at app.c:7. Thread 1 waited for table_lock in solve");
    write_standstill("alive", 1900);
    assert_null(strstr(findings_of("alive"), "deadlock"));
}

static void symbols_become_plain_names(void **state)
{
    static const char *const cases[][2] = {
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
        {"_ZNK3Vec3dotIdEET_RKS_", "Vec::dot"},
        {"_ZN12_GLOBAL__N_14stepEv.cold", "step"},
        {"_ZN3VecltERKS_", "Vec::operator<"},
        {"_Znwm", "operator new"},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda#1}::operator()"},
        {"_Z5solvev._omp_fn.2", "solve._omp_fn.2"},
        {"__physics_MOD_relax", "physics::relax"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"libz.so.1+0x5d80", "libz.so.1+0x5d80"},
        {"_Zbroken", "_Zbroken"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(plain_function_name(text_of(cases[i][0]), &arena), cases[i][1]);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_straggler_is_traced_to_its_function),
        cmocka_unit_test(no_function_is_blamed_where_the_others_lack_samples),
        cmocka_unit_test(names_may_come_late_or_be_damaged),
        cmocka_unit_test(short_stretches_borrow_and_a_sleep_stays_running),
        cmocka_unit_test(an_uneven_loop_and_a_serial_section),
        cmocka_unit_test(a_contended_lock),
        cmocka_unit_test(a_deadlock_of_threads),
        cmocka_unit_test(symbols_become_plain_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
