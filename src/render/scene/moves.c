/* How the window and the cursor move. */
#include "at_cursor.h"
#include "layout.h"
#include "render/model/palette.h"

enum { FIT_MARGIN = 10 }; /* parts of the fitted range that are left on either side */

/* How far the window may go: over every event, and wherever it was put at the start. */
static struct range reach(const struct scene *scene)
{
    struct range extent = scene->stacked.name ? scene->stacked.whole : scene->model->trace->extent;
    return (struct range){MIN(extent.from, scene->window.from), MAX(extent.to, scene->window.to)};
}

/* a + b, kept between two limits, also where the sum would overflow. */
static int64_t add_within(int64_t a, int64_t b, int64_t low, int64_t high)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b < 0 ? low : high;
    return CLAMP(sum, low, high);
}

/* Makes a window of this length in which `anchor` lies `offset` from the start. */
static void place_window(struct scene *scene, int64_t anchor, int64_t offset, int64_t length)
{
    struct range limits = reach(scene);
    length = MIN(MAX(length, SHORTEST_WINDOW), range_length(limits));
    int64_t from = add_within(anchor, -offset, limits.from, limits.to - length);
    scene->window = (struct range){from, from + length};
}

void scene_zoom(struct scene *scene, bool inward)
{
    struct range run = scene_whole_run(scene);
    int64_t length = range_length(scene->window);
    int64_t wanted = inward ? MAX(length / 2, SHORTEST_WINDOW) : sum_add(length, length);
    if (inward && length <= SHORTEST_WINDOW)
        return;

    /* Halving drops odd nanoseconds, so nearly the whole run means the whole run. */
    int64_t whole = range_length(run);
    if (!inward && length < whole && wanted >= whole - whole / 8) {
        scene->window = run;
    } else {
        int64_t offset = scale_down(scene->cursor_time - scene->window.from, wanted, length);
        place_window(scene, scene->cursor_time, offset, wanted);
    }
    scene_settle(scene);
}

static void slide_window(struct scene *scene, int64_t ns)
{
    struct range limits = reach(scene);
    int64_t length = range_length(scene->window);
    int64_t from = add_within(scene->window.from, ns, limits.from, limits.to - length);
    scene->window = (struct range){from, from + length};
}

void scene_pan(struct scene *scene, int64_t ns)
{
    int64_t offset = scene->cursor_time - scene->window.from;
    slide_window(scene, ns);
    scene->cursor_time = scene->window.from + offset;
    scene_settle(scene);
}

void scene_fit(struct scene *scene, struct range range)
{
    int64_t length = range_length(range);
    int64_t wanted = MAX(sum_add(length, 2 * (length / FIT_MARGIN)), SHORTEST_WINDOW);
    place_window(scene, range.from, (wanted - length) / 2, wanted);
    if (scene->cursor_time < range.from || scene->cursor_time >= range.to)
        scene->cursor_time = range.from;
    scene_settle(scene);
}

void scene_go_to_time(struct scene *scene, int64_t time)
{
    if (time < scene->window.from)
        slide_window(scene, time - scene->window.from);
    else if (time >= scene->window.to)
        slide_window(scene, time - scene->window.to + 1);
    scene->cursor_time = time;
    scene_settle(scene);
}

void scene_step_cursor(struct scene *scene, int columns)
{
    int64_t halves = 2 * (int64_t)MAX(scene->layout.bars.width, 1);
    int64_t length = range_length(scene->window);
    int64_t offset = scene->cursor_time - scene->window.from;

    /* To the middle of a cell, or by a nanosecond where cells are shorter than that. */
    int64_t middle = 2 * ((int64_t)scene_cursor_column(scene) + columns) + 1;
    int64_t place = scale_down(length, CLAMP(middle, -halves, halves + 1), halves);
    int64_t step = add_within(place, -offset, -length, length);
    step = columns > 0 ? MAX(step, 1) : MIN(step, -1);

    struct range limits = reach(scene);
    scene_go_to_time(scene, add_within(scene->cursor_time, step, limits.from, limits.to - 1));
}

void scene_step_bands(struct scene *scene, int64_t bands)
{
    int64_t count = (int64_t)scene_band_list(scene)->count;
    scene->cursor_band = (size_t)add_within((int64_t)scene->cursor_band, bands, 0, count);
    scene_settle(scene);
}

