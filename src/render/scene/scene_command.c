/* A scene as a command line. */
#include "layup/render/scene.h"

static const char *hidden_pattern(const struct view_model *model, struct arena *arena)
{
    struct buffer hidden = {0};
    for (size_t state = 0; model->hidden_states && state < model->trace->state_count; state++)
        if (model->hidden_states[state])
            pattern_add_name(&hidden, model->trace->states[state].name);
    const char *pattern = hidden.size ? arena_copy(arena, buffer_text(&hidden)) : NULL;
    buffer_free(&hidden);
    return pattern;
}

struct shell_command scene_command(const struct scene *scene, struct range window,
                                   struct arena *arena)
{
    const struct view_model *model = scene->model;
    struct shell_command line = scene->source ? *scene->source : (struct shell_command){0};
    if (model->stored)
        return line;
    bool is_filtered = scene_band_list(scene)->row_count < model->trace->rows[scene->view].count;
    line.connected = model->is_connected;
    line.has_from = line.has_to = window.from != 0 || window.to != scene_whole_run(scene).to;
    line.from = window.from;
    line.to = window.to;
    line.view =
        is_filtered || scene->view != model->trace->default_view ? view_name(scene->view) : NULL;
    line.rows = is_filtered ? model->options.row_pattern : NULL;
    line.where = model->options.where;
    line.hide = hidden_pattern(model, arena);
    return line;
}

static void add_rows(const struct scene *scene, struct shell_command *line, struct arena *arena)
{
    const struct band_list *band_list = scene_band_list(scene);
    const struct row *rows = scene->model->trace->rows[scene->view].items;
    const char **pins = arena_allocate(arena, PIN_LIMIT + band_list->count, sizeof *pins);
    const char **opened = pins + PIN_LIMIT;
    line->pins.items = pins;
    line->opened.items = opened;
    for (size_t i = 0; i < band_list->pinned_row_count; i++)
        pins[line->pins.count++] = rows[band_list->pinned_rows[i]].label;
    for (size_t band = 0; band_list->has_open_rows && band < band_list->count; band++)
        if (band_list->bands[band].is_open)
            opened[line->opened.count++] =
                arena_printf(arena, "%s%s", band_list->bands[band].rank ? "r" : "",
                             scene_row(scene, band)->label);
}

struct shell_command scene_viewer_command(const struct scene *scene, struct arena *arena)
{
    const struct view_options *options = &scene->model->options;
    const struct row_order *sort = &options->sort;
    struct range window = scene_focus_range(scene);
    struct shell_command line = scene_command(scene, window, arena);
    line.command = "";
    const struct trace *trace = scene->model->trace;
    if (trace->rows[VIEW_NODE_CPU].count && source_has(trace->sources, TRAIT_SCHEDULER))
        line.view = view_name(scene->view); /* the viewer would start with node:cpu */
    if (sort->rows && sort->view == scene->view) {
        line.sort = sort->key;
        line.reverse = sort->is_reversed;
        if (sort->window.from != window.from || sort->window.to != window.to)
            line.sort_window = sort->window;
    }
    add_rows(scene, &line, arena);
    line.counter = options->counter_pattern;
    if (options->colouring != BY_STATE)
        line.colour_by = colouring_name(options->colouring);
    return line;
}
