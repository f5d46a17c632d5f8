/* Searching, following arrows and going from a pane to its evidence, through a pseudo-terminal. */
#include "support/pty_screen.h"

/* Rank 0 sends twice within `scatter`. The two `blip`s are far too short to see. */
static const char small_trace[] =
    "[{'ph':'X','name':'main','pid':1,'tid':1,'ts':0,'dur':1000000},"
    "{'ph':'X','name':'scatter','pid':1,'tid':1,'ts':100000,'dur':100000},"
    "{'ph':'X','name':'solve','pid':1,'tid':1,'ts':200000,'dur':110000},"
    "{'ph':'X','name':'solve','pid':1,'tid':1,'ts':600000,'dur':330000,'args':{'mesh':'fine'}},"
    "{'ph':'X','name':'first_take','pid':2,'tid':2,'ts':150000,'dur':70000},"
    "{'ph':'X','name':'blip','pid':2,'tid':2,'ts':700000,'dur':0.003},"
    "{'ph':'X','name':'second_take','pid':3,'tid':3,'ts':160000,'dur':90000},"
    "{'ph':'X','name':'blip','pid':3,'tid':3,'ts':300000,'dur':0.005},"
    "{'ph':'s','name':'m','cat':'m','id':1,'pid':1,'tid':1,'ts':110000},"
    "{'ph':'f','name':'m','cat':'m','id':1,'bp':'e','pid':2,'tid':2,'ts':200000},"
    "{'ph':'s','name':'m','cat':'m','id':2,'pid':1,'tid':1,'ts':120000},"
    "{'ph':'f','name':'m','cat':'m','id':2,'bp':'e','pid':3,'tid':3,'ts':210000},"
    "{'ph':'i','name':'tick','s':'t','pid':1,'tid':1,'ts':500000,'args':{'beat':42}},"
    "{'ph':'E','pid':3,'tid':3,'ts':900000}]";

static struct pty *open_file(const char *path, int width, int height, const char *environment)
{
    struct pty *pty = pty_start(width, height, "exec env %s \"$LAYUP\" '%s'", environment, path);
    pty_expect(pty, " rows");
    pty_expect(pty, "%");
    return pty;
}

static struct pty *open_small(int width, int height, const char *environment)
{
    char json[sizeof small_trace];
    for (size_t i = 0; i < sizeof json; i++)
        json[i] = (char)(small_trace[i] == '\'' ? '"' : small_trace[i]);
    return open_file(scratch_file("small.json", text_of(json)), width, height, environment);
}

static const char *press(struct pty *pty, const char *keys, const char *expected)
{
    pty_type(pty, keys);
    return pty_expect(pty, expected);
}

static void from_a_kernel_to_its_launch_and_back(void **state)
{
    (void)state;
    struct pty *pty = open_file(source_path("sample-logs/training.json.gz"), 160, 44, "");
    press(pty, "3/^void cutlass\r", "─ arrows");
    pty_expect(pty, "■ void cutlass::Kernel");
    pty_expect(pty, "launch from rank 0 thread 4");
    press(pty, "[", "The launch from rank 0 thread 4");
    pty_expect(pty, "category    cuda_runtime");
    pty_expect(pty, "launch to rank 0 thread 7 on GPU 0");
    press(pty, "]", "device      GPU 0");
    pty_expect(pty, "launch from rank 0 thread 4");
    pty_quit(pty);
}

static void the_longest_instance_with_its_stack_and_attributes(void **state)
{
    (void)state;
    struct pty *pty = open_small(80, 24, "");
    press(pty, "\tj\r", "The longest: 330.000 ms on rank 0 thread 1");
    press(pty, "3Z", "mesh        fine");
    pty_expect(pty, "1.000 s  main");
    pty_expect(pty, "begin       0.600000000 s");

    /* Three lines above the last is the outer call. */
    press(pty, "Gkkk\r", "■ main   1.000 s");
    press(pty, "3", "exclusive   460.000 ms");
    pty_quit(pty);
}

