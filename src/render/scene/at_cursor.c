/* Which interval and instants are at the cursor, and which interval comes next. */
#include "at_cursor.h"
#include "layup/analysis/context.h"
#include "layup/analysis/waits.h"
#include "layup/render/find.h"
#include "layup/store/running.h"

#include <stdio.h>

static bool stack_line_holds(const struct track *track, const struct interval *interval)
{
    return band_holds(track->owner, track->part, interval);
}

bool band_track(const struct scene *scene, size_t place, size_t index, struct track *track)
{
    const struct band_list *band_list = scene_band_list(scene);
    if (place >= band_list->count || band_is_chart(&band_list->bands[place]))
        return false;
    const struct band *band = &band_list->bands[place];
    const struct row *row = scene_row(scene, place);
    if (index >= (band->thread == NO_ID ? row->thread_count : 1))
        return false;
    *track = (struct track){band->thread == NO_ID ? row->threads[index] : band->thread, row->cpu,
                            band->kind == BAND_STACK ? stack_line_holds : NULL, scene->model, band};
    return true;
}

uint32_t band_own_thread(const struct scene *scene, size_t band)
{
    struct track track;
    if (scene_band_list(scene)->is_fitted || band_track(scene, band, 1, &track) ||
        !band_track(scene, band, 0, &track))
        return NO_ID;
    return track.holds || track.cpu != NO_CPU ? NO_ID : track.thread;
}

bool wait_at_cursor(const struct scene *scene, const atomic_bool *cancel, struct wait_story *story,
                    struct error *err)
{
    uint32_t thread =
        chosen_is_at_cursor(scene) ? NO_ID : band_own_thread(scene, scene->cursor_band);
    return wait_story_at(scene->model->store, thread, scene->cursor_time, cancel, story, err);
}

static bool is_shown(const struct scene *scene, const struct track *track,
                     const struct interval *interval)
{
    const struct view_model *model = scene->model;
    const struct kind *kind = &model->trace->kinds[interval->kind];
    return !(model->hidden_states && model->hidden_states[kind->state]) &&
           (track->cpu == NO_CPU || kind->cpu == track->cpu) &&
           (!track->holds || track->holds(track, interval));
}

int column_of(const struct scene *scene, int64_t time)
{
    struct range window = scene->window;
    int width = scene->layout.bars.width;
    if (time < window.from || time >= window.to)
        return time < window.from ? -1 : width - (time == window.to);
    return (int)(-scale_down(window.from - time - 1, width, range_length(window)) - 1);
}

static struct range cursor_cell(const struct scene *scene)
{
    size_t column = (size_t)scene_cursor_column(scene), width = (size_t)scene->layout.bars.width;
    if (width == 0) /* the pane has the whole screen */
        return (struct range){scene->cursor_time, scene->cursor_time + 1};
    int64_t from = range_edge(scene->window, column, width);
    /* Edges are rounded down, so the next one may be the cursor's own time. */
    int64_t to = range_edge(scene->window, column + 1, width);
    return (struct range){from, MAX(to, scene->cursor_time + 1)};
}

bool chosen_is_at_cursor(const struct scene *scene)
{
    const struct interval *interval = &scene->chosen.interval;
    if (!scene->chosen.is_set || scene->cursor_time < interval->begin ||
        scene->cursor_time >= MAX(interval->end, interval->begin + 1))
        return false;
    struct track track;
    for (size_t i = 0; band_track(scene, scene->cursor_band, i, &track); i++)
        if (track.thread == scene->chosen.thread)
            return is_shown(scene, &track, interval);
    int32_t cpu = scene->model->trace->kinds[interval->kind].cpu;
    return scene_band_of(scene, scene->chosen.thread, cpu) == scene->cursor_band;
}

uint64_t bands_key(const struct scene *scene)
{
    uint64_t key = hash_number((uint64_t)scene->window.from, scene->view);
    key = hash_number((uint64_t)scene->window.to, key);
    key = hash_number((uint64_t)scene->layout.bars.width, key);
    return hash_number(scene->first_band, hash_number(scene_visible_bands(scene), key));
}

uint64_t cursor_key(const struct scene *scene)
{
    uint64_t key = hash_number((uint64_t)scene->cursor_time, bands_key(scene));
    if (scene->chosen.is_set)
        key = hash_number(scene->chosen.thread, hash_number(scene->chosen.interval.index, key));
    return hash_number(scene->cursor_band, hash_number(scene_is_analysed(scene), key));
}

/* ---- The interval at the cursor ---- */

