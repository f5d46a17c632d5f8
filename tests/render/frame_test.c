/* What the cells of a frame show, against plain sums over the intervals. */
#include "layup/render/pane.h"
#include "render/timeline/shares.h"
#include "support/frame_fixture.h"

#include <inttypes.h>
#include <math.h>

enum { THREADS = 4, CPUS = 3, STATES = 5, EACH = 6000, WIDTH = 50, ROW_LIMIT = 8 };

struct made_interval {
    struct range time;
    int cpu, state;
};

static struct made_interval made[THREADS][EACH];
static float gathered[ROW_LIMIT][WIDTH][STATES + 2];

static struct store *random_trace(uint64_t *seed)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, HEADER);
    for (int thread = 0; thread < THREADS; thread++) {
        int64_t time = 0;
        for (int i = 0; i < EACH; i++) {
            int64_t length = (int64_t)random_below(seed, i % 500 ? 200 : 40000);
            struct made_interval *interval = &made[thread][i];
            *interval = (struct made_interval){{time, time + length},
                                               (int)random_below(seed, CPUS),
                                               (int)random_below(seed, STATES)};
            buffer_printf(&csv, "%d,%d,%d,s%d,%" PRId64 ",%" PRId64 "\n", thread / 2, thread % 2,
                          interval->cpu, interval->state, time, time + length);
            time += length + (int64_t)random_below(seed, 40);
        }
    }
    struct store *store = open_content(buffer_text(&csv));
    buffer_free(&csv);
    return store;
}

static void keep_shares(void *context, size_t row, struct canvas *canvas)
{
    (void)context;
    memcpy(gathered[row], canvas->shares, sizeof gathered[row]);
}

static double true_share(const struct row *row, int state, double from, double to)
{
    double sum = 0;
    for (size_t t = 0; t < row->thread_count; t++) {
        for (int i = 0; i < EACH; i++) {
            const struct made_interval *interval = &made[row->threads[t]][i];
            if (interval->state == state && (row->cpu == NO_CPU || row->cpu == interval->cpu))
                sum += MAX(
                    MIN((double)interval->time.to, to) - MAX((double)interval->time.from, from), 0);
        }
    }
    return sum / (to - from);
}

/* A blend that straddles two cells is shared between them evenly, so a cell may be off by part of
 * one. That error goes to its neighbour: it never adds up along the row. */
static void check_row(const struct view_model *view_model, const struct row *row, size_t index,
                      struct range window, bool is_exact)
{
    double cell = (double)range_length(window) / WIDTH;
    for (int state = 0; state < STATES; state++) {
        double error = 0;
        for (int x = 0; x < WIDTH; x++) {
            double from = (double)window.from + x * cell;
            error += gathered[index][x][view_model->palette->of_state[state]] -
                     true_share(row, state, from, from + cell);
            assert_true(fabs(error) < (is_exact ? 0.001 : 0.25 * (double)row->thread_count));
        }
        assert_true(window.from > 0 || fabs(error) < 0.002 * WIDTH);
    }
}

static void shares_match_brute_force(void **state)
{
    (void)state;
    uint64_t seed = 7;
    struct fixture fixture;
    set_up(&fixture, random_trace(&seed), COLOURS_256);
    const struct trace *trace = fixture.view_model->trace;
    require(fixture.view_model->palette->count == STATES + 2);

    for (int round = 0; round < 24; round++) {
        const struct rows *rows = &trace->rows[round % VIEW_COUNT];
        struct range window = {0, trace->span};
        if (round >= VIEW_COUNT) {
            window.from = 1 + (int64_t)random_below(&seed, (uint64_t)trace->span / 2);
            window.to = window.from + (trace->span >> (round / VIEW_COUNT * 3));
        }
        const struct row *chosen[ROW_LIMIT];
        for (size_t i = 0; i < rows->count; i++)
            chosen[i] = &rows->items[i];
        struct shares_request request = {fixture.view_model,
                                         fixture.view_model->palette->of_kind,
                                         false,
                                         window,
                                         WIDTH,
                                         chosen,
                                         rows->count,
                                         NULL,
                                         keep_shares,
                                         NULL};
        struct error err;
        memset(gathered, 0, sizeof gathered);
        require_ok(shares_gather(&request, &err), &err);
        for (size_t i = 0; i < rows->count; i++)
            check_row(fixture.view_model, chosen[i], i, window, range_length(window) < 10 * WIDTH);
    }
    tear_down(&fixture);
}

