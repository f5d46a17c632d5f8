/* layup show: one frame of the viewer on standard output. */
#include "cli/common/console.h"
#include "cli/common/view_setup.h"
#include "commands.h"

#include "layup/analysis/pivot.h"
#include "layup/render/pane.h"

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
    enum colour_depth depth = frame_depth(options);
    struct view_setup setup;
    if (!view_setup_open(options, (struct term_caps){.depth = depth}, &setup, err))
        return false;
    frame_size(options, &setup.scene.width, &setup.scene.height);
    scene_settle(&setup.scene);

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
