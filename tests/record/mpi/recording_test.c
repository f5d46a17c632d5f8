/* Records real jobs of one MPI, and holds each recording against the job's own account. */
#include <stdlib.h>
#include <string.h>
#ifdef FAMILY
#include "support/testing.h"

#define JOB "'" PROGRAMS "/job-" FAMILY "'"
#define PROBES "'" PROGRAMS "/probes-" FAMILY "'"
#define MPIRUN "'" LAUNCHER "'"
#define RECORD_ALL "\"$LAYUP\" record -o run -- " MPIRUN
/* What these two add depends on timing. */
#define RECORD "\"$LAYUP\" record -o run --without samples,io -- " MPIRUN

#define FIELD(name) "json_extract(attributes, '$." name "')"

static struct outcome run_afresh(const char *command)
{
    return run_shell("rm -rf run account.*; %s", command);
}

static const char *succeed(const char *command)
{
    struct outcome outcome = run_afresh(command);
    if (outcome.status != 0)
        test_stop(__FILE__, __LINE__, "%s: %d\n%s%s", command, outcome.status, outcome.out,
                  outcome.errors);
    return outcome.out;
}

/* The sorted rows, with spaces between their columns. */
static const char *ask(const char *query)
{
    scratch_file("query", text_of(query));
    struct outcome outcome =
        run_shell("\"$LAYUP\" sql run \"$(cat query)\" --format csv >answer && "
                  "tail -n +2 answer | tr -d '\\r' | tr , ' ' | sort");
    if (outcome.status != 0)
        test_stop(__FILE__, __LINE__, "%s: %s", query, outcome.errors);
    return outcome.out;
}

static const char *accounted(const char *kind, const char *filter)
{
    const char *lines = run_shell("sed -n 's/^%s //p' account.* | sort | %s", kind, filter).out;
    require(*lines);
    return lines;
}

static void check_calls_and_messages(void)
{
    assert_string_equal(ask("SELECT rank, state, sum(coalesce(" FIELD(
                            "calls") ", 1)) "
                                     "FROM intervals WHERE category = 'MPI' GROUP BY 1, 2"),
                        accounted("call", "uniq -c | awk '{print $2, $3, $1}' | sort"));
    assert_string_equal(ask("SELECT from_rank, to_rank, tag, bytes FROM arrows WHERE tag NOT NULL"),
                        accounted("message", "cat"));
    assert_contains(RUN_LAYUP("info", "run", "--format", "json").out, "\"warnings\":[]");
}

static void check_communicators(void)
{
    /* By tag: 2 halves, their 2 kinds of duplicate and 2 gatherings; 1 across, 1 merged; 4 selves;
     * 1 without rank 0. No two are the same. */
    assert_string_equal(
        ask("SELECT tag, count(DISTINCT " FIELD("communicator") ") FROM arrows "
                                                                "WHERE tag >= 60 GROUP BY 1"),
        "60 2\n61 2\n62 2\n63 2\n64 2\n65 1\n66 1\n67 4\n68 1\n");
    assert_string_equal(ask("SELECT count(DISTINCT " FIELD("communicator") ") FROM arrows"),
                        "18\n");
    assert_string_equal(ask("SELECT min(rank), max(rank), count(*) FROM intervals WHERE state IN "
                            "('MPI_Allreduce', 'MPI_File_close') GROUP BY " FIELD("communicator")),
                        "0 2 4\n1 3 4\n");
}

static void test_every_kind_of_call(void **state)
{
    succeed(RECORD " -n 4 " JOB " all");
    check_calls_and_messages();
    check_communicators();
    assert_string_equal(
        ask("SELECT rank, state, coalesce(" FIELD("root") ", -1), " FIELD(
            "bytes") " FROM intervals WHERE " FIELD("bytes") " NOT NULL AND " FIELD("tag") " IS "
                                                                                           "NULL "
                                                                                           "AND "
                                                                                           "state "
                                                                                           "NOT "
                                                                                           "LIKE "
                                                                                           "'MPI_"
                                                                                           "Wait%' "
                                                                                           "AND "
                                                                                           "state "
                                                                                           "NOT "
                                                                                           "LIKE "
                                                                                           "'MPI_"
                                                                                           "Test%"
                                                                                           "'"),
        accounted("fields", "cat"));
    /* Receives pair in the order of posting, or of matching, whichever completes first. */
    assert_string_equal(
        ask("SELECT a.tag, count(*) FROM arrows a JOIN arrows b USING (tag, to_rank) "
            "WHERE a.tag IN (15, 30) AND a.bytes = 16 AND b.bytes = 12 "
            "AND a.end_ns < b.end_ns GROUP BY 1"),
        "15 4\n30 4\n");
    assert_string_equal(ask("SELECT count(*) < 2000 FROM intervals WHERE state = 'MPI_Iprobe'"),
                        "1\n");
}