static void zoomed_out_cells_stack_the_shares(void **state)
{
    (void)state;
    struct buffer csv = {0};
    buffer_add_string(&csv, HEADER);
    for (int time = 0; time < 800000; time += 80)
        buffer_printf(&csv, "0,0,0,work,%d,%d\n0,0,0,wait,%d,%d\n", time, time + 50, time + 50,
                      time + 80);
    struct fixture fixture;
    set_up(&fixture, open_content(buffer_text(&csv)), COLOURS_256);
    buffer_free(&csv);

    fixture.scene.height = 2;
    render(&fixture);
    require(fixture.scene.layout.bars.width == 100);
    for (int x = 0; x < 100; x++) {
        /* Five eighths of two lines. */
        assert_int_equal(bar_cell(&fixture, x, 1)->style.background, colour(&fixture, "work"));
        assert_int_equal(bar_cell(&fixture, x, 0)->character, U'▂');
        assert_int_equal(bar_cell(&fixture, x, 0)->style.foreground, colour(&fixture, "work"));
        assert_int_equal(bar_cell(&fixture, x, 0)->style.background, colour(&fixture, "wait"));
    }
    tear_down(&fixture);
}

static void a_stack_of_short_calls_gives_its_lines_to_shares(void **state)
{
    (void)state;
    static const char *const upwards[] = {"solve", "solve", "pack", "wait"};
    struct buffer csv = {0};
    buffer_add_string(&csv, HEADER);
    for (int time = 0; time < 400000; time += 200) {
        for (int depth = 0; depth < 4; depth++)
            buffer_printf(&csv, "0,0,0,outer%d,%d,%d\n", depth, time, time + 200);
        buffer_printf(&csv, "0,0,0,solve,%d,%d\n0,0,0,pack,%d,%d\n0,0,0,wait,%d,%d\n", time,
                      time + 100, time + 100, time + 151, time + 151, time + 200);
    }
    struct fixture fixture;
    set_up(&fixture, open_content(buffer_text(&csv)), COLOURS_256);
    buffer_free(&csv);

    fixture.scene.height = 16;
    render(&fixture);
    int top = fixture.scene.layout.places[0].top;
    for (int x = 0; x < fixture.scene.layout.bars.width; x++)
        for (int line = 0; line < 4; line++)
            assert_int_equal(bar_cell(&fixture, x, top + 3 - line)->style.background,
                             colour(&fixture, upwards[line]));

    fixture.scene.window = (struct range){0, 400};
    render(&fixture);
    assert_int_equal(bar_cell(&fixture, 20, top)->style.background, colour(&fixture, "outer0"));
    assert_int_equal(bar_cell(&fixture, 20, top + 4)->style.background, colour(&fixture, "solve"));
    tear_down(&fixture);
}

static void zoomed_in_bars_have_edges_seams_and_names(void **state)
{
    (void)state;
    struct fixture fixture;
    set_up(&fixture,
           open_content(TEXT(HEADER "0,0,0,work,0,1030\n0,0,0,wait,1030,2000\n"
                                    "0,0,0,wait,2000,4000\n0,0,0,blip,3050,3051\n"
                                    "0,0,0,blip,6000,6000\n0,0,0,work,7040,8000\n")),
           COLOURS_256);
    fixture.scene.height = 1;
    render(&fixture); /* 80 ns a cell */

    assert_int_equal(bar_cell(&fixture, 1, 0)->character, 'o');
    assert_int_equal(bar_cell(&fixture, 12, 0)->character, U'▉');
    assert_int_equal(bar_cell(&fixture, 12, 0)->style.foreground, colour(&fixture, "work"));
    assert_int_equal(bar_cell(&fixture, 12, 0)->style.background, colour(&fixture, "wait"));
    assert_int_equal(bar_cell(&fixture, 25, 0)->character, U'▏');
    assert_int_equal(bar_cell(&fixture, 26, 0)->character, 'w');
    assert_int_equal(bar_cell(&fixture, 38, 0)->style.foreground, colour(&fixture, "blip"));
    assert_int_equal(bar_cell(&fixture, 75, 0)->style.foreground, colour(&fixture, "blip"));
    assert_true(style_equal(bar_cell(&fixture, 60, 0)->style, PLAIN_STYLE));
    tear_down(&fixture);
}