static bool look_at_cursor(const struct scene *scene, struct store_reader *reader,
                           const struct track *track, struct cursor_hit *at_cursor,
                           struct error *err)
{
    const struct interval *stack;
    size_t depth;
    if (!store_stack_at(reader, track->thread, scene->cursor_time, &stack, &depth, err))
        return false;
    while (depth && track->holds && !track->holds(track, &stack[depth - 1]))
        depth--;
    if (depth && is_shown(scene, track, &stack[depth - 1]))
        *at_cursor = (struct cursor_hit){true, track->thread, stack[depth - 1]};
    if (depth || track->holds)
        return true;

    struct cursor_hit running = {.thread = track->thread};
    if (!store_running_at(reader, track->thread, scene->cursor_time, &running.interval,
                          &running.is_found, err))
        return false;
    if (running.is_found && is_shown(scene, track, &running.interval))
        *at_cursor = running;
    return true;
}

static bool look_in_cell(const struct scene *scene, struct store_reader *reader,
                         const struct track *track, struct cursor_hit *at_cursor, struct error *err)
{
    enum { MOST_TRIES = 64 };
    struct range cell = cursor_cell(scene);
    uint64_t index;
    if (!store_index_at(reader, track->thread, cell.from, &index, err))
        return false;
    for (uint64_t end = index + MOST_TRIES; index < end && !at_cursor->is_found; index++) {
        struct interval interval;
        bool found;
        if (!store_find(reader, track->thread, index, FORWARD, NULL, &interval, &found, err))
            return false;
        if (!found || interval.begin > cell.to)
            break;
        if (is_shown(scene, track, &interval))
            *at_cursor = (struct cursor_hit){true, track->thread, interval};
    }
    return true;
}

bool scene_cursor_hit(const struct scene *scene, const atomic_bool *cancel,
                      struct cursor_hit *at_cursor, struct error *err)
{
    *at_cursor = (struct cursor_hit){0};
    struct store_reader *reader = store_take_reader(scene->model->store, cancel);
    bool ok = true;
    if (chosen_is_at_cursor(scene) &&
        !trace_is_derived(scene->model->trace, scene->chosen.interval.kind)) {
        /* Asked again, since whoever chose it may not have known its own time. */
        at_cursor->thread = scene->chosen.thread;
        ok = store_find(reader, at_cursor->thread, scene->chosen.interval.index, FORWARD, NULL,
                        &at_cursor->interval, &at_cursor->is_found, err);
    }
    struct track track;
    for (size_t i = 0;
         ok && !at_cursor->is_found && band_track(scene, scene->cursor_band, i, &track); i++)
        ok = look_at_cursor(scene, reader, &track, at_cursor, err);
    for (size_t i = 0;
         ok && !at_cursor->is_found && band_track(scene, scene->cursor_band, i, &track); i++)
        ok = look_in_cell(scene, reader, &track, at_cursor, err);
    store_give_back(reader);
    return ok;
}

/* ---- Neighbours ---- */

struct stepping {
    const struct scene *scene;
    struct store_reader *reader;
    struct cursor_hit from;
    enum direction direction;
    bool *kinds; /* those that the band shows */
};

/* The index to start from. Among equal begins, threads go in order. */
static bool first_index(const struct stepping *step, uint32_t thread, int64_t *index,
                        struct error *err)
{
    const struct cursor_hit *from = &step->from;
    if (from->is_found && from->thread == thread) {
        *index = (int64_t)from->interval.index + step->direction;
        return true;
    }
    int64_t time = step->scene->cursor_time;
    if (from->is_found)
        time = from->interval.begin + (thread < from->thread);
    uint64_t before = 0;
    bool ok = store_index_at(step->reader, thread, time, &before, err);
    *index = (int64_t)before - (step->direction == BACKWARD);
    return ok;
}

static bool step_on_track(const struct stepping *step, const struct track *track, struct hit *best,
                          struct error *err)
{
    enum { MOST_TRIES = 20000 }; /* past these, an interval of another depth will do */
    int64_t index;
    if (!first_index(step, track->thread, &index, err))
        return false;
    struct hit hit = {.thread = track->thread};
    for (int tries = 0; index >= 0; index = (int64_t)hit.interval.index + step->direction) {
        if (!store_find(step->reader, hit.thread, (uint64_t)index, step->direction, step->kinds,
                        &hit.interval, &hit.is_found, err))
            return false;
        if (!hit.is_found)
            break;
        if (!is_shown(step->scene, track, &hit.interval) && ++tries < MOST_TRIES)
            continue;
        bool is_earlier = hit.interval.begin < best->interval.begin;
        if (!best->is_found || is_earlier == (step->direction == FORWARD))
            *best = hit;
        break;
    }
    return true;
}

bool scene_neighbour(const struct scene *scene, enum direction direction, struct hit *hit,
                     struct error *err)
{
    const struct trace *trace = scene->model->trace;
    struct stepping step = {.scene = scene, .direction = direction};
    struct track track;
    *hit = (struct hit){0};
    if (!band_track(scene, scene->cursor_band, 0, &track))
        return true;
    if (!scene_cursor_hit(scene, NULL, &step.from, err))
        return false;
    /* From within a long interval, go on from the cursor and not from its begin. */
    step.from.is_found &=
        chosen_is_at_cursor(scene) || step.from.interval.begin >= scene->cursor_time;