static void test_threads(void **state)
{
    succeed(RECORD_ALL " -n 2 " JOB " threads");
    check_calls_and_messages();
    assert_string_equal(ask("SELECT count(*) FROM threads"), "8\n");
}

/* These last until the job ended. */
#define UNFINISHED                                                          \
    "SELECT rank, state, coalesce(" FIELD("peer") ", -1), coalesce(" FIELD( \
        "tag") ", -1) "                                                     \
               "FROM intervals WHERE end_ns = (SELECT max(end_ns) FROM intervals)"

static void test_a_deadlock_shows_who_waits_for_whom(void **state)
{
    scratch_file("stuck", text_of("SELECT count(*) FROM intervals WHERE " FIELD(
                              "tag") " >= 10 "
                                     "AND state != 'MPI_Irecv'"));
    run_afresh(RECORD " -n 3 " JOB " deadlock & job=$!; for try in $(seq 600); do "
                      "\"$LAYUP\" sql run \"$(cat stuck)\" --format csv | grep -q '^3' && break; "
                      "sleep 0.1; done; kill $job; wait $job");
    assert_string_equal(ask(UNFINISHED), "0 MPI_Recv 1 10\n1 MPI_Wait 2 11\n2 MPI_Ssend 0 12\n");
}

static void test_an_aborted_job(void **state)
{
    assert_int_not_equal(run_afresh(RECORD " -n 2 " JOB " abort").status, 0);
    assert_string_equal(ask(UNFINISHED), "0 MPI_Abort -1 -1\n1 MPI_Sendrecv 0 2\n");
    assert_contains(RUN_LAYUP("findings", "run").out, "Rank 0 aborted the job");
}

static void test_a_killed_job(void **state)
{
    assert_int_not_equal(run_afresh(RECORD " -n 2 " JOB " kill").status, 0);
    assert_string_equal(ask(UNFINISHED), "1 MPI_Sendrecv 0 2\n");
    assert_contains(RUN_LAYUP("info", "run").out, "never ended");
    assert_contains(RUN_LAYUP("findings", "run").out, "Rank 0 probably died");
    assert_string_equal(ask("SELECT from_rank, to_rank, bytes FROM arrows"), "1 0 12\n");
}

#define ON_FAR_NODE "sh -c 'LD_PRELOAD=$0:$LD_PRELOAD exec \"$@\"' '" PROGRAMS "/libother-node.so' "
#define BACKWARD "SELECT count(*) FROM arrows WHERE end_ns < begin_ns"

static void test_a_clock_that_is_ahead_and_drifts(void **state)
{
    succeed(RECORD " -n 1 " JOB " slow-rounds : -n 1 " ON_FAR_NODE JOB " slow-rounds");
    check_calls_and_messages();
    assert_string_equal(ask("SELECT rank FROM threads WHERE node = 'far'"), "1\n");
    assert_string_equal(ask("SELECT max(end_ns) < 600e9 FROM intervals"), "1\n");
    assert_string_equal(ask(BACKWARD), "0\n");
}

static void test_ranks_that_cannot_record(void **state)
{
    assert_string_equal(succeed(RECORD " -n 1 env LAYUP_RECORD_DIR=/dev/null/none " JOB
                                       " few : -n 1 " JOB " few : -n 1 env -u LAYUP_RECORD_DIR " JOB
                                       " few"),
                        "sum 3\n");
    assert_string_equal(ask("SELECT DISTINCT rank FROM intervals"), "1\n");
}

/* The variables are those of a job with one rank on each node. */
static void test_a_node_without_the_library(void **state)
{
#define ALONE "env MPI_LOCALNRANKS=1 OMPI_COMM_WORLD_LOCAL_SIZE=1 "
    assert_string_equal(succeed(RECORD " -n 1 " ALONE JOB " few : -n 1 " ALONE ON_FAR_NODE JOB
                                       " few : -n 1 env -u LD_PRELOAD " JOB " few 2>told"),
                        "sum 3\n");
    assert_contains(run_shell("cat told").out, "only 2 of 3 ranks were recorded");
    assert_string_equal(ask("SELECT DISTINCT rank FROM intervals"), "0\n1\n");
    assert_string_equal(ask("SELECT max(end_ns) < 600e9 FROM intervals"), "1\n");
    assert_string_equal(ask(BACKWARD), "0\n");
}

