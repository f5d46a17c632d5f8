/* Findings, reports, histograms, calls, SQL, steps and export, through a pseudo-terminal. */
#include "support/pty_screen.h"

#include <signal.h>

enum { RANKS = 8, STEPS = 10, SLOW_RANK = 5, MS = 1000000 };

static void press(struct pty *pty, const char *keys, const char *awaited)
{
    pty_type(pty, keys);
    pty_expect(pty, awaited);
}

/* Steps of 10 ms, each a computation and a barrier. One rank computes for 9 ms, the others for 3.
 */
static struct pty *open_run(int width, int height)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,state,start_ns,end_ns\n");
    for (int rank = 0; rank < RANKS; rank++) {
        for (int begin = 0; begin < STEPS * 10 * MS; begin += 10 * MS) {
            int middle = begin + (rank == SLOW_RANK ? 9 : 3) * MS, end = begin + 10 * MS;
            buffer_printf(&csv, "%d,sweep,%d,%d\n", rank, begin, end);
            buffer_printf(&csv, "%d,compute,%d,%d\n", rank, begin, middle);
            buffer_printf(&csv, "%d,MPI_Barrier,%d,%d\n", rank, middle, end);
        }
    }
    scratch_file("run.csv", buffer_text(&csv));
    buffer_free(&csv);
    struct pty *pty = pty_start(width, height, "exec \"$LAYUP\" --step sweep run.csv");
    pty_expect(pty, "q quit");
    return pty;
}

static void the_headline_leads_to_the_straggler(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    pty_expect(pty, "▶ Rank 5 ");
    pty_expect(pty, "\n▶5:0");
    press(pty, "E", "rank 5  thread");
    pty_expect(pty, "The evidence is");
    press(pty, "u\033", "0.0 ms – 100.0 ms");
    pty_expect(pty, "Tab pane");
    press(pty, "4", "1. straggler, costing");
    pty_expect(pty, "$ layup stats run.csv --step sweep --report");
    press(pty, "\r", "rank 5  thread");

    pty_quit(pty);
}

static void reports_are_chosen_in_three_ways(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, "5", "critical-path");
    press(pty, "jj\r", "─ concurrency ─");
    pty_expect(pty, "largest: 8");
    press(pty, ":report wai\t\r", "waits (1 of");
    pty_expect(pty, "420.000 ms █");
    press(pty, "t", "(2 of");
    press(pty, "T", "waits (1 of");
    press(pty, "b", "420.000 ms");
    pty_expect_no(pty, "█");
    press(pty, "\r", "rank 5  thread");
    press(pty, ":report device\r", "n/a: ");
    press(pty, "5", "─ Reports (type");
    press(pty, ":report nonsense\r", "No report 'nonsense'");
    pty_quit(pty);
}

static void the_list_of_reports_suits_the_trace_and_narrows(void **state)
{
    (void)state;
    struct pty *pty = open_run(160, 50);
    press(pty, "5", "returns to this list");
    pty_expect(pty, "what-if");
    pty_expect_no(pty, "kernels");
    press(pty, "wait", "─ Reports: wait ─");
    pty_expect_no(pty, "what-if");
    press(pty, "q", "No report for this trace");
    press(pty, "\177\r", "waits (1 of");
    press(pty, ":report migrations\r", "names no cpus");
    press(pty, "T", "─ steps ─"); /* past the GPU's reports */
    pty_quit(pty);
}

static void the_third_longest_call_is_a_few_keys_away(void **state)
{
    (void)state;
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,state,start_ns,end_ns\n");
    for (int i = 0; i < 1500; i++)
        buffer_printf(&csv, "%d,MPI_Wait,%d,%d\n", i % 2, i * 10000, i * 10000 + i * 7 % 1500);
    scratch_file("waits.csv", buffer_text(&csv));
    buffer_free(&csv);
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" waits.csv");
    pty_expect(pty, "q quit");
    press(pty, "/MPI_Wiat\r", "did you mean 'MPI_Wait'?");
    press(pty, "/MPI_Wait\r", "# list");
    pty_expect(pty, "1,500 matches");
    press(pty, "#", "1.499 us");
    pty_expect(pty, "1.490 us");
    press(pty, "jj\r", "■ MPI_Wait   1.497 us");

    /* The shortest is not among the longest thousand, and has no length. */
    press(pty, "#", "1.499 us");
    press(pty, "lo", "dur↓");
    press(pty, "o", "dur↑");
    pty_expect(pty, " 2 ns");
    press(pty, "\r", "■ MPI_Wait   0 ns");
    pty_quit(pty);
}

