/* A scene as a command line. */
#include "layup/render/scene.h"

static const char *hidden_pattern(const struct stage *stage, struct arena *arena)
{
    struct buffer hidden = {0};
    for (size_t state = 0; stage->hidden_states && state < stage->trace->state_count; state++)
        if (stage->hidden_states[state])
            pattern_add_name(&hidden, stage->trace->states[state].name);
    const char *pattern = hidden.size ? arena_copy(arena, buffer_text(&hidden)) : NULL;
    arena->failed |= hidden.failed;
    buffer_free(&hidden);
    return pattern;
}

struct shell_command scene_command(const struct scene *scene, struct range window,
                                   struct arena *arena)
{
    const struct stage *stage = scene->stage;
    struct shell_command line = scene->source ? *scene->source : (struct shell_command){0};
    if (stage->stored)
        return line;
    bool is_filtered = scene_lineup(scene)->row_count < stage->trace->rows[scene->view].count;
    line.connected = stage->is_connected;
    line.has_from = line.has_to = window.from != 0 || window.to != scene_whole_run(scene).to;
    line.from = window.from;
    line.to = window.to;
    line.view =
        is_filtered || scene->view != stage->trace->default_view ? view_name(scene->view) : NULL;
    line.rows = is_filtered ? stage->arrangement.row_pattern : NULL;
    line.hide = hidden_pattern(stage, arena);
    return line;
}

static void add_rows(const struct scene *scene, struct shell_command *line, struct arena *arena)
{
    const struct lineup *lineup = scene_lineup(scene);
    const struct arrangement *arrangement = &scene->stage->arrangement;
    const char **pins = arena_allocate(arena, PIN_LIMIT + 2 * OPEN_LIMIT, sizeof *pins);
    if (!pins)
        return;
    const char **opened = pins + PIN_LIMIT;
    line->pins.items = pins;
    line->opened.items = opened;
    for (size_t i = 0; i < arrangement->pin_count; i++)
        if (arrangement->pins[i].view == scene->view)
            pins[line->pins.count++] =
                scene->stage->trace->rows[scene->view].items[arrangement->pins[i].row].label;
    for (size_t band = 0; lineup->has_open_rows && band < lineup->count; band++)
        if (lineup->bands[band].is_open)
            opened[line->opened.count++] = scene_row(scene, band)->label;
}

struct shell_command scene_viewer_command(const struct scene *scene, struct arena *arena)
{
    const struct arrangement *arrangement = &scene->stage->arrangement;
    const struct row_order *sort = &arrangement->sort;
    struct range window = scene_focus_range(scene);
    struct shell_command line = scene_command(scene, window, arena);
    line.command = "";
    if (sort->rows && sort->view == scene->view) {
        line.sort = scene->stage->trace->states[sort->state].name;
        line.reverse = sort->is_reversed;
        if (sort->window.from != window.from || sort->window.to != window.to)
            line.sort_window = sort->window;
    }
    add_rows(scene, &line, arena);
    if (arrangement->colouring != BY_STATE)
        line.colour_by = colouring_name(arrangement->colouring);
    return line;
}
