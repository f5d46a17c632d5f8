#include "recorded.h"

#include "cli/launch/mpi_choice.h"
#include "support/pty_screen.h"

#include <signal.h>

static void input_output_and_status_pass_through(void **state)
{
    struct outcome outcome = run_shell(
        "echo in | $LAYUP record -o through sh -c 'cat; echo \"$@\" >&2; exit 7' sh -o --help");
    assert_int_equal(outcome.status, 7);
    assert_string_equal(outcome.out, "in\n");
    assert_true(text_starts(text_of(outcome.errors), "-o --help\n"));
    assert_contains(outcome.errors, "nothing was recorded: the command shows no sign of MPI");
    assert_int_not_equal(run_shell("test -e through").status, 0);
}

static void signals_are_passed_on(void **state)
{
    struct outcome outcome =
        run_shell("mkfifo ready; $LAYUP record sh -c 'trap \"exit 5\" TERM; echo >ready; "
                  "while :; do sleep 0.02; done' & read -r line <ready; kill $!; wait $!");
    assert_int_equal(outcome.status, 5);
}

static void a_signal_to_the_group_arrives_once(void **state)
{
    assert_string_equal(
        run_shell("setsid -w $LAYUP record -o group -- '%s' group-signal", SCENES).out, "1\n");
}

static void ctrl_c_ends_the_program_and_leaves_the_summary(void **state)
{
    struct pty *pty = pty_start(
        80, 24, "stty -echo; echo ready; exec $LAYUP record -o keys '%s' on-request", SCENES);
    pty_expect(pty, "ready");
    pty_type(pty, "step\n");
    pty_expect(pty, "step");
    pty_type(pty, "\003");
    pty_expect(pty, "to view it: layup keys");
    assert_int_equal(pty_wait(pty), 128 + 2);
    pty_free(pty);
}

/* The job records something, talks, and then takes its exit status from the pipe FOLDER.status. */
static struct pty *start_viewed_job(const char *folder)
{
    struct pty *pty = pty_start(100, 24,
                                "mkfifo %s.status; exec $LAYUP record --view -o %s sh -c '\"$0\" "
                                "plain 3; echo chatter; cat; read -r s <$1.status; echo last words "
                                ">&2; exit $s' '%s' %s",
                                folder, folder, SCENES, folder);
    pty_expect(pty, "job running: q leaves the job running");
    pty_expect(pty, "work");
    return pty;
}

static void the_viewer_tells_how_the_job_ended(void **state)
{
    struct pty *pty = start_viewed_job("fails");
    run_shell("echo 3 >fails.status");
    pty_expect(pty, "job failed (exit 3): recorded 1 process");
    pty_type(pty, "l");
    pty_expect(pty, "job failed (exit 3)  w/s zoom");
    assert_null(text_find(pty_output(pty), "chatter"));
    pty_type(pty, "q");
    pty_expect(pty, "last words");
    pty_expect(pty, "output is in fails/log/output.txt");
    assert_int_equal(pty_wait(pty), 3);
    assert_true(pty_is_restored(pty));
    pty_free(pty);
    assert_string_equal(run_shell("cat fails/log/output.txt").out, "chatter\nlast words\n");
    assert_string_equal(counts_by_state("fails"), "work,3\n");
}

static void the_job_outlives_the_viewer(void **state)
{
    struct pty *pty = start_viewed_job("outlives");
    pty_type(pty, "\003");
    pty_expect(pty, "the command runs on");
    run_shell("echo 0 >outlives.status");
    pty_expect(pty, "to view it: layup outlives");
    assert_int_equal(pty_wait(pty), 0);
    pty_free(pty);
}

static void a_signal_ends_the_job_and_its_viewer(void **state)
{
    struct pty *pty = start_viewed_job("ended");
    kill(pty_process(pty), SIGTERM);
    pty_expect(pty, "to view it: layup ended");
    assert_int_equal(pty_wait(pty), 128 + SIGTERM);
    assert_true(pty_is_restored(pty));
    pty_free(pty);
}

static void with_nothing_to_view_the_output_is_shown(void **state)
{
    struct pty *pty =
        pty_start(100, 24, "exec $LAYUP record --view -o none sh -c 'echo $((6*7))x'");
    pty_expect(pty, "42x");
    pty_expect(pty, "nothing was recorded");
    assert_int_equal(pty_wait(pty), 0);
    pty_free(pty);

    struct outcome batch = RUN_LAYUP("record", "--view", "-o", "batch", "sh", "-c", "echo out");
    assert_string_equal(batch.out, "out\n");
    assert_contains(batch.errors, "--view needs a terminal");
}