static void a_state_lists_its_instances_under_the_filter(void **state)
{
    (void)state;
    struct pty *pty = open_run(120, 30);
    press(pty, "&dur>2xs rank=4-5\r", "'2xs' is not a time");
    press(pty, "\004\0045m\r", "2 of 8 rows"); /* the cursor is on the fault */
    pty_expect(pty, "where dur>5ms rank=4-5");
    pty_expect(pty, "compute      90.000 ms");
    pty_expect(pty, "MPI_Barrier  70.000 ms");
    press(pty, "\t#", "instances of compute");
    pty_expect(pty, "All 10, by falling dur");
    press(pty, "4", "cannot take the condition");
    press(pty, "&\025\r", "1. straggler");
    pty_quit(pty);
}

static void gpu_reports_lead_to_their_evidence(void **state)
{
    (void)state;
    scratch_file("gpu.json",
                 TEXT("["
                      "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::to\",\"pid\":9,\"tid\":9,"
                      "\"ts\":0,\"dur\":30},"
                      "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::mm\",\"pid\":9,\"tid\":9,"
                      "\"ts\":40,\"dur\":20},"
                      "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"go\",\"pid\":9,\"tid\":9,"
                      "\"ts\":50,\"dur\":5,\"args\":{\"correlation\":1}},"
                      "{\"ph\":\"X\",\"cat\":\"gpu_memcpy\",\"name\":\"Memcpy "
                      "HtoD\",\"pid\":0,\"tid\":7,\"ts\":10,\"dur\":11},"
                      "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"sgemm\",\"pid\":0,\"tid\":7,"
                      "\"ts\":60,\"dur\":70,\"args\":{\"correlation\":1}},"
                      "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"ncclKernel_AllReduce\",\"pid\":"
                      "0,\"tid\":7,\"ts\":130,\"dur\":9},"
                      "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":9,\"tid\":9,\"ts\":5,\"args\":{"
                      "\"Device Id\":0,\"Bytes\":8,\"Total Allocated\":8,\"Total Reserved\":8}}]"));
    static const char *const visits[][3] = {
        {":report ops\r", "(no launch", "sgemm   70.000 us   "},
        {":report copies\r", "GB/s", "Memcpy HtoD   11.000 us   "},
        {":report collectives\r", "all-reduce", "ncclKernel_AllReduce   9.000 us   "},
        {":report memory\r", "memory (1 of", "aten::to   30.000 us   "},
    };
    for (size_t i = 0; i < COUNT_OF(visits); i++) {
        struct pty *pty = pty_start(80, 30, "exec \"$LAYUP\" gpu.json");
        pty_expect(pty, "GPU 0 busy");
        pty_expect(pty, "allocated");
        press(pty, visits[i][0], visits[i][1]);
        press(pty, "\r", visits[i][2]);
        pty_quit(pty);
    }
}

static void every_report_fits_any_size(void **state)
{
    (void)state;
    static const int sizes[][2] = {{200, 50}, {30, 8}, {3, 3}, {80, 24}};
    static const char *const reports[] = {"steps", "waits", "efficiency", "rows", "rules"};
    struct pty *pty = open_run(80, 24);
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        struct buffer keys = {0}, title = {0};
        buffer_printf(&keys, ":report %s\r", reports[i]);
        buffer_printf(&title, "─ %s ", reports[i]);
        press(pty, buffer_string(&keys), buffer_string(&title));
        for (size_t size = 0; size < COUNT_OF(sizes); size++) {
            pty_resize(pty, sizes[size][0], sizes[size][1]);
            pty_type(pty, "G$og0");
        }
        pty_expect(pty, buffer_string(&title));
        buffer_free(&keys);
        buffer_free(&title);
    }
    pty_quit(pty);
}