static void move_at_random(struct fixture *fixture, uint64_t *seed)
{
    struct scene *scene = &fixture->scene;
    uint64_t move = random_below(seed, 8);
    int direction = random_below(seed, 2) ? 1 : -1;
    for (uint64_t i = random_below(seed, 20); move < 2 && i > 0; i--)
        scene_zoom(scene, direction > 0);
    if (move == 2)
        scene_pan(scene, direction * range_length(scene->window));
    if (move == 3)
        scene_step_cursor(scene, direction);
    if (move == 4)
        scene_set_view(scene, (enum view)random_below(seed, VIEW_COUNT));
    if (move == 5)
        scene_step_bands(scene, direction * 7);
    if (move == 6)
        pane_move(scene, &fixture->results, direction * 9, direction);
    scene->focus = (enum focus)random_below(seed, 2);
    scene->pane = random_below(seed, 2);
    scene->panes[1].choice = random_below(seed, tables_pane.count_choices(scene));
    scene->panes[1].is_chart = random_below(seed, 2);
    scene->is_pane_enlarged = random_below(seed, 2);
    scene->is_interactive = random_below(seed, 2);
}

static void any_size_and_any_move(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (enum colour_depth depth = COLOURS_NONE; depth <= COLOURS_256; depth++) {
        struct fixture fixture;
        const char *name =
            depth == COLOURS_8 ? "sample-logs/training.json.gz" : "sample-logs/heat.csv.gz";
        set_up(&fixture, open_trace(source_path(name)), depth);
        struct scene *scene = &fixture.scene;
        for (int round = 0; round < 150; round++) {
            scene->width = 1 + (int)random_below(&seed, round % 2 ? 12 : 200);
            scene->height = 1 + (int)random_below(&seed, round % 3 ? 50 : 7);
            scene_settle(scene);
            move_at_random(&fixture, &seed);
            scene_settle(scene);

            /* First as the viewer does while its results are still on their way. */
            grid_reset(&fixture.grid, scene->width, scene->height, true);
            frame_draw(scene, &fixture.results, &fixture.grid);
            render(&fixture);
            assert_true(range_length(scene->window) >= SHORTEST_WINDOW);
            assert_true(scene->cursor_time >= scene->window.from);
            assert_true(scene->cursor_time < scene->window.to);
        }
        tear_down(&fixture);
    }
}

static void zooming_keeps_the_cursor_and_comes_back(void **state)
{
    (void)state;
    struct fixture fixture;
    set_up(&fixture, open_content(TEXT(HEADER "0,0,0,work,0,987654321987\n")), COLOURS_256);
    struct scene *scene = &fixture.scene;
    scene_go_to_time(scene, 123456789012);
    for (int i = 0; i < 50; i++) {
        assert_true(i > 25 || scene_cursor_column(scene) == 12);
        scene_zoom(scene, true);
    }
    assert_int_equal(range_length(scene->window), SHORTEST_WINDOW);
    assert_int_equal(scene->cursor_time, 123456789012);
    for (int i = 0; i < 50; i++)
        scene_zoom(scene, false);
    assert_int_equal(scene->window.from, 0);
    assert_int_equal(scene->window.to, 987654321987);
    tear_down(&fixture);
}

/* In eighths of a cell, below the tabs, and without the legend's swatches. */
static int area_in(const struct fixture *fixture, const char *state)
{
    int wanted = colour(fixture, state), eighths = 0;
    int first = fixture->scene.layout.pane.y * fixture->grid.width;
    for (int i = first; i < fixture->grid.width * fixture->grid.height; i++) {
        struct cell cell = fixture->grid.cells[i];
        int left =
            cell.character >= U'▉' && cell.character <= U'▏' ? (int)(U'▐' - cell.character) : 0;
        eighths += (cell.style.foreground == wanted) * left;
        eighths += (cell.style.background == wanted) * (8 - left);
    }
    return eighths;
}

static void a_chart_is_to_scale_and_rescales(void **state)
{
    (void)state;
    struct fixture fixture;
    set_up(&fixture,
           open_content(TEXT(HEADER "0,0,0,work,0,700\n0,0,0,wait,700,1000\n1,0,0,wait,0,200\n")),
           COLOURS_256);
    struct scene *scene = &fixture.scene;
    scene->height = 24;
    scene->focus = FOCUS_PANE;
    scene->pane = PANE_TABLES;
    scene->panes[scene->pane] = (struct pane_state){.choice = 1, .is_chart = true};
    render(&fixture);
    int work = area_in(&fixture, "work"), wait = area_in(&fixture, "wait");
    assert_true(work > 1000 && fabs((double)wait / work - 5.0 / 7) < 0.005);

    /* The longest bar, of 300 ns, now has the length that 1000 ns had. */
    column_set_toggle(&scene->switched_off, pane_column_at_cursor(scene, &fixture.results));
    render(&fixture);
    assert_int_equal(area_in(&fixture, "work"), 0);
    assert_true(fabs((double)area_in(&fixture, "wait") / wait - 10.0 / 3) < 0.02);
    tear_down(&fixture);
}

