/* Rearranged stages. */
#include "layup/render/scene.h"
#include "support/testing.h"

static void a_jump_lands_on_its_line_of_the_stack(void **state)
{
    (void)state;
    struct error err;
    struct buffer text = {0};
    struct store *store = open_content(TEXT("rank,state,start_ns,end_ns\n0,outer,0,1000\n"
                                            "0,a*,100,600\n0,b,400,900\n0,c,450,500\n"));
    struct theme *theme = theme_load(NULL, COLOURS_256, &text, &err);
    require_ok(theme, &err);
    const struct document *document = document_new(store);
    const struct view_model *first = view_model_new(
        &(struct view_model_request){document, theme, true, "t", .hide_pattern = "a*"});
    struct view_options options = first->options;
    struct stack_plan *plan = stack_plan_new(store, 0, NULL, &err);
    require_ok(plan, &err);
    options.open_stacks[options.open_stack_count++] = plan;
    const struct view_model *opened = view_model_with_options(first, &options);
    /* A model keeps all that it needs alive. */
    view_model_unref(first);
    theme_unref(theme);
    document_unref(document);
    stack_plan_release(plan);

    struct scene scene = scene_new(opened, (struct range){0, 1000}, VIEW_RANK, 80, 24);
    struct store_reader *reader = store_take_reader(store, NULL);
    for (uint64_t index = 0; index < 4; index++) {
        struct interval interval;
        bool found;
        require_ok(store_find(reader, 0, index, FORWARD, NULL, &interval, &found, &err), &err);
        assert_true(scene_go_to_interval(&scene, 0, &interval));
        const struct band *band = &scene_band_list(&scene)->bands[scene.cursor_band];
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
    view_model_unref(opened);
}

int main(void)
{
    term_caps_set_locale();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_lands_on_its_line_of_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
