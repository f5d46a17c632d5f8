/* What the default screen explains: stacks, messages, quiet rows, colours and the culprit. */
#include "support/frame_fixture.h"

#include "render/overlays/overlays.h"

#include <stdio.h>

enum { CELLS = 100, CELL_NS = 1000, DEPTH = 4 };

static const char *const names[] = {"alpha", "beta", "gamma", "delta", "omega"};
static int state_at[DEPTH][CELLS]; /* an index into `names` plus 1, or 0 */

static void add_calls(struct buffer *csv, uint64_t *seed, int depth, int from, int to)
{
    for (int begin = from; begin < to;) {
        int length = 2 + (int)random_below(seed, 60 >> depth), end = MIN(begin + length, to);
        int name = (int)random_below(seed, COUNT_OF(names));
        if (end - begin >= 2 && (depth == 0 || random_below(seed, 4))) {
            buffer_printf(csv, "0,0,0,%s,%d,%d\n", names[name], begin * CELL_NS, end * CELL_NS);
            for (int cell = begin; cell < end; cell++)
                state_at[depth][cell] = name + 1;
            if (depth + 1 < DEPTH)
                add_calls(csv, seed, depth + 1, begin + 1, end);
        }
        begin = end;
    }
}

/* The last line has the innermost of the calls that are too deep for the others. */
static int expected_state(int line, int lines, int cell)
{
    int depth = line;
    while (line == lines - 1 && depth + 1 < DEPTH && state_at[depth + 1][cell])
        depth++;
    return state_at[depth][cell];
}

static void each_line_of_a_row_is_a_depth(void **state)
{
    for (uint64_t round = 1, seed = 1; round <= 12; round++) {
        struct buffer csv = {0};
        buffer_add_string(&csv, HEADER);
        memset(state_at, 0, sizeof state_at);
        add_calls(&csv, &seed, 0, 0, CELLS);
        struct fixture fixture;
        set_up(&fixture, open_content(buffer_text(&csv)), COLOURS_256);
        buffer_free(&csv);
        fixture.scene.window = (struct range){0, CELLS * CELL_NS};
        fixture.scene.height = round % 2 ? 4 : 11;
        render(&fixture);

        struct rect area = scene_band_area(&fixture.scene, 0);
        assert_true(area.height > 1 && area.width == CELLS);
        for (int line = 0; line < area.height; line++) {
            for (int cell = 0; cell < CELLS; cell++) {
                struct style style = grid_at(&fixture.grid, area.x + cell, area.y + line)->style;
                int found = style.flags & STYLE_REVERSE ? style.foreground : style.background;
                int name = expected_state(line, area.height, cell);
                assert_int_equal(found, name ? colour(&fixture, names[name - 1]) : DEFAULT_COLOUR);
            }
        }
        tear_down(&fixture);
    }
}

static void calls_too_short_to_see_share_the_line_under_their_caller(void **state)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, HEADER "0,0,0,outer,0,4000000\n0,0,0,outer,4000000,8000000\n");
    for (int time = 0; time < 8000000; time += 80)
        buffer_printf(&csv, "0,0,0,inner,%d,%d\n", time + 1, time + 41);
    struct fixture fixture;
    set_up(&fixture, open_content(buffer_text(&csv)), COLOURS_256);
    buffer_free(&csv);
    fixture.scene.height = 2;
    render(&fixture);
    for (int x = 10; x < 45; x++) {
        assert_int_equal(bar_cell(&fixture, x, 0)->style.background, colour(&fixture, "outer"));
        assert_int_equal(bar_cell(&fixture, x, 1)->character, U'▄');
        assert_int_equal(bar_cell(&fixture, x, 1)->style.foreground, colour(&fixture, "inner"));
    }
    tear_down(&fixture);
}

static void bands_never_overlap_and_like_ones_are_alike(void **state)
{
    static const char *const samples[] = {"sample-logs/heat.csv.gz", "sample-logs/solver",
                                          "sample-logs/training.json.gz"};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct fixture fixture;
        set_up(&fixture, open_trace(source_path(samples[i])), COLOURS_256);
        struct scene *scene = &fixture.scene;
        for (scene->height = 1; scene->height < 150; scene->height++) {
            scene_settle(scene);
            const struct band *bands = scene_band_list(scene)->bands;
            int top = scene->layout.bars.y;
            for (size_t band = 0; band < scene_visible_bands(scene); band++) {
                struct rect area = scene_band_area(scene, band);
                assert_true(area.y >= top);
                assert_in_range(area.height, 1, bands[band].levels > 1 ? bands[band].levels : 2);
                if (bands[band].levels == bands[0].levels)
                    assert_int_equal(area.height, scene_band_area(scene, 0).height);
                top = area.y + area.height;
            }
            assert_true(top <= scene->layout.bars.y + scene->layout.bars.height);
        }
        tear_down(&fixture);
    }
}

