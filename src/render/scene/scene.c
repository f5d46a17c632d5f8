#include "layup/render/scene.h"

#include "layout.h"
#include "layup/render/visible_bands.h"

static size_t place_in_set(const struct column_set *set, uint64_t key)
{
    size_t place = 0;
    while (place < set->count && set->keys[place] != key)
        place++;
    return place;
}

bool column_set_has(const struct column_set *set, uint64_t key)
{
    return place_in_set(set, key) < set->count;
}

bool column_set_toggle(struct column_set *set, uint64_t key)
{
    size_t place = place_in_set(set, key);
    if (place == COLUMN_SET_LIMIT)
        return false;
    if (place < set->count)
        set->keys[place] = set->keys[--set->count];
    else
        set->keys[set->count++] = key;
    return true;
}

struct scene scene_new(const struct view_model *model, struct range window, enum view view,
                       int width, int height)
{
    window.to = MAX(window.to, window.from + 1);
    struct scene scene = {
        .model = model,
        .width = width,
        .height = height,
        .window = window,
        .view = view,
        .listed = NO_ID,
        .cursor_time = range_edge(window, 1, 2),
    };
    scene.panes[PANE_TABLES].is_chart = model->stored != NULL;
    scene.panes[PANE_REPORTS].is_chart = true;
    scene.panes[PANE_HISTOGRAM].is_chart = true;
    scene_settle(&scene);
    return scene;
}

static void settle_pane(struct scene *scene)
{
    if (scene->model->stored) {
        scene->pane = PANE_TABLES;
        scene->focus = FOCUS_PANE;
        scene->is_pane_enlarged = true;
    }
    if (scene->focus != FOCUS_PANE)
        scene->is_pane_enlarged = false;
    if (scene->focus != FOCUS_PANE || scene->pane != PANE_REPORTS)
        *scene->report_filter = 0;
    if (scene->listed >= scene->model->trace->state_count)
        scene->listed = NO_ID;
    if (scene->callee >= scene->model->trace->state_count)
        scene->panes[PANE_CALLS].choice = 0;

    if (scene->bucket_walk.origin != scene->model->document->id || *scene->search)
        scene->bucket_walk.is_set = false;
}

void scene_settle(struct scene *scene)
{
    scene->width = CLAMP(scene->width, 1, GRID_SIDE_LIMIT);
    scene->height = CLAMP(scene->height, 1, GRID_SIDE_LIMIT);
    settle_pane(scene);
    scene->layout = layout_of(scene);
    scene->cursor_time = CLAMP(scene->cursor_time, scene->window.from, scene->window.to - 1);

    size_t count = scene_band_list(scene)->count, page = scene->layout.page;
    size_t cursor = MIN(scene->cursor_band, count ? count - 1 : 0);
    size_t earliest = cursor >= page ? cursor - page + 1 : 0;
    size_t held = held_bands(scene), latest = count > page ? count - page : 0;
    latest = cursor < held ? latest : MIN(cursor - held, latest);
    scene->cursor_band = cursor;
    if (!scene->layout.has_only_pane)
        scene->first_band = CLAMP(scene->first_band, earliest, latest);
}

const struct band_list *scene_band_list(const struct scene *scene)
{
    return &scene->model->band_lists[scene->view];
}

size_t scene_visible_bands(const struct scene *scene)
{
    if (scene->layout.bars.height == 0)
        return 0;
    return MIN(scene->layout.page, scene_band_list(scene)->count - scene->first_band);
}

const struct row *scene_row(const struct scene *scene, size_t band)
{
    return band_row(scene->model->trace, scene->view, &scene_band_list(scene)->bands[band]);
}

size_t scene_band_of(const struct scene *scene, uint32_t thread, int32_t cpu)
{
    const struct band_list *band_list = scene_band_list(scene);
    uint32_t row = trace_row_of(scene->model->trace, scene->view, thread, cpu);
    if (row == NO_ID || band_list->band_of_row[row] == NO_ID)
        return NO_BAND;
    size_t head = band_list->band_of_row[row];
    uint32_t rank = scene->model->trace->threads[thread].rank;
    for (size_t at = head + 1; at < band_list->count && band_list->bands[at].row == row; at++) {
        const struct band *band = &band_list->bands[at];
        if (band->thread == thread)
            return band->kind == BAND_ROW ? at : head;
        if (band->rank && band->rank->rank == rank)
            head = at;
    }
    return head;
}

struct range scene_focus_range(const struct scene *scene)
{
    if (!scene->range.is_set)
        return scene->window;
    int64_t anchor = scene->range.anchor;
    int64_t end = scene->range.is_growing ? scene->cursor_time : scene->range.end;
    int64_t from = MIN(anchor, end);
    return (struct range){from, MAX(MAX(anchor, end), from + 1)};
}

struct range scene_whole_run(const struct scene *scene)
{
    if (scene->stacked.name)
        return scene->stacked.whole;
    return (struct range){0, MAX(scene->model->trace->span, 1)};
}

int scene_cursor_column(const struct scene *scene)
{
    return (int)scale_down(scene->cursor_time - scene->window.from, scene->layout.bars.width,
                           range_length(scene->window));
}

bool scene_wants_fit(const struct scene *scene)
{
    const struct view_options *options = &scene->model->options;
    size_t lines = (size_t)scene->layout.bars.height;
    return lines > 1 && scene->model->trace->rank_count > lines &&
           scene_band_list(scene)->row_count > lines && !options->sort.rows &&
           !scene_band_list(scene)->has_open_rows && !options->row_pattern &&
           !options->counter_pattern;
}

struct analysis_request scene_request(const struct scene *scene, const atomic_bool *cancel)
{
    const struct view_model *model = scene->model;
    return (struct analysis_request){
        .store = model->store,
        .selection = {scene_focus_range(scene), scene->view, scene_band_list(scene)->shown_rows,
                      model->hidden_states, model->where},
        .jobs = model->jobs,
        .cancel = cancel,
        .digits = -1,
        .counter = model->options.counter_pattern,
        .step = scene->step,
        .context = model->document->analysis,
    };
}
