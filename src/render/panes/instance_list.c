#include "instance_list.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/instances.h"
#include "panes.h"
#include "render/widgets/table_view.h"

#include <stdio.h>

enum { LISTED = 1000 };

bool instance_list_follows_search(const struct scene *scene)
{
    return scene->listed == NO_ID && *scene->search;
}

uint64_t instance_list_key(const struct scene *scene)
{
    return text_hash(text_of(scene->search), hash_number(scene->listed, pane_table_key(scene)));
}

/* Its strings are in the arena, or the scene's. */
static struct shell_command question_of(const struct scene *scene, struct arena *arena)
{
    const char *filter = scene->model->options.where;
    struct shell_command line = {.where = filter, .limit = LISTED};
    if (instance_list_follows_search(scene))
        line.where = arena_printf(arena, "%s%s%s", scene->search, filter ? CONDITION_AND : "",
                                  filter ? filter : "");
    if (scene->listed != NO_ID) {
        struct buffer pattern = {0};
        pattern_add_name(&pattern, scene->model->trace->states[scene->listed].name);
        line.state = arena_copy(arena, buffer_text(&pattern));
        buffer_free(&pattern);
    }
    struct error never;
    struct table *headings = require_memory(report_table("instances", 0, instance_columns, &never));
    for (enum instance_column column = 0; column < INSTANCE_COLUMN_COUNT; column++) {
        if (scene->sorting.direction && column_key(headings, column) == scene->sorting.key) {
            line.sort = instance_columns[column];
            line.reverse = instance_column_falls(column) != (scene->sorting.direction < 0);
        }
    }
    table_free(headings);
    return line;
}

bool instance_list_compute(const struct scene *scene, struct analysis_request request,
                           table_list *tables, struct error *err)
{
    struct arena arena = {0};
    struct shell_command line = question_of(scene, &arena);
    request.selection.where =
        line.where ? condition_new(scene->model->trace, line.where, CONDITION_SELECTS) : NULL;
    request.state = line.state;
    request.limit = line.limit;
    request.sort = line.sort;
    request.is_reversed = line.reverse;
    bool ok = report_compute(report_named("instances"), &request, tables, err);
    condition_unref(request.selection.where);
    arena_free(&arena);
    return ok;
}

void instance_list_title(const struct scene *scene, char *title, size_t size)
{
    if (instance_list_follows_search(scene))
        snprintf(title, size, "instances%s: %s", scene->range.is_set ? "" : " in the whole run",
                 scene->search);
    else if (scene->listed != NO_ID)
        snprintf(title, size, "instances of %s", scene->model->trace->states[scene->listed].name);
    else
        snprintf(title, size, "instances");
}

void instance_list_command(const struct scene *scene, struct pane_tables *out)
{
    struct shell_command line = question_of(scene, &out->arena);
    out->command.where = line.where;
    out->command.state = line.state;
    out->command.limit = line.limit;
    out->command.sort = line.sort;
    out->command.reverse = line.reverse;
}
