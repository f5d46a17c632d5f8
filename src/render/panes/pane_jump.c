/* From a place that a pane names to the timeline. */
#include "layup/analysis/run_queue.h"
#include "layup/render/pane.h"
#include "layup/trace/shown_rows.h"

enum { LEAST_CELLS = 3, LENGTHS_IN_SIGHT = 8 };

/* The one that has the place's state and times, if it is open in their middle. */
static bool find_interval(const struct scene *scene, const struct evidence *place,
                          struct interval *found)
{
    const struct trace *trace = scene->model->trace;
    if (place->state == NO_ID || place->thread >= trace->thread_count)
        return false;
    struct error ignored; /* the line under the rows reports it */
    struct store_reader *reader = store_take_reader(scene->model->store, NULL);
    const struct interval *stack = NULL;
    size_t depth = 0;
    if (!store_stack_at(reader, place->thread, range_edge(place->time, 1, 2), &stack, &depth,
                        &ignored))
        depth = 0;
    bool is_found = false;
    for (size_t i = 0; i < depth; i++) {
        bool covers = stack[i].begin <= place->time.from && stack[i].end >= place->time.to;
        if (trace_state_of(trace, stack[i].kind) == place->state && (covers || !is_found)) {
            *found = stack[i];
            is_found = true;
        }
    }
    store_give_back(reader);
    return is_found;
}

/* Enlarges what would be too small to see, with room for what happened around it. One known
 * interval must also be seen whole. */
static void bring_into_sight(struct scene *scene, struct range time, bool must_fit)
{
    int64_t length = range_length(time);
    int64_t cell = range_length(scene->window) / MAX(scene->layout.bars.width, 1);
    bool is_cut = must_fit && (time.from < scene->window.from || time.to > scene->window.to);
    if (length > 1 && (length / LEAST_CELLS < cell || is_cut) &&
        length < TIME_LIMIT / LENGTHS_IN_SIGHT) {
        int64_t around = length * (LENGTHS_IN_SIGHT - 1) / 2;
        struct range extent = scene->model->trace->extent;
        scene_fit(scene, (struct range){MAX(time.from - around, MIN(extent.from, time.from)),
                                        MIN(time.to + around, MAX(extent.to, time.to))});
    }
    scene_go_to_time(scene, range_edge(time, 1, 2));
}

/* A wait for a cpu is drawn only on its thread's own row. */
static void choose_view(struct scene *scene, const struct evidence *place)
{
    if (scene->view == VIEW_RANK_THREAD || scene->view == VIEW_NODE_THREAD || place->hit.is_found)
        return;
    struct error ignored; /* the line under the rows reports it */
    struct wait_story wait;
    struct scene by_thread = *scene;
    if (wait_story_at(scene->model->store, place->thread, place->time.from, NULL, &wait,
                      &ignored) &&
        wait.is_found && wait.time.to >= place->time.to) {
        scene_set_view(&by_thread, VIEW_NODE_THREAD);
        by_thread.chosen.is_set = false;
        if (rows_show_thread(scene->model->trace, VIEW_NODE_THREAD,
                             scene_band_list(&by_thread)->shown_rows, place->thread))
            *scene = by_thread;
    }
    holders_free(&wait.holders);
}

bool pane_go_to(struct scene *scene, const struct evidence *place, struct range held)
{
    scene->focus = FOCUS_ROWS;
    scene->followed.is_set = scene->chosen.is_set = false;
    scene_settle(scene);
    choose_view(scene, place);
    bring_into_sight(scene, place->time, place->hit.is_found);
    struct interval interval = place->hit.interval;
    bool is_shown = true;
    if (place->hit.is_found || find_interval(scene, place, &interval))
        is_shown = scene_go_to_interval(scene, place->thread, &interval);
    else if (place->thread < scene->model->trace->thread_count)
        is_shown = scene_go_to_thread(scene, place->thread, scene->cursor_time);
    scene->held.pane = scene->pane;
    scene->held.time = held;
    scene->held.window = scene->window;
    return is_shown;
}