/* A far jump puts the band in the middle, so that its neighbours are seen too. */
static bool go_to_band(struct scene *scene, size_t band)
{
    if (band != NO_BAND) {
        scene->cursor_band = band;
        if (visible_place(
                (struct visible_bands){held_bands(scene), scene->first_band, scene->layout.page},
                band) == NO_BAND)
            scene->first_band = band - MIN(band, scene->layout.page / 2);
    }
    scene_settle(scene);
    return band != NO_BAND;
}

static void centre_if_outside(struct scene *scene, int64_t time)
{
    int64_t length = range_length(scene->window);
    if (time < scene->window.from || time >= scene->window.to)
        place_window(scene, time, length / 2, length);
    scene->cursor_time = time;
}

static bool choose(struct scene *scene, uint32_t thread, const struct interval *interval)
{
    scene->chosen.is_set = true;
    scene->chosen.thread = thread;
    scene->chosen.interval = *interval;
    size_t band = scene_band_of(scene, thread, scene->model->trace->kinds[interval->kind].cpu);
    const struct stack_plan *plan = view_model_open_stack(scene->model, thread);
    if (band != NO_BAND && plan && !trace_is_derived(scene->model->trace, interval->kind) &&
        scene_band_list(scene)->bands[band].is_open)
        band += 1 + stack_plan_line(plan, interval);
    return go_to_band(scene, band);
}

bool scene_go_to_interval(struct scene *scene, uint32_t thread, const struct interval *interval)
{
    enum { SEEN_CELLS = 8 }; /* what an interval of less than a cell is enlarged to */
    int64_t length = interval->end - interval->begin, width = MAX(scene->layout.bars.width, 1);
    if (length > 0 && length < range_length(scene->window) / width) {
        int64_t wanted = MAX(length * width / SEEN_CELLS, length);
        place_window(scene, interval->begin + length / 2, wanted / 2, wanted);
    }
    int64_t from = MAX(interval->begin, scene->window.from);
    centre_if_outside(scene, from < MIN(interval->end, scene->window.to) ? from : interval->begin);
    return choose(scene, thread, interval);
}

int32_t thread_cpu_at(const struct view_model *model, uint32_t thread, int64_t time)
{
    const struct thread *about = &model->trace->threads[thread];
    if (about->cpu_count < 2)
        return about->cpu_count ? about->cpus[0] : NO_CPU;
    struct error ignored; /* the line under the rows reports it */
    struct store_reader *reader = store_take_reader(model->store, NULL);
    const struct interval *stack;
    struct interval last;
    size_t depth;
    uint64_t index;
    bool found;
    int32_t cpu = NO_CPU;
    if (store_stack_at(reader, thread, time, &stack, &depth, &ignored) && depth)
        cpu = model->trace->kinds[stack[depth - 1].kind].cpu;
    else if (store_index_at(reader, thread, time, &index, &ignored) && index &&
             store_find(reader, thread, index - 1, BACKWARD, NULL, &last, &found, &ignored) &&
             found)
        cpu = model->trace->kinds[last.kind].cpu;
    store_give_back(reader);
    return cpu == NO_CPU ? about->cpus[0] : cpu;
}

size_t band_of_moment(const struct scene *scene, uint32_t thread, int64_t time)
{
    bool needs_cpu = scene->view == VIEW_NODE_CPU && thread < scene->model->trace->thread_count;
    return scene_band_of(scene, thread,
                         needs_cpu ? thread_cpu_at(scene->model, thread, time) : NO_CPU);
}

bool scene_go_to_counter(struct scene *scene, const char *name)
{
    const struct band_list *list = scene_band_list(scene);
    for (size_t i = 0; i < list->count; i++) {
        size_t at = (scene->cursor_band + i) % list->count;
        const struct band *band = &list->bands[at];
        if (band->kind == BAND_COUNTER &&
            (!name || strcmp(name, scene->model->trace->counters[band->counter].name) == 0))
            return go_to_band(scene, at);
    }
    return false;
}

bool scene_go_to_thread(struct scene *scene, uint32_t thread, int64_t time)
{
    centre_if_outside(scene, time);
    return go_to_band(scene, band_of_moment(scene, thread, time));
}