    step.from.is_found &= !trace_is_derived(trace, step.from.interval.kind);
    step.kinds = xcalloc(trace->kind_count, sizeof *step.kinds);
    step.reader = store_take_reader(scene->model->store, NULL);
    bool ok = true;
    track.holds = NULL;
    for (uint32_t kind = 0; kind < trace->kind_count; kind++)
        step.kinds[kind] = is_shown(scene, &track, &(struct interval){.kind = kind});
    for (size_t i = 0; ok && band_track(scene, scene->cursor_band, i, &track); i++)
        ok = step_on_track(&step, &track, hit, err);
    store_give_back(step.reader);
    free(step.kinds);
    return ok;
}

bool scene_thread_hit(const struct scene *scene, struct hit *hit, struct error *err)
{
    struct cursor_hit at_cursor;
    bool ok = scene_cursor_hit(scene, NULL, &at_cursor, err);
    *hit = (struct hit){at_cursor.is_found, at_cursor.thread, at_cursor.interval};
    hit->is_found = hit->is_found && !trace_is_derived(scene->model->trace, hit->interval.kind);
    if (ok && !hit->is_found && band_own_thread(scene, scene->cursor_band) != NO_ID)
        ok = scene_neighbour(scene, FORWARD, hit, err) &&
             (hit->is_found || scene_neighbour(scene, BACKWARD, hit, err));
    return ok;
}

bool scene_last_arrival(const struct scene *scene, const struct hit *hit, const atomic_bool *cancel,
                        struct arrow *arrow, bool *found, struct error *err)
{
    *found = false;
    if (!scene_is_analysed(scene) || scene->model->trace->rank_count < 2)
        return true;
    struct analysis_request request = scene_request(scene, cancel);
    const struct classes *classes = analysis_classes(&request, err);
    if (!classes || !(classes->of_kind[hit->interval.kind] &
                      (CLASS_ALL_TO_ALL | CLASS_BROADCAST | CLASS_REDUCE)))
        return classes != NULL;

    struct last_arrival last;
    if (!collective_last_arrival(&request, hit->thread, hit->interval.begin, &last, err))
        return false;
    *found = last.thread != NO_ID;
    *arrow = (struct arrow){.tail = {last.thread, last.entry, false},
                            .head = {hit->thread, hit->interval.end, false},
                            .type = ARROW_FLOW};
    return true;
}

/* ---- Instants ---- */

struct gathering {
    struct near_instants *near;
    uint32_t thread;
};

static bool gather_instant(void *context, const struct instant *instant)
{
    const struct gathering *gathering = context;
    struct near_instants *near = gathering->near;
    near->has_more = near->count == NEAR_INSTANT_LIMIT;
    if (near->has_more)
        return false;
    near->threads[near->count] = gathering->thread;
    near->items[near->count++] = *instant;
    return true;
}

static bool gather_instants(const struct scene *scene, struct store_reader *reader,
                            struct gathering gathering, struct error *err)
{
    return gathering.near->has_more ||
           scene->model->trace->threads[gathering.thread].instant_count == 0 ||
           store_instants(reader, gathering.thread, cursor_cell(scene), gather_instant, &gathering,
                          err);
}

bool instants_at_cursor(const struct scene *scene, struct store_reader *reader,
                        struct near_instants *near, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    *near = (struct near_instants){0};
    bool ok = true;
    struct track track;
    for (size_t i = 0; ok && band_track(scene, scene->cursor_band, i, &track); i++)
        ok = track.cpu != NO_CPU ||
             gather_instants(scene, reader, (struct gathering){near, track.thread}, err);
    for (size_t i = trace->thread_count; ok && i < trace->all_thread_count; i++)
        ok = gather_instants(scene, reader, (struct gathering){near, (uint32_t)i}, err);
    return ok;
}

/* ---- Words for it ---- */

struct thread_title thread_title(const struct trace *trace, uint32_t id)
{
    const struct thread *thread = &trace->threads[id];
    struct thread_title title = {"a thread without a row"};
    if (id < trace->thread_count)
        snprintf(title.text, sizeof title.text, "rank %s thread %s%s%s",
                 trace->ranks[thread->rank].label, thread->label, *thread->device ? " on " : "",
                 thread->device);
    return title;
}

const char *piece_note(uint32_t flags)
{
    if (flags & KIND_CONTINUED)
        return flags & KIND_CONTINUES ? "(middle piece)" : "(final piece)";
    return flags & KIND_CONTINUES ? "(begin piece)" : NULL;
}
