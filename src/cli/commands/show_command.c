/* layup show: one frame of the viewer on standard output. */
#include "cli/common/console.h"
#include "cli/common/view_setup.h"
#include "commands.h"

#include "layup/analysis/pivot.h"
#include "layup/render/pane.h"
#include "layup/tui/viewer.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 120, USUAL_HEIGHT = 40 };

static void choose_size(const struct options *options, struct scene *scene)
{
    struct winsize size;
    scene->width = USUAL_WIDTH;
    scene->height = USUAL_HEIGHT;
    if (options->width) {
        scene->width = options->width;
        scene->height = options->height;
    } else if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row) {
        scene->width = size.ws_col;
        scene->height = size.ws_row - 1; /* leaves a line for the shell's prompt */
    }
    scene_settle(scene);
}

/* A pipe or a file will be looked at on some other terminal than this one. */
static enum colour_depth choose_depth(const struct options *options)
{
    bool is_terminal = console_is_terminal(options);
    if (!wants_colour(options, is_terminal))
        return COLOURS_NONE;
    enum colour_depth depth = is_terminal ? viewer_colour_depth() : COLOURS_256;
    return depth == COLOURS_NONE && options->colour == COLOUR_ALWAYS ? COLOURS_256 : depth;
}

static bool choose_table(const struct options *options, struct view_setup *setup, struct error *err)
{
    const struct trace *trace = setup->scene.model->trace;
    if (options->tables.count == 0)
        return true;
    if (options->tables.count > 1 || !trace_has_only_tables(trace))
        return fail_as(err, ERROR_USAGE,
                       "show takes one --table, and only for a .stats file; try 'layup stats'");
    struct table *table;
    struct analysis_request request = scene_request(&setup->scene, NULL);
    if (!pivot_compute(&request, options->tables.items, 1, &table, err))
        return false;
    for (size_t i = trace->table_count; i-- > 0;)
        if (strcmp(trace->tables[i]->title, table->title) == 0)
            setup->scene.panes[PANE_TABLES].choice = i;
    table_free(table);
    return true;
}

bool show_command(const struct options *options, struct error *err)
{
    enum colour_depth depth = choose_depth(options);
    struct view_setup setup;
    if (!view_setup_open(options, (struct term_caps){.depth = depth}, &setup, err))
        return false;
    choose_size(options, &setup.scene);

    struct results results = {0};
    struct grid grid = {0};
    struct buffer text = {0};
    bool ok = choose_table(options, &setup, err) && view_setup_still(&setup, err) &&
              frame_render(&setup.scene, &results, &grid, err);
    if (ok) {
        grid_write(&grid, depth == COLOURS_NONE, &text);
        console_warnings(setup.scene.model->trace);
        ok = console_deliver(options, &text, err);
    }
    buffer_free(&text);
    grid_free(&grid);
    results_free(&results);
    view_setup_close(&setup);
    return ok;
}