/* Rank 1 waits 2 us for each message, but 9 us for the one in the middle. */
static struct store *open_exchange(int count)
{
    struct buffer json = {0};
    for (int i = 0; i < count; i++) {
        int sent = 10 * i + 9, wait = i == count / 2 ? 9 : 2;
        buffer_printf(&json,
                      "%c{\"ph\":\"X\",\"pid\":0,\"name\":\"MPI_Send\",\"ts\":%d,\"dur\":0.5}",
                      i ? ',' : '[', sent);
        buffer_printf(&json,
                      ",{\"ph\":\"X\",\"pid\":1,\"name\":\"MPI_Recv\",\"ts\":%d,\"dur\":%d.5}",
                      sent - wait, wait);
        buffer_printf(&json, ",{\"ph\":\"s\",\"pid\":0,\"id\":%d,\"ts\":%d.1}", i, sent);
        buffer_printf(&json, ",{\"ph\":\"f\",\"bp\":\"e\",\"pid\":1,\"id\":%d,\"ts\":%d.2}", i,
                      sent);
    }
    buffer_add_string(&json, "]");
    struct store *store = open_trace(scratch_file("exchange.json", buffer_text(&json)));
    buffer_free(&json);
    return store;
}

/* In the gap under the first band. */
static bool has_line_at(const struct fixture *fixture, int column)
{
    struct rect area = scene_band_area(&fixture->scene, 0);
    return grid_at(&fixture->grid, area.x + column, area.y + area.height)->character >> 8 == 0x28;
}

static int count_lines(const struct fixture *fixture)
{
    int count = 0;
    for (int x = 0; x < fixture->scene.layout.bars.width; x++)
        count += has_line_at(fixture, x) && (x == 0 || !has_line_at(fixture, x - 1));
    return count;
}

static void few_messages_are_all_drawn_and_of_many_the_longest_waits(void **state)
{
    struct fixture fixture;
    struct frame frame = {&fixture.scene, &fixture.results, &fixture.grid};
    set_up(&fixture, open_exchange(12), COLOURS_256);
    fixture.scene.height = 13;
    render(&fixture);
    assert_int_equal(count_lines(&fixture), 12);
    assert_contains(message_count(&frame).text, "12 ");
    fixture.scene.hides_messages = true;
    render(&fixture);
    assert_int_equal(count_lines(&fixture), 0);
    tear_down(&fixture);

    set_up(&fixture, open_exchange(5000), COLOURS_256);
    fixture.scene.height = 13;
    render(&fixture);
    assert_in_range(count_lines(&fixture), 1, 10);
    assert_true(has_line_at(&fixture, fixture.scene.layout.bars.width / 2));
    assert_contains(message_count(&frame).text, "10 of ~5,000");
    tear_down(&fixture);
}

static const char *show(const char *path, struct buffer *csv, const char *options)
{
    scratch_file(path, buffer_text(csv));
    return run_shell("LC_ALL=C.UTF-8 \"$LAYUP\" show %s --size 120x24 %s", path, options).out;
}

static void quiet_threads_start_folded_but_idle_ranks_do_not(void **state)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,thread,state,start_ns,end_ns\n0,1,profiler,0,9000\n0,2,blip,50,"
                            "51\n0,3,phase,2000,6000\n1,0,lazy,70,71\n");
    for (int time = 0; time < 9000; time += 10)
        buffer_printf(&csv, "0,0,work,%d,%d\n", time, time + 9);
    const char *screen = show("quiet.csv", &csv, "");
    assert_contains(screen, "+2 quiet");
    assert_contains(screen, "lazy");
    assert_contains(screen, "phase");
    assert_true(!strstr(screen, "profiler") && !strstr(screen, "blip"));
    assert_contains(show("quiet.csv", &csv, "--rows '0:*'"), "profiler");
    buffer_free(&csv);
}

/* One step of 1,000 us, named on the host and on the stream. Memory is low, and then high. */
static const char gpu_step[] =
    "[{'ph':'X','cat':'user_annotation','name':'Step','pid':9,'tid':9,'ts':0,'dur':1000},"
    "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':9,'tid':9,'ts':0,'dur':100,"
    "'args':{'correlation':1}},"
    "{'ph':'X','cat':'gpu_user_annotation','name':'Step','pid':0,'tid':7,'ts':0,'dur':1000},"
    "{'ph':'X','cat':'kernel','name':'gemm','pid':0,'tid':7,'ts':800,'dur':200,"
    "'args':{'device':0,'stream':7,'correlation':1}},"
    "{'ph':'C','name':'memory','pid':9,'tid':9,'ts':0,'args':{'bytes':1}},"
    "{'ph':'C','name':'memory','pid':9,'tid':9,'ts':900,'args':{'bytes':5}}]";