static void a_search_counts_marks_and_steps(void **state)
{
    (void)state;
    struct pty *pty = open_small(80, 24, "NO_COLOR=1");
    press(pty, "/bl(", " 0 matches");
    press(pty, "\177", " 2 matches");
    pty_expect(pty, ".....");
    pty_expect(pty, " | ");
    press(pty, "\r", "blip   3 ns");
    press(pty, "n", "Went round to the first match");
    pty_expect(pty, "blip   5 ns");
    press(pty, "nnN", "blip   3 ns");
    pty_type(pty, "\033");
    pty_expect_no(pty, "matches");

    press(pty, "/mesh=f.ne\r", "solve   330.000 ms");
    pty_expect(pty, " 1 match ");
    press(pty, "*", " 2 matches");
    press(pty, ",", "solve   110.000 ms");
    press(pty, "..", "This row has no later interval");
    press(pty, "/nowhere\r", "Nothing matches nowhere");
    pty_quit(pty);
}

static void a_search_visits_instants_in_their_turn(void **state)
{
    (void)state;
    struct pty *pty = open_small(120, 24, "");
    press(pty, "0/tick|blip\r", "blip   5 ns");
    pty_expect(pty, " 3 matches ");
    press(pty, "n", "tick  beat=42");
    press(pty, "n", "blip   3 ns");
    press(pty, "N", "tick  beat=42");
    press(pty, "N", "blip   5 ns");
    press(pty, "/beat=4\r", "tick  beat=42");
    pty_quit(pty);
}

static void several_arrows_are_stepped_through(void **state)
{
    (void)state;
    struct pty *pty = open_small(100, 30, "");
    pty_expect(pty, "▾");
    press(pty, "\\", "are off");
    pty_expect_no(pty, "▾");
    press(pty, "/scatter\r", "scatter   100.000 ms");
    press(pty, "[", "No arrow arrives");
    press(pty, "]", "1 of 2 to rank 1");
    pty_expect(pty, "first_take   70.000 ms");
    pty_expect(pty, "▾");
    press(pty, "]", "2 of 2 to rank 2");
    pty_expect(pty, "second_take   90.000 ms");
    press(pty, "[", "scatter   100.000 ms");
    pty_quit(pty);
}

static void an_arrow_in_the_detail_pane_leads_to_its_other_end(void **state)
{
    (void)state;
    struct pty *pty = open_small(80, 24, "");
    press(pty, "/scatter\r", "scatter   100.000 ms");
    press(pty, "3Z", "to rank 2");
    press(pty, "G\r", "second_take   90.000 ms");
    pty_expect(pty, "▾");
    pty_quit(pty);
}

static void instants_and_warnings_can_be_read(void **state)
{
    (void)state;
    struct pty *pty = open_small(80, 24, "");
    pty_expect(pty, "◆ tick  beat=42");
    press(pty, "!", "Skipped, repaired or guessed");
    press(pty, "j", "Any key closes");
    pty_type(pty, "q");
    pty_expect_no(pty, "Skipped, repaired");
    press(pty, "3Z", "beat        42");
    pty_quit(pty);
}

static void the_legend_hides_and_brings_back(void **state)
{
    (void)state;
    struct pty *pty = open_small(80, 24, "");
    press(pty, "\tx", "460.000 ms hidden");
    press(pty, "x", "Showing main again");
    pty_expect(pty, "39.7%");
    press(pty, "jS", "440.000 ms 100.0%");
    pty_quit(pty);
}

static void tables_sort_and_follow_the_range(void **state)
{
    (void)state;
    struct pty *pty = open_small(160, 44, "");
    int x, y;
    pty_locate(pty, "2 Tables", &x, &y);
    pty_click(pty, x, y);
    press(pty, "tt", "3/6 type/node:thread");
    press(pty, "\to", "↓");
    press(pty, "\r", "The longest: 1.000 s");
    pty_locate(pty, "↓", &x, &y);
    pty_click(pty, x - 1, y);
    pty_expect(pty, "↑");

    /* Rising, solve is the fifth of the six states. */
    pty_click(pty, x - 1, y + 5);
    press(pty, "\r", "The longest: 330.000 ms");
    press(pty, " ll ", "For the range:");
    pty_expect_no(pty, "0.460000");
    pty_quit(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_a_kernel_to_its_launch_and_back),
        cmocka_unit_test(the_longest_instance_with_its_stack_and_attributes),
        cmocka_unit_test(a_search_counts_marks_and_steps),
        cmocka_unit_test(a_search_visits_instants_in_their_turn),
        cmocka_unit_test(several_arrows_are_stepped_through),
        cmocka_unit_test(an_arrow_in_the_detail_pane_leads_to_its_other_end),
        cmocka_unit_test(instants_and_warnings_can_be_read),
        cmocka_unit_test(the_legend_hides_and_brings_back),
        cmocka_unit_test(tables_sort_and_follow_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
