/* layup compare: two runs stacked, in the terminal or as one frame. */
#include "cli/common/console.h"
#include "cli/common/view_setup.h"
#include "commands.h"

#include "layup/tui/viewer.h"

#include <inttypes.h>
#include <stdio.h>

static bool arrange(struct comparison *comparison, struct view_setup *setups, struct error *err)
{
    comparison_start(comparison);
    comparison_settle(comparison);
    bool ok = view_setup_still(&setups[BEFORE], err) && view_setup_still(&setups[AFTER], err);
    comparison_settle(comparison);
    return ok;
}

static bool write_frame(const struct options *options, struct comparison comparison,
                        struct view_setup *setups, struct error *err)
{
    struct scene *before = &setups[BEFORE].scene, *after = &setups[AFTER].scene;
    struct results results[SIDE_COUNT] = {0};
    struct verdict verdict;
    struct table *difference = NULL;
    comparison.sentence = verdict.sentence;
    bool ok =
        comparison_verdict(before, after, NULL, &verdict, err) && arrange(&comparison, setups, err);
    for (enum diff_side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        ok = frame_compute(&setups[side].scene, &results[side], NULL, err);
        comparison.results[side] = &results[side];
    }
    comparison.difference = difference =
        ok ? comparison_difference(before, after, NULL, err) : NULL;
    struct grid grid = {0};
    struct buffer text = {0};
    if (difference) {
        comparison_draw(&comparison, &grid);
        grid_write(&grid, before->model->caps.depth == COLOURS_NONE, &text);
    }
    ok = difference && console_deliver(options, &text, err);
    buffer_free(&text);
    grid_free(&grid);
    table_free(difference);
    results_free(&results[BEFORE]);
    results_free(&results[AFTER]);
    return ok;
}

static bool compare(const struct options *options, bool is_interactive, struct view_setup *setups,
                    struct error *err)
{
    struct comparison comparison = {.is_interactive = is_interactive, .sentence = "Comparing…"};
    struct range asked[SIDE_COUNT];
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        struct scene *scene = comparison.scenes[side] = &setups[side].scene;
        if (scene->model->stored)
            return fail(err, "%s holds tables, and no timeline; compare the traces themselves",
                        options->paths.items[side]);
        console_warnings(scene->model->trace);
        scene->focus = FOCUS_ROWS; /* a layout's pane has no place here */
        scene->shows_busy = false;
        asked[side] = scene->window;
    }
    char scope[160] = "";
    if (options->has_step_number)
        snprintf(scope, sizeof scope, "Step %" PRId64 ": ", options->step_number);
    else if (options->has_from || options->has_to)
        snprintf(scope, sizeof scope,
                 "From %s to %s: ", format_time_exactly(asked[BEFORE].from).text,
                 options->has_to ? format_time_exactly(options->to).text : "the end");
    comparison.scope = scope;
    frame_size(options, &comparison.width, &comparison.height);
    if (!is_interactive)
        return write_frame(options, comparison, setups, err);
    return arrange(&comparison, setups, err) &&
           viewer_compare(&comparison, asked, buffer_string(&setups[BEFORE].theme_problems), err);
}

bool compare_command(const struct options *options, struct error *err)
{
    if (options->paths.count != SIDE_COUNT)
        return fail_as(
            err, ERROR_USAGE,
            "compare takes two runs, BEFORE and AFTER; name a run of many files by its folder");
    bool is_interactive = console_is_terminal(options) && !options->width;
    struct term_caps caps = {.depth = frame_depth(options)};
    if (is_interactive && caps.depth != COLOURS_NONE)
        caps.depth = viewer_colour_depth();

    struct options sides[] = {options_for_path(options, BEFORE), options_for_path(options, AFTER)};
    if (options->where)
        return fail_as(err, ERROR_USAGE,
                       "compare takes no --where; narrow it by time, --rows or --hide");
    struct view_setup setups[SIDE_COUNT];
    if (!view_setup_open(&sides[BEFORE], caps, &setups[BEFORE], err))
        return false;
    bool ok = view_setup_open(&sides[AFTER], caps, &setups[AFTER], err);
    if (ok) {
        ok = compare(options, is_interactive, setups, err);
        view_setup_close(&setups[AFTER]);
    }
    view_setup_close(&setups[BEFORE]);
    return ok;
}