static struct store *open_gpu_step(void)
{
    char json[sizeof gpu_step];
    for (size_t i = 0; i < sizeof json; i++)
        json[i] = (char)(gpu_step[i] == '\'' ? '"' : gpu_step[i]);
    return open_trace(scratch_file("step.json", text_of(json)));
}

static void an_annotation_has_no_share_of_a_stream(void **state)
{
    store_close(open_gpu_step());
    const char *command = "LC_ALL=C.UTF-8 \"$LAYUP\" show step.json --size 130x30 --view";
    const char *screen = run_shell("%s %s", command, "rank:thread").out;
    assert_contains(screen, "   S   G   C");
    assert_contains(screen, "  90   ·  10");
    assert_contains(screen, "   ·  20   ·");
    assert_contains(run_shell("%s %s", command, "rank").out, "  45  10   5");
}

static void messages_pass_behind_charts(void **state)
{
    struct fixture fixture;
    set_up(&fixture, open_gpu_step(), COLOURS_256);
    struct scene *scene = &fixture.scene;
    scene->height = 16;
    render(&fixture);
    size_t counter = 0;
    while (scene_band_list(scene)->bands[counter].kind != BAND_COUNTER)
        require(++counter < scene_band_list(scene)->count);
    struct rect area = scene_band_area(scene, counter);
    int dots = 0;
    for (int x = area.x; x < area.x + area.width; x++) {
        uint32_t glyph = grid_at(&fixture.grid, x, area.y + area.height - 1)->character;
        assert_in_range(glyph, U'▁', U'█');
        dots += grid_at(&fixture.grid, x, area.y + area.height)->character >> 8 == 0x28;
    }
    assert_true(dots > 0);
    tear_down(&fixture);
}

static void the_culprit_keeps_a_line_among_many_ranks(void **state)
{
    static const int culprits[] = {0, 1, 199, 510, 511};
    for (size_t i = 0; i < COUNT_OF(culprits); i++) {
        struct buffer csv = {0};
        buffer_add_string(&csv, "rank,state,start_us,end_us\n");
        for (int rank = 0; rank < 512; rank++)
            for (int time = 0; time <= 1000; time += 100)
                buffer_printf(&csv, "%d,MPI_Barrier,%d,%d\n", rank,
                              time + (rank == culprits[i] ? 95 : 50), time + 100);
        char line[40];
        snprintf(line, sizeof line, " %d /1 ", culprits[i]);
        const char *screen = show("many.csv", &csv, "--view rank | tr -s ' ' | sed 's/^▶/▶ /'");
        assert_contains(screen, "512 rows");
        assert_contains(screen, line);
        buffer_free(&csv);
    }
}

static void a_state_has_one_colour_in_every_run(void **state)
{
    static const char *const states[] = {"solve", "MPI_Wait", "PMPI_Allreduce", "assemble"};
    struct fixture first, second;
    set_up(&first,
           open_content(TEXT(HEADER "0,0,0,solve,0,90\n0,0,0,MPI_Wait,90,95\n0,0,0,PMPI_Allreduce,"
                                    "96,98\n0,0,0,assemble,98,99\n")),
           COLOURS_256);
    set_up(&second,
           open_content(TEXT(HEADER "0,0,0,solve,0,1\n0,0,0,MPI_Wait,1,3\n0,0,0,PMPI_Allreduce,4,"
                                    "10\n0,0,0,assemble,10,90\n0,0,0,MPI_Waitall,90,999\n")),
           COLOURS_256);
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        assert_int_equal(colour(&first, states[i]), colour(&second, states[i]));
        for (size_t k = 0; k < i; k++)
            assert_int_not_equal(colour(&first, states[i]), colour(&first, states[k]));
    }
    tear_down(&first);
    tear_down(&second);
}

int main(void)
{
    term_caps_set_locale();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_of_a_row_is_a_depth),
        cmocka_unit_test(calls_too_short_to_see_share_the_line_under_their_caller),
        cmocka_unit_test(bands_never_overlap_and_like_ones_are_alike),
        cmocka_unit_test(few_messages_are_all_drawn_and_of_many_the_longest_waits),
        cmocka_unit_test(quiet_threads_start_folded_but_idle_ranks_do_not),
        cmocka_unit_test(an_annotation_has_no_share_of_a_stream),

        cmocka_unit_test(messages_pass_behind_charts),
        cmocka_unit_test(the_culprit_keeps_a_line_among_many_ranks),
        cmocka_unit_test(a_state_has_one_colour_in_every_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