static void messages_are_a_matrix(void **state)
{
    (void)state;
    scratch_file("ring.paje",
                 TEXT("%EventDef PajeDefineContainerType 0\n% Alias string\n% Type string\n"
                      "% Name string\n%EndEventDef\n"
                      "%EventDef PajeDefineStateType 1\n% Alias string\n% Type string\n"
                      "% Name string\n%EndEventDef\n"
                      "%EventDef PajeCreateContainer 2\n% Time date\n% Alias string\n"
                      "% Type string\n% Container string\n% Name string\n%EndEventDef\n"
                      "%EventDef PajeSetState 3\n% Time date\n% Type string\n"
                      "% Container string\n% Value string\n%EndEventDef\n"
                      "%EventDef PajeStartLink 4\n% Time date\n% Type string\n% Container string\n"
                      "% Value string\n% StartContainer string\n% Key string\n%EndEventDef\n"
                      "%EventDef PajeEndLink 5\n% Time date\n% Type string\n% Container string\n"
                      "% Value string\n% EndContainer string\n% Key string\n%EndEventDef\n"
                      "0 R 0 rank\n1 S R state\n2 0 a R 0 rank-0\n2 0 b R 0 rank-1\n"
                      "3 0 S a work\n3 0 S b work\n4 1 L 0 m b k1\n5 2 L 0 m a k1\n"
                      "4 3 L 0 m b k2\n5 4 L 0 m a k2\n3 5 S a rest\n3 5 S b rest\n"));
    struct pty *pty = pty_start(80, 24, "exec \"$LAYUP\" ring.paje");
    pty_expect(pty, "2 rows");
    press(pty, ":report messages\r", "0 to 0: 0. The brightest shade is 2.");
    press(pty, "j", "1 to 0: 2.");
    press(pty, "l", "1 to 1: 0.");
    press(pty, "\r", "rank 1  thread");
    pty_quit(pty);
}

static void a_bucket_leads_to_each_of_its_instances(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, ":goto 1ms\r", "compute   3.000 ms");
    press(pty, "6", "compute: count 80");
    press(pty, "G\r", "Instance 1 of 10");
    pty_expect(pty, "compute   9.000 ms");
    press(pty, "nnn", "Instance 4 of 10");
    pty_expect(pty, "30.000 ms – 39.000 ms");
    press(pty, "N", "Instance 3 of 10");
    press(pty, "NNN", "no earlier instance");
    pty_quit(pty);
}

static void a_collective_leads_to_the_rank_that_came_last(void **state)
{
    (void)state;
    struct pty *pty = open_run(160, 40);
    pty_expect(pty, "▶ Rank 5 ");
    press(pty, ":goto 55ms\r3", "waited for  rank 5 thread 0, 6.000 ms");
    press(pty, "[", "It waited for rank 5");
    pty_expect(pty, "nobody: it came last");
    press(pty, "]", "rank 0  thread");
    pty_quit(pty);
}

static void calls_go_down_and_callers_up(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, "7Z", "100.0% of all, inclusive 800.000 ms");
    press(pty, "j", "62.5% of all, inclusive 500.000 ms");
    press(pty, "l", "37.5% of all, inclusive 300.000 ms");
    press(pty, "t", "Callers, downward");
    pty_expect_no(pty, "MPI_Barrier");
    press(pty, "j\r", "compute   9.000 ms");
    pty_quit(pty);
}

static void a_query_leads_to_its_rows(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, "8", "intervals(id, ");
    press(pty, "select nonsense\r", "no such column");
    press(pty, ":sql delete from intervals\r", "delete from intervals");
    press(pty,
          ":sql select state, id, exclusive_ns from intervals where rank = 5 and state = "
          "'MPI_Barrier'\r",
          "10 rows");
    press(pty, "jj\r", "MPI_Barrier   1.000 ms   29.000 ms – 30.000 ms   rank 5");
    press(pty, "8", "For the earlier window");
    pty_expect(pty, "10 rows");
    pty_quit(pty);
}

