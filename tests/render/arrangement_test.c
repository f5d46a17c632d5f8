/* Rearranged stages, and shortened names. */
#include "layup/render/scene.h"
#include "render/short_name.h"
#include "support/testing.h"

static struct stage *stage_of(struct store *store, const struct theme *theme, const char *hidden)
{
    struct error err;
    struct stage_request request = {store, theme, true, "t", .hide_pattern = hidden};
    struct stage *stage = stage_new(&request, &err);
    require_ok(stage, &err);
    return stage;
}

static void a_jump_lands_on_its_line_of_the_stack(void **state)
{
    (void)state;
    struct error err;
    struct buffer text = {0};
    struct store *store = open_content(TEXT("rank,state,start_ns,end_ns\n0,outer,0,1000\n"
                                            "0,a*,100,600\n0,b,400,900\n0,c,450,500\n"));
    struct theme *theme = theme_load(NULL, COLOURS_256, &text, &err);
    require_ok(theme, &err);
    struct stage *first = stage_of(store, theme, "a*");
    struct arrangement arrangement = first->arrangement;
    struct stack_plan *plan = stack_plan_new(store, 0, NULL, &err);
    require_ok(plan, &err);
    arrangement.open_stacks[arrangement.open_stack_count++] = plan;
    struct stage *opened = stage_rearranged(first, &arrangement, &err);
    require_ok(opened, &err);
    stack_plan_release(plan);

    struct scene scene = scene_new(opened, (struct range){0, 1000}, VIEW_RANK, 80, 24);
    struct store_reader *reader = store_take_reader(store, NULL, &err);
    for (uint64_t index = 0; index < 4; index++) {
        struct interval interval;
        bool found;
        require_ok(store_find(reader, 0, index, FORWARD, NULL, &interval, &found, &err), &err);
        assert_true(scene_go_to_interval(&scene, 0, &interval));
        const struct band *band = &scene_lineup(&scene)->bands[scene.cursor_band];
        assert_int_equal(band->kind, BAND_STACK);
        assert_int_equal(band->line, index);
        assert_true(band_holds(opened, band, &interval));
    }
    store_give_back(reader);

    buffer_clear(&text);
    struct arena arena = {0};
    struct scene whole =
        scene_new(opened, (struct range){0, 1}, opened->trace->default_view, 80, 24);
    struct shell_command line = scene_command(&whole, scene_whole_run(&whole), &arena);
    shell_command_write(&line, &text);
    arena_free(&arena);
    assert_string_equal(buffer_string(&text), "--hide 'a\\*'");
    buffer_free(&text);
    stage_free(opened);
    stage_free(first);
    theme_free(theme);
    store_close(store);
}

static void shortened_names_fit_and_differ(void **state)
{
    (void)state;
    static const char *const names[] = {
        "void at::native::elementwise_kernel<4, at::native::FillFunctor<float> >(int, char*)",
        "void at::native::elementwise_kernel<4, at::native::SqrtFunctor<float> >(int, char*)",
        "void (anonymous namespace)::Solver::assemble(std::vector<double> const&)",
        "ampere_sgemm_128x64_with_a_very_long_name_nn",
        "ampere_sgemm_128x64_with_a_very_long_name_tn",
    };
    for (int width = 5; width < 100; width++) {
        struct buffer shown[COUNT_OF(names)] = {0};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            name_shorten(names[i], width, &shown[i]);
            assert_in_range(text_columns(buffer_text(&shown[i])), 1, width);
            for (size_t k = 0; k < i; k++)
                assert_string_not_equal(buffer_string(&shown[i]), buffer_string(&shown[k]));
        }
        if (width == 10)
            assert_string_equal(buffer_string(&shown[2]), "assemble");
        for (size_t i = 0; i < COUNT_OF(names); i++)
            buffer_free(&shown[i]);
    }
}

static void a_name_loses_what_says_least(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"MPI_Allreduce", "Allreduce"},
        {"MPI_Wait", "MPI_Wait"},
        {"saxpy(float*, float const*)", "saxpy"},
        {"a_long_tile(1,2)", "a_lon…1,2)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer shown = {0};
        name_shorten(cases[i][0], 10, &shown);
        assert_string_equal(buffer_string(&shown), cases[i][1]);
        buffer_free(&shown);
    }
}

int main(void)
{
    look_set_locale();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_lands_on_its_line_of_the_stack),
        cmocka_unit_test(a_name_loses_what_says_least),
        cmocka_unit_test(shortened_names_fit_and_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