/* The stand-in for ssh starts mpirun's daemon here, with an empty environment. */
static void test_a_script_that_starts_another_node(void **state)
{
    if (strcmp(FAMILY, "openmpi") != 0)
        skip();
    scratch_file("shell",
                 TEXT("#!/bin/sh\nshift\nexec env -i PATH=\"$PATH\" HOME=\"$PWD\" sh -c \"$*\"\n"));
    scratch_file("job.sh",
                 TEXT(MPIRUN " --mca plm_rsh_agent \"$PWD/shell\" --mca opal_if_do_not_resolve 1 "
                             "--mca oob_tcp_if_include lo --host far:2 \"$@\" -n 2 " JOB " few\n"));
#define RECORD_SCRIPT "chmod +x shell; \"$LAYUP\" record -o run --mpi openmpi -- sh job.sh "
    succeed(RECORD_SCRIPT "-x LC_ALL");
    check_calls_and_messages();
    succeed(RECORD_SCRIPT "--mca mca_base_env_list LC_ALL");
    check_calls_and_messages();
    assert_string_equal(run_shell("ls -A -I stacks run | grep -v lrec").out, "");
}

static void check_corner(const char *mode)
{
    struct buffer command = {0};
    buffer_printf(&command, RECORD " -n 2 " JOB " %s", mode);
    succeed(buffer_string(&command));
    buffer_free(&command);
    check_calls_and_messages();
    /* An arrow that ends at the wrong receive has another length than that receive. */
    assert_string_equal(ask("SELECT count(*) FROM arrows a JOIN intervals i ON i.rank = a.to_rank "
                            "AND i.end_ns = a.end_ns "
                            "WHERE a.tag = 70 AND i.attributes ->> 'bytes' != a.bytes"),
                        "0\n");
}

static void test_a_persistent_buffered_send(void **state)
{
    check_corner("buffered");
}

static void test_waiting_for_any_of_many(void **state)
{
    check_corner("many-requests");
}

static void test_the_calls_of_mpi_4(void **state)
{
    if (!strstr(succeed(MPIRUN " -n 1 " PROBES), "1 1 1"))
        skip();
    check_corner("mpi-4");
    assert_string_equal(
        ask("SELECT rank, attributes ->> 'peer', sum(attributes ->> 'bytes') FROM intervals "
            "WHERE state = 'MPI_Put' GROUP BY 1, 2"),
        "0  0\n0 1 12\n1  0\n1 0 12\n");
}

/* Debian's MPICH is built without them. */
static void test_spawning_and_connecting(void **state)
{
    if (strcmp(FAMILY, "openmpi") != 0)
        skip();
    check_corner("spawn");
    check_corner("connections");
}

static void test_two_launches_get_their_own_ranks(void **state)
{
    succeed("\"$LAYUP\" record -o run -- sh -c '\"$@\" & \"$@\"; wait' sh " MPIRUN " -n 2 " JOB
            " few");
    assert_string_equal(ask("SELECT from_rank, to_rank FROM arrows"), "0 1\n1 0\n2 3\n3 2\n");
    assert_string_equal(
        ask("SELECT min(rank), max(rank) FROM intervals WHERE state = 'MPI_Comm_dup' "
            "GROUP BY attributes ->> 'communicator'"),
        "0 1\n2 3\n");
}

static void test_a_receive_without_a_status_misleads_no_arrow(void **state)
{
    succeed(RECORD " -n 2 " JOB " freed-wildcard");
    assert_string_equal(ask("SELECT tag, bytes FROM arrows"), "74 20\n");
    assert_contains(RUN_LAYUP("info", "run").out, "without a status");
}

/* Each program sleeps for 0.1 s after the call that failed. */
#define GAP_AFTER(state)                                                                        \
    "SELECT min(b.begin_ns - a.end_ns) >= 1e8 FROM intervals a JOIN intervals b "               \
    "ON b.rank = a.rank AND b.begin_ns > a.begin_ns WHERE a.attributes ->> 'peer' IS NULL AND " \
    "a.state = '" state "'"

static void test_a_handler_that_jumps_out(void **state)
{
    check_corner("jumps");
    assert_string_equal(ask(GAP_AFTER("MPI_Send")), "1\n");
}