static void an_endless_query_holds_up_no_key(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty,
          ":sql with recursive n(i) as (select 1 union all select i + 1 from n) "
          "select count(*) from n\r",
          "working…");
    press(pty, "?", "Zoom in at the cursor");
    pty_type(pty, "x");
    pty_expect_no(pty, "Zoom in at the cursor");
    press(pty, "\033", "The query was cancelled");
    pty_quit(pty);
}

static void any_table_can_be_chosen(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, ":table rank/type/cou\t\r", "7/7 rank/type/count");
    press(pty, "A", "rank/type/min(duration)");
    pty_expect(pty, "0.009000");
    press(pty, "b", "these figures do not add up");
    press(pty, "R", "thread/type/min(duration)");
    press(pty, "L", "thread/category/min(duration)");
    press(pty, ":table rank/nonsense\r", "nonsense");
    pty_expect(pty, "thread/category/min(duration)");
    pty_quit(pty);
}

static void showing_all_columns_keeps_the_order(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, ":table rank/type\r", "0.090000");
    press(pty, "lo", "compute↓");
    press(pty, "I\r", "on rank 5");
    pty_quit(pty);
}

static void braces_move_by_step(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, "0}}}", "30.000 ms – 33.000 ms");
    pty_expect(pty, "sweep took 10.000 ms");
    press(pty, "{", "20.000 ms – 23.000 ms");
    press(pty, "F$}", "There is no later step");
    press(pty, ":step 7\r", "Step 7 took 10.000 ms");
    press(pty, ":step 11\r", "choose one from 1 to 10");
    pty_quit(pty);

    pty = pty_start(80, 24, "exec \"$LAYUP\" run.csv");
    pty_expect(pty, "q quit");
    press(pty, "0}}}", "Step 4 of 10 took 10.000 ms");
    press(pty, "{", "Step 3 of 10");
    pty_quit(pty);
}

static void the_timeline_shows_busy_rows_and_the_path(void **state)
{
    (void)state;
    struct pty *pty = open_run(80, 24);
    press(pty, "B", "\n busy");
    pty_expect(pty, "\n 8.0");
    pty_type(pty, "B");
    pty_expect_no(pty, "busy");
    press(pty, "P", "\n     ==========");
    assert_null(strchr(strstr(pty_expect(pty, " 6:0"), " 6:0"), '='));
    pty_type(pty, "P");
    pty_expect_no(pty, "=");
    pty_quit(pty);
}

static void the_window_is_exported_as_the_command_does(void **state)
{
    (void)state;
    struct pty *pty = open_run(120, 30);
    press(pty, ":goto 15ms 45ms\r:export a.json\r", "Saved a.json");
    press(pty, ":export a.csv\r", "Saved a.csv");
    press(pty, ":export a.folded\r", "Saved a.folded");
    press(pty, ":export a.svg\r", "Saved a.svg");
    pty_quit(pty);
    pty = pty_start(80, 24,
                    "for e in json csv folded; do \"$LAYUP\" export run.csv --from 15ms --to 45ms "
                    "-o b.$e && cmp a.$e b.$e || exit 1; done; grep -q '</svg>' a.svg");
    assert_int_equal(pty_wait(pty), 0);
    pty_free(pty);
}

static void every_press_of_a_held_key_counts(void **state)
{
    (void)state;
    struct pty *pty = open_run(120, 30);
    press(pty, "0}}}}}}}}{", "69.0");
    press(pty, "}}}}}}}}}}}}}}}}}}}}", "88.00 ms – 100.00 ms");
    pty_type(pty, "yyyyyyyyyyyyyyyyyyyy");
    assert_contains(pty_copied(pty), "--from 0.088s");
    pty_quit(pty);
}