static void an_earlier_recording_is_never_replaced(void **state)
{
    assert_contains(record_scene("'my run'", "plain 3").errors, "to view it: layup 'my run'\n");
    struct outcome again = record_scene("'my run'", "plain 4");
    assert_int_equal(again.status, 2);
    assert_contains(again.errors, "already holds a recording");
    assert_string_equal(counts_by_state("my run"), "work,3\n");

    assert_contains(RUN_LAYUP("record", SCENES, "plain", "1").errors, "layup layup-run\n");
    assert_contains(RUN_LAYUP("record", SCENES, "plain", "2").errors, "layup layup-run-2\n");
    assert_string_equal(counts_by_state("layup-run"), "work,1\n");
}

static void the_program_runs_even_if_the_folder_cannot_be_written(void **state)
{
    scratch_file("file", TEXT(""));
    struct outcome outcome = record_scene("file/run", "limited 1000000");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "0\n");
    assert_contains(outcome.errors, "the command runs unrecorded\n");
    assert_string_equal(strchr(outcome.errors, '\n'), "\n");
}

static void mistakes_are_explained(void **state)
{
    assert_int_equal(RUN_LAYUP("record").status, 2);
    assert_contains(RUN_LAYUP("record", "--without", "io,mpi", "true").errors, "'mpi' is none of");
    struct outcome missing = RUN_LAYUP("record", "--", "./absent");
    assert_int_equal(missing.status, 127);
    assert_contains(missing.errors, "cannot run ./absent");
    assert_contains(run_shell("PMI_RANK=1 PMI_SIZE=4 $LAYUP record true").errors,
                    "before the launcher");
}

#define MPI_OF(...) mpi_of_command((const char *const[]){__VA_ARGS__, NULL})

static void the_program_chooses_the_mpi_before_the_launcher(void **state)
{
    scratch_file("app.c", TEXT("int main(void) { return 0; }\n"));
    struct outcome built = run_shell(
        "%s -shared -Wl,-soname,libmpich.so.12 app.c -o libmpich.so && "
        "%s app.c -Wl,--no-as-needed libmpich.so -o app && head -c 200 app >cut && "
        "printf '#!/bin/sh\\necho \"$@\"' >orterun && chmod +x orterun cut && ln -s orterun mpirun",
        C_COMPILER, C_COMPILER);
    assert_int_equal(built.status, 0);
    const char *app = scratch_path("app"), *mpirun = scratch_path("mpirun");
    assert_int_equal(MPI_OF(mpirun, "-n", "2", "env", "A=1", app), MPI_MPICH);
    assert_int_equal(MPI_OF(mpirun, "-n", "2", "sh", "job.sh"), MPI_OPENMPI);
    assert_int_equal(MPI_OF("sh", scratch_path("cut"), scratch_path("app.c")), MPI_UNKNOWN);
    struct buffer script = {0};
    buffer_printf(&script, "cd /; exec '%s' 5", app);
    assert_int_equal(MPI_OF("sh", "-c", buffer_string(&script)), MPI_MPICH);
    buffer_free(&script);

    assert_string_equal(RUN_LAYUP("record", "--mpi", "none", "--without", "samples,threads,io",
                                  mpirun, "a", ":", "b")
                            .out,
                        "-x LAYUP_RECORD_JOB -x LAYUP_RECORD_DIR a : "
                        "-x LAYUP_RECORD_JOB -x LAYUP_RECORD_DIR b\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_output_and_status_pass_through),
        cmocka_unit_test(signals_are_passed_on),
        cmocka_unit_test(a_signal_to_the_group_arrives_once),
        cmocka_unit_test(ctrl_c_ends_the_program_and_leaves_the_summary),
        cmocka_unit_test(the_viewer_tells_how_the_job_ended),
        cmocka_unit_test(the_job_outlives_the_viewer),
        cmocka_unit_test(a_signal_ends_the_job_and_its_viewer),
        cmocka_unit_test(with_nothing_to_view_the_output_is_shown),
        cmocka_unit_test(an_earlier_recording_is_never_replaced),
        cmocka_unit_test(the_program_runs_even_if_the_folder_cannot_be_written),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(the_program_chooses_the_mpi_before_the_launcher),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