static void test_a_handler_that_throws(void **state)
{
    if (run_shell("\"$(echo " MPIRUN " | sed 's|mpirun\\([^/]*\\)$|mpicxx\\1|')\" "
                  "-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -o throws '%s'",
                  source_path("tests/record/mpi/throws.cpp"))
            .status != 0)
        skip();
    succeed(RECORD " -n 1 ./throws");
    assert_string_equal(ask("SELECT state, count(*), max(depth) FROM intervals GROUP BY 1"),
                        "MPI_Barrier 3 0\nMPI_Bcast 3 0\nMPI_Finalize 1 0\nMPI_Init 1 0\n");
    assert_string_equal(ask(GAP_AFTER("MPI_Bcast")), "1\n");
}

/* MPICH's library has MPI 4's calls, which Open MPI 4 lacks. */
static void test_a_program_finds_only_the_calls_that_its_mpi_has(void **state)
{
    assert_string_equal(succeed(MPIRUN " -n 1 env LD_PRELOAD=\"$(echo '" LIBRARIES
                                       "'/liblayup-mpi-*.so)\" " PROBES),
                        succeed(MPIRUN " -n 1 " PROBES));
}

static void test_the_other_library_passes_calls_on(void **state)
{
    if (!*run_shell("ls '" LIBRARIES "'/liblayup-mpi-*.so | grep -v " FAMILY ".so | tee other").out)
        skip();
    succeed("LD_PRELOAD=$(cat other) " MPIRUN " -n 4 " JOB " all");
    succeed(RECORD " -n 2 sh -c 'LD_PRELOAD=$(cat other):$LD_PRELOAD exec \"$0\" few' " JOB);
    check_calls_and_messages();
}

static void test_fortran(void **state)
{
    run_shell("echo " MPIRUN " | sed 's|mpirun\\([^/]*\\)$|mpif90\\1|' >compiler");
    if (run_shell("\"$(cat compiler)\" --version").status != 0)
        skip();
    for (const char *const *binding = (const char *[]){"77", "90", "2008", NULL}; *binding;
         binding++) {
        struct outcome built = run_shell("\"$(cat compiler)\" -DBINDING=%s -o fortran '%s'",
                                         *binding, source_path("tests/record/mpi/bindings.F90"));
        assert_int_equal(built.status, 0);
        assert_string_equal(succeed(RECORD " -n 2 ./fortran"), "sum 3\n");
        assert_string_equal(ask("SELECT state, count(*) FROM intervals GROUP BY 1"),
                            "MPI_Allreduce 2\nMPI_Comm_split 2\nMPI_Finalize 2\nMPI_Init 2\n"
                            "MPI_Irecv 2\nMPI_Isend 2\nMPI_Waitall 2\n");
        assert_string_equal(ask("SELECT from_rank, to_rank, tag, bytes FROM arrows"),
                            "0 1 5 12\n1 0 5 12\n");
        /* Each call's site is the program's, not the binding's. */
        assert_string_equal(
            ask("SELECT count(DISTINCT " FIELD("source") ") FROM intervals WHERE " FIELD(
                "source") " LIKE 'fortran+0x%'"),
            "7\n");
    }
}

int main(int argc, char **argv)
{
    const char *const settings[][2] = {
        {"LC_ALL", "C"},
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader,tcp"}, /* spawned worlds need tcp */
        {"OMPI_MCA_btl_tcp_if_include", "lo"},
        {"UCX_TLS", "self,sm"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], true);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_kind_of_call),
        cmocka_unit_test(test_threads),
        cmocka_unit_test(test_a_deadlock_shows_who_waits_for_whom),
        cmocka_unit_test(test_an_aborted_job),
        cmocka_unit_test(test_a_killed_job),
        cmocka_unit_test(test_a_clock_that_is_ahead_and_drifts),
        cmocka_unit_test(test_ranks_that_cannot_record),
        cmocka_unit_test(test_a_node_without_the_library),
        cmocka_unit_test(test_a_script_that_starts_another_node),
        cmocka_unit_test(test_a_persistent_buffered_send),
        cmocka_unit_test(test_waiting_for_any_of_many),
        cmocka_unit_test(test_the_calls_of_mpi_4),
        cmocka_unit_test(test_spawning_and_connecting),
        cmocka_unit_test(test_two_launches_get_their_own_ranks),
        cmocka_unit_test(test_a_receive_without_a_status_misleads_no_arrow),
        cmocka_unit_test(test_a_handler_that_jumps_out),
        cmocka_unit_test(test_a_handler_that_throws),
        cmocka_unit_test(test_a_program_finds_only_the_calls_that_its_mpi_has),
        cmocka_unit_test(test_the_other_library_passes_calls_on),
        cmocka_unit_test(test_fortran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