static void copy_and_export_follow_the_pane(void **state)
{
    (void)state;
    /* Keys, what the pane then shows, and the end of the command that prints the same. */
    static const char *const panes[][3] = {
        {"4", "1. straggler", "--step sweep\n"},
        {":report waits\r", "waits (1 of", "--report waits\n"},
        {":what-if rank:5\r", "Predicted by", "--what-if rank:5\n"},
        {":table rank/all/count\r", "rank/all/count", "--table rank/all/count\n"},
        {"6", "count", "--report histogram --state compute\n"},
        {"7", "Calls, top-down", "--report calltree\n"},
        {":sql select count(*) n_ns from intervals\r", "240",
         "'select count(*) n_ns from intervals'\n"},
    };
    struct pty *pty = open_run(160, 40);
    press(pty, ":goto 10ms 100ms\r:goto 12ms\rF", "q quit");
    for (size_t i = 0; i < COUNT_OF(panes); i++) {
        press(pty, panes[i][0], panes[i][1]);
        pty_type(pty, "y");
        const char *report = pty_copied(pty), *command = strstr(report, "\nlayup ");
        require(command);
        assert_contains(command, panes[i][2]);
        command += strlen("\nlayup ");
        int size = (int)strcspn(command, "\n");
        const char *csv = run_shell("\"$LAYUP\" %.*s --format csv", size, command).out;
        if (i > 0 && i + 1 < COUNT_OF(panes)) { /* the others have a text form of their own */
            scratch_file("copied.txt", text_of(report));
            assert_contains(
                run_shell("sed 's/ (s)//g; /^Times are in seconds.$/d' copied.txt | tr -d ' '").out,
                run_shell("\"$LAYUP\" %.*s --format text | tr -d ' '", size, command).out);
        }
        pty_expect(pty, "Report sent");
        pty_expect_no(pty, "Saved pane.csv");
        press(pty, ":export pane.csv\r", "Saved pane.csv from the");
        assert_string_equal(file_content(scratch_path("pane.csv")).data,
                            i + 1 < COUNT_OF(panes) ? csv : "sql,n_ns\n1,240\n");
        run_shell("rm pane.csv");
    }
    press(pty, "3", "stack, outermost first");
    press(pty, ":export detail.stats\r", "Saved detail.stats from the Detail pane");
    assert_contains(file_content(scratch_path("detail.stats")).data, "3.000 ms  compute");
    press(pty, "1:export six.stats\r", "Saved six.stats");
    assert_string_equal(file_content(scratch_path("six.stats")).data,
                        RUN_LAYUP("stats", "run.csv").out);
    pty_quit(pty);
}

static void an_export_can_be_cancelled(void **state)
{
    (void)state;
    static const char endless[] = ":sql with recursive c(x) as (select 1 union all select x + 1 "
                                  "from c) select max(x) from c\r";
    struct pty *pty = open_run(120, 30);
    pty_type(pty, endless);
    press(pty, ":export never.csv\r", "Saving never.csv");
    press(pty, "\033[27u", "never.csv was cancelled");
    press(pty, ":export never.csv\r", "Saving never.csv");
    press(pty, "q", "finishing never.csv");
    kill(pty_process(pty), SIGINT);
    assert_int_equal(pty_wait(pty), 128 + SIGINT);
    pty_free(pty);
    assert_string_equal(run_shell("ls -A | grep -e never -e draft").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_can_be_cancelled),
        cmocka_unit_test(copy_and_export_follow_the_pane),
        cmocka_unit_test(every_press_of_a_held_key_counts),
        cmocka_unit_test(the_headline_leads_to_the_straggler),
        cmocka_unit_test(reports_are_chosen_in_three_ways),
        cmocka_unit_test(the_list_of_reports_suits_the_trace_and_narrows),
        cmocka_unit_test(the_third_longest_call_is_a_few_keys_away),
        cmocka_unit_test(a_state_lists_its_instances_under_the_filter),
        cmocka_unit_test(gpu_reports_lead_to_their_evidence),
        cmocka_unit_test(every_report_fits_any_size),
        cmocka_unit_test(messages_are_a_matrix),
        cmocka_unit_test(a_bucket_leads_to_each_of_its_instances),
        cmocka_unit_test(a_collective_leads_to_the_rank_that_came_last),
        cmocka_unit_test(calls_go_down_and_callers_up),
        cmocka_unit_test(a_query_leads_to_its_rows),
        cmocka_unit_test(an_endless_query_holds_up_no_key),
        cmocka_unit_test(any_table_can_be_chosen),
        cmocka_unit_test(showing_all_columns_keeps_the_order),
        cmocka_unit_test(braces_move_by_step),
        cmocka_unit_test(the_timeline_shows_busy_rows_and_the_path),
        cmocka_unit_test(the_window_is_exported_as_the_command_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
