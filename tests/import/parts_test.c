/* Portable files, and imports that are divided among tasks. */
#include "support/made_trace.h"

/* Eight ranks of the stencil sample in a file each, and one more with arrows, instants, counters.
 */
static int make_traces(void **state)
{
    return run_shell("rm -rf traces parts; mkdir traces; cp %s traces; gzip -dc %s |"
                     "awk -F, 'NR == 1 { head = $0; next } { file = \"traces/rank\" $2 \".csv\" }"
                     "         !seen[file]++ { print head >file } { print >file }'",
                     source_path("sample-logs/training.json.gz"),
                     source_path("sample-logs/heat.csv.gz"))
        .status;
}

static const char *answers_of(const char *trace)
{
    struct outcome outcome =
        run_shell("t='%s --align start'; $LAYUP info $t --format json && $LAYUP stats $t &&"
                  "$LAYUP stats $t --from 10ms --to 3s --table rank:category/cpu/count &&"
                  "$LAYUP show $t --size 100x40 --view node:cpu | tail -n +2",
                  trace);
    assert_string_equal(outcome.errors, "");
    assert_contains(outcome.out, "stencil");
    return outcome.out;
}

static void a_portable_file_opens_without_its_sources(void **state)
{
    const char *expected = answers_of("traces");
    assert_int_equal(
        run_shell("$LAYUP import traces -o run.layup && rm -r traces cache && mv run.layup renamed")
            .status,
        0);
    assert_string_equal(answers_of("renamed"), expected);
    assert_int_not_equal(run_shell("test -e cache").status, 0);
}

static void a_trace_is_never_overwritten(void **state)
{
    struct outcome outcome = RUN_LAYUP("import", "traces", "-o", "traces/rank0.csv");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.errors, "is not a layup file");
}

static void parts_give_the_answers_of_one_import(void **state)
{
    const char *expected = answers_of("traces");
    static const int counts[] = {1, 4, 11}; /* the last leaves two parts without a file */
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        assert_int_equal(run_shell("rm -rf parts; for ((k = 0; k < %d; k++)); do "
                                   "$LAYUP import traces --shard $k/%d -o parts/ || exit; done",
                                   counts[i], counts[i])
                             .status,
                         0);
        assert_string_equal(answers_of("parts"), expected);
    }
}

static void a_missing_part_is_named_and_a_rerun_makes_only_that(void **state)
{
    const char *import_all = "for k in 0 1 2; do $LAYUP import traces --shard $k/3 -o parts; done";
    run_shell("%s; rm parts/part-1-of-3.layup", import_all);
    struct outcome outcome = RUN_LAYUP("info", "parts");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "part-1-of-3.layup is missing");
    outcome = run_shell("$LAYUP stats parts/*");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.errors, "part-1-of-3.layup is missing");

    assert_string_equal(
        run_shell("%s", import_all).out,
        "part 0 of 3: already there\npart 1 of 3: imported\npart 2 of 3: already there\n");
    assert_string_equal(
        run_shell("tail -1 traces/rank0.csv >>traces/rank0.csv; %s", import_all).out,
        "part 0 of 3: imported\npart 1 of 3: imported\npart 2 of 3: imported\n");
    assert_contains(
        run_shell("$LAYUP import traces --shard 0/2 -o parts; $LAYUP info parts").errors,
        "different imports");
}

static void mpirun_gives_each_task_its_part(void **state)
{
    if (run_shell("command -v mpirun.mpich").status != 0)
        skip();
    assert_int_equal(
        run_shell("mpirun.mpich -n 3 $LAYUP import traces --shard auto -o parts/").status, 0);
    assert_string_equal(run_shell("ls -A parts").out,
                        "part-0-of-3.layup\npart-1-of-3.layup\npart-2-of-3.layup\n");
    assert_string_equal(answers_of("parts"), answers_of("traces"));
}

static void slurm_arrays_and_steps_combine(void **state)
{
    const char *array = "SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=3 SLURM_ARRAY_TASK_COUNT=3 "
                        "SLURM_ARRAY_TASK_ID=3";
    const char *import = "$LAYUP import traces --shard auto -o parts";
    assert_string_equal(run_shell("env -i %s SLURM_PROCID=0 SLURM_NTASKS=4 %s", array, import).out,
                        "part 2 of 3: imported\n");
    /* As when one failed task is submitted again. */
    struct outcome outcome = run_shell(
        "env -i SLURM_ARRAY_TASK_{ID,MIN,MAX}=2 SLURM_ARRAY_TASK_COUNT=1 %s; ls parts", import);
    assert_contains(outcome.errors, "say --shard K/3");
    assert_string_equal(outcome.out, "part-2-of-3.layup\n");
    assert_string_equal(
        run_shell("rm -r parts; env -i %s SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 %s", array, import)
            .out,
        "part 5 of 6: imported\n");
    assert_int_equal(run_shell("env -i %s", import).status, 2);
}

/* Each rank's log holds only its own half of a message. */
static void arrows_meet_across_parts(void **state)
{
    const char *paths[2];
    struct error err;
    for (int rank = 0; rank < 2; rank++) {
        paths[rank] = scratch_path(rank ? "1.layup" : "0.layup");
        struct builder_setup setup = {paths[rank], scratch_path(""), 1, .is_joinable = true};
        struct made_trace made = made_trace_start_with(setup);
        uint32_t thread = made_trace_thread(&made, rank, 0);
        uint32_t kind = sink_named_kind(made.sink, rank ? TEXT("MPI_Recv") : TEXT("MPI_Send"),
                                        TEXT(""), NO_CPU);
        sink_interval(made.sink, thread, kind, (struct range){0, 10}, NULL);
        sink_arrow_end(made.sink,
                       &(struct arrow_end){message_key(0, 0, 1, 7), rank ? END_RECEIVE : END_SEND,
                                           ARROW_MESSAGE, thread, kind, 5});
        store_close(made_trace_open(&made));
    }
    struct store *store = open_trace_with((struct import_request){paths, 2}, &err);
    require_ok(store, &err);
    assert_int_equal(store_trace(store)->arrow_count, 1);
    assert_string_equal(intervals_of(store), "0:0 MPI_Send 0 10\n1:0 MPI_Recv 0 10\n");
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_portable_file_opens_without_its_sources, make_traces),
        cmocka_unit_test_setup(a_trace_is_never_overwritten, make_traces),
        cmocka_unit_test_setup(parts_give_the_answers_of_one_import, make_traces),
        cmocka_unit_test_setup(a_missing_part_is_named_and_a_rerun_makes_only_that, make_traces),
        cmocka_unit_test_setup(mpirun_gives_each_task_its_part, make_traces),
        cmocka_unit_test_setup(slurm_arrays_and_steps_combine, make_traces),
        cmocka_unit_test(arrows_meet_across_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
