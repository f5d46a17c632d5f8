/* The cache, as the commands use it. */
#include "support/testing.h"

#include "layup/base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *states_in(const char *path)
{
    struct outcome outcome = RUN_LAYUP("stats", path, "--table", "type/all/count");
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void a_second_open_reads_no_trace(void **state)
{
    const char *path = scratch_file("same.csv", TEXT("state,start,end\nfirst,0,1\n"));
    int watch = inotify_init1(IN_NONBLOCK);
    require(watch >= 0 && inotify_add_watch(watch, path, IN_ACCESS) >= 0);
    char events[4096];
    assert_contains(states_in(path), "first");
    assert_true(read(watch, events, sizeof events) > 0);
    assert_contains(states_in(path), "first");
    assert_true(read(watch, events, sizeof events) < 0);
    close(watch);
}

static void a_changed_trace_is_read_again(void **state)
{
    const char *path = scratch_file("changing.csv", TEXT("state,start,end\nolder,0,1\n"));
    assert_contains(states_in(path), "older");

    /* In place and to the same size, so that only the file's time tells. */
    struct stat status;
    int file = open(path, O_WRONLY);
    require(file >= 0 && fstat(file, &status) == 0);
    require(write_fully_at(file, "newer", 5, strlen("state,start,end\n")));
    status.st_mtim.tv_sec++;
    require(futimens(file, (struct timespec[]){status.st_atim, status.st_mtim}) == 0);
    close(file);
    assert_contains(states_in(path), "newer");
}

static void other_reading_options_read_again(void **state)
{
    const char *path = scratch_file("unit.csv", TEXT("state,start,end\na,0,2\n"));
    assert_contains(RUN_LAYUP("info", path, "--format=json").out, "\"span_s\":2,");
    assert_contains(RUN_LAYUP("info", path, "--format=json", "--unit=ms").out, "\"span_s\":0.002,");
}

/* Gives the write end of a pipe that a new `layup info -` reads. */
static int start_import(const char *cache, pid_t *child)
{
    int ends[2];
    require(pipe2(ends, O_CLOEXEC) == 0);
    *child = fork();
    require(*child >= 0);
    if (*child == 0) {
        signal(SIGINT, SIG_DFL);
        signal(SIGHUP, SIG_DFL);
        setenv("LAYUP_CACHE_DIR", cache, 1);
        dup2(ends[0], STDIN_FILENO);
        execl(LAYUP_PROGRAM, "layup", "info", "-", (char *)NULL);
        _exit(127);
    }
    close(ends[0]);
    return ends[1];
}

static void an_interrupted_import_leaves_nothing(void **state)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct buffer rows = {0};
    buffer_add_string(&rows, "thread,state,start,end\n");
    for (int i = 0; i < 100000; i++)
        buffer_printf(&rows, "0,work,%d,%d\n", i, i + 1);

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        pid_t child;
        int feed = start_import(scratch_path("interrupted"), &child);
        /* Far more than a pipe holds, so the import is under way when this returns. */
        require(write_fully(feed, rows.data, rows.size));
        int status;
        require(kill(child, signals[i]) == 0 && waitpid(child, &status, 0) == child);
        close(feed);
        assert_true(WIFSIGNALED(status));
        assert_int_equal(WTERMSIG(status), signals[i]);
        assert_string_equal(run_shell("find interrupted ! -type d").out, "");
    }
    buffer_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_open_reads_no_trace),
        cmocka_unit_test(a_changed_trace_is_read_again),
        cmocka_unit_test(other_reading_options_read_again),
        cmocka_unit_test(an_interrupted_import_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