static void many_bins_and_columns_fit_any_size(void **state)
{
    (void)state;
    struct buffer text = {0};
    buffer_add_string(&text, "Time Bin/node\t0\t1\n");
    for (int bin = 1; bin <= 3000; bin++)
        buffer_printf(&text, "%d.000000\t%d.000000\t0.000000\n", bin, bin % 7);
    buffer_add_string(&text, "\fnode/type");
    for (int column = 0; column < 3000; column++)
        buffer_printf(&text, "\ts%d", column);
    buffer_add_string(&text, "\n0");
    for (int column = 0; column < 3000; column++)
        buffer_printf(&text, "\t%d.500000", column);
    buffer_add_byte(&text, '\n');
    struct fixture fixture;
    set_up(&fixture, open_content(buffer_text(&text)), COLOURS_256);
    buffer_free(&text);

    uint64_t seed = 5;
    struct scene *scene = &fixture.scene;
    struct pane_state *pane = &scene->panes[scene->pane];
    for (int round = 0; round < 120; round++) {
        scene->is_interactive = true;
        scene->width = 1 + (int)random_below(&seed, round % 2 ? 14 : 200);
        scene->height = 4 + (int)random_below(&seed, round % 3 ? 50 : 5);
        pane->choice = random_below(&seed, 2);
        pane->is_chart = random_below(&seed, 4);
        render(&fixture);
        pane_move(scene, &fixture.results, 5000, 5000);
        assert_int_equal(pane->row, pane->choice ? 0 : 2999);
        assert_int_equal(pane->column, pane->choice ? 2999 : 1);
        render(&fixture);
    }
    tear_down(&fixture);
}

static void no_result_passes_for_another_view_model(void **state)
{
    (void)state;
    struct fixture first, second;
    set_up(&first, open_content(TEXT(HEADER "0,0,0,work,0,100\n")), COLOURS_256);
    set_up(&second, open_content(TEXT(HEADER "0,0,0,rest,0,100\n")), COLOURS_256);
    first.scene.width = 130;
    first.scene.height = 24;
    render(&first);
    scene_set_model(&first.scene, second.view_model);
    int needed = 0;
    for (size_t i = 0; job_at(i); i++) {
        bool is_needed = job_key(job_at(i), &first.scene) != 0;
        assert_int_equal(results_lack(&first.results, job_at(i), &first.scene), is_needed);
        needed += is_needed;
    }
    assert_true(needed >= 4);
    tear_down(&first);
    tear_down(&second);
}

static void a_theme_reports_bad_lines_and_applies_the_rest(void **state)
{
    (void)state;
    scratch_file("t.csv", TEXT(HEADER "0,0,0,std::sort,0,100\n"));
    scratch_file("my.theme", TEXT("bar = mauve\nnonsense\nstate std::* = #ff0000\n"));
    struct outcome outcome = RUN_LAYUP("show", "t.csv", "--theme", "my.theme", "--color", "always");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.errors, "my.theme:1: 'mauve' is not a colour");
    assert_contains(outcome.errors, "my.theme:2: expected NAME = VALUE");
    assert_contains(outcome.out, "5;196");
    assert_int_equal(RUN_LAYUP("show", "t.csv", "--theme", "absent").status, 2);
}

static void names_stay_text(void **state)
{
    (void)state;
    scratch_file("t.json", TEXT("[{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":9,"
                                "\"name\":\"\\u001b[2J計算\"}]"));
    struct outcome outcome = run_shell("LC_ALL=C.UTF-8 \"$LAYUP\" t.json --size 60x12");
    assert_null(strchr(outcome.out, '\033'));
    assert_contains(outcome.out, "[2J計算");
}

int main(void)
{
    term_caps_set_locale();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_match_brute_force),
        cmocka_unit_test(zoomed_out_cells_stack_the_shares),
        cmocka_unit_test(a_stack_of_short_calls_gives_its_lines_to_shares),
        cmocka_unit_test(zoomed_in_bars_have_edges_seams_and_names),
        cmocka_unit_test(any_size_and_any_move),
        cmocka_unit_test(zooming_keeps_the_cursor_and_comes_back),
        cmocka_unit_test(a_chart_is_to_scale_and_rescales),
        cmocka_unit_test(many_bins_and_columns_fit_any_size),
        cmocka_unit_test(no_result_passes_for_another_view_model),
        cmocka_unit_test(a_theme_reports_bad_lines_and_applies_the_rest),
        cmocka_unit_test(names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