/* The band that is most like one of an earlier list. */
static size_t like_band(const struct band_list *band_list, const struct band *old)
{
    if (old->row == NO_ID || band_list->band_of_row[old->row] == NO_ID)
        return NO_BAND;
    size_t best = band_list->band_of_row[old->row];
    for (size_t at = best; at < band_list->count && band_list->bands[at].row == old->row; at++) {
        const struct band *band = &band_list->bands[at];
        if (band->thread != old->thread || band->rank != old->rank)
            continue;
        if (band->kind == old->kind && band->line == old->line && band->counter == old->counter)
            return at;
        if (band->kind == BAND_ROW)
            best = at;
    }
    return best;
}

/* Zero is the earliest interval, and more of the same files may hold an earlier one. */
static void keep_source_times(struct scene *scene, const struct trace *fuller)
{
    const struct trace *partial = scene->model->trace;
    if (!partial->thread_count || !fuller->thread_count)
        return;
    int64_t shift = sum_add(fuller->threads->shift, -partial->threads->shift);
    int64_t *times[] = {&scene->window.from, &scene->window.to, &scene->cursor_time};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        *times[i] = sum_add(*times[i], shift);
    scene->range.is_set &= shift == 0;
    scene->range.is_growing &= shift == 0;
}

static void set_other_trace(struct scene *scene, const struct view_model *model,
                            struct band *cursor)
{
    const struct rows *before = &scene->model->trace->rows[scene->view];
    const struct rows *rows = &model->trace->rows[scene->view];
    const char *label = cursor->row != NO_ID ? before->items[cursor->row].label : "";
    *cursor = (struct band){BAND_ROW, NO_ID, .thread = NO_ID};
    for (uint32_t row = 0; row < rows->count; row++)
        if (strcmp(rows->items[row].label, label) == 0)
            cursor->row = row;

    size_t *table = &scene->panes[PANE_TABLES].choice;
    if (model->stored ? *table >= model->trace->table_count : scene->model->stored != NULL)
        *table = 0;

    bool was_whole = scene->window.from == 0 && scene->window.to == scene_whole_run(scene).to;
    if (scene->model->trace->partial_bytes)
        keep_source_times(scene, model->trace);
    scene->model = model;
    scene->chosen.is_set = scene->followed.is_set = scene->carried.is_set = false;
    struct range extent = model->trace->extent;
    if (was_whole || scene->window.from >= extent.to || scene->window.to <= extent.from)
        scene->window = scene_whole_run(scene);
}

void scene_set_model(struct scene *scene, const struct view_model *model)
{
    struct band cursor = {.row = NO_ID};
    if (scene_band_list(scene)->count)
        cursor = scene_band_list(scene)->bands[scene->cursor_band];
    if (model->document != scene->model->document)
        set_other_trace(scene, model, &cursor);
    scene->model = model;
    if (scene->chosen.is_set && model->palette->of_kind[scene->chosen.interval.kind] == PAINT_IDLE)
        scene->chosen.is_set = false;
    scene->layout = layout_of(scene);
    go_to_band(scene, like_band(scene_band_list(scene), &cursor));
}

/* Whether the cursor has stayed with the thread that it came from, whose row may be shared or gone.
 */
static bool is_still_carried(const struct scene *scene)
{
    if (!scene->carried.is_set || scene->carried.time != scene->cursor_time ||
        chosen_is_at_cursor(scene))
        return false;
    size_t band = band_of_moment(scene, scene->carried.thread, scene->cursor_time);
    return scene->cursor_band == (band == NO_BAND ? scene->carried.band : band);
}

void scene_set_view(struct scene *scene, enum view view)
{
    struct cursor_hit at_cursor = {.thread = NO_ID};
    struct error ignored; /* the line under the rows reports it */
    if (is_still_carried(scene) || scene_band_list(scene)->count == 0)
        at_cursor.thread = scene->carried.is_set ? scene->carried.thread : NO_ID;
    else if (!scene_cursor_hit(scene, NULL, &at_cursor, &ignored) || !at_cursor.is_found)
        at_cursor = (struct cursor_hit){.thread = scene_row(scene, scene->cursor_band)->threads[0]};
    scene->view = view;
    scene->layout = layout_of(scene);

    /* A row of many threads must go on showing the one that the cursor came from. */
    if (at_cursor.is_found)
        choose(scene, at_cursor.thread, &at_cursor.interval);
    else
        scene_go_to_thread(scene, at_cursor.thread, scene->cursor_time);
    scene->carried.is_set = at_cursor.thread != NO_ID;
    scene->carried.thread = at_cursor.thread;
    scene->carried.time = scene->cursor_time;
    scene->carried.band = scene->cursor_band;
}
