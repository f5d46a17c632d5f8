/* Following messages and launches. ARROW_END_LIMIT bounds the cost, so it needs no thread. */
#include "find_actions.h"
#include "layup/analysis/arrow_ends.h"
#include "row_actions.h"

#include <stdio.h>

/* Going to an end may have lost sight of the other. The earlier window stays if it has both. */
static void show_whole_arrow(struct scene *scene, struct range earlier)
{
    const struct arrow *arrow = &scene->followed.arrow;
    struct range both = {MIN(MIN(arrow->tail.time, arrow->head.time), scene->cursor_time),
                         MAX(MAX(arrow->tail.time, arrow->head.time), scene->cursor_time) + 1};
    scene->followed.is_set = true;
    if (scene->window.from <= both.from && both.to <= scene->window.to)
        return;
    bool is_legible = range_length(both) > range_length(earlier) / 10;
    if (is_legible && earlier.from <= both.from && both.to <= earlier.to)
        scene->window = earlier;
    else
        scene_fit(scene, both);
}

void follow_to_end(struct app *app, const struct arrow *arrow, bool is_head)
{
    struct scene *scene = &app->scene;
    struct matched_end end = {*arrow, is_head};
    struct arrow_point point = arrow_end_point(&end);
    struct error err;
    struct hit hit = {0};
    struct store_reader *reader = store_take_reader(scene->model->store, NULL);
    if (!interval_of_end(reader, &end, &hit, &err))
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    store_give_back(reader);

    app_remember_place(app);
    if (hit.is_found)
        fit_reveal(app, &hit);
    struct range earlier = scene->window;
    scene->chosen.is_set = false;
    if (hit.is_found)
        scene_go_to_interval(scene, hit.thread, &hit.interval);
    else if (point.thread < scene->model->trace->thread_count)
        scene_go_to_thread(scene, point.thread, point.time);
    else
        scene_go_to_time(scene, point.time);
    scene->followed.arrow = end.arrow;
    show_whole_arrow(scene, earlier);
}

/* Keeps the arrows that lead one way from the interval, and counts the others. */
static bool list_arrows(struct app *app, const struct hit *hit, bool is_to_head,
                        struct arrow_ends *ends, size_t *others)
{
    struct error err;
    *ends = (struct arrow_ends){0};
    struct store_reader *reader = store_take_reader(app->scene.model->store, NULL);
    bool ok = ends_of_interval(reader, hit, ends, &err);
    store_give_back(reader);
    if (!ok)
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    size_t kept = 0;
    for (size_t i = 0; i < ends->list.count; i++)
        if (ends->list.items[i].is_head != is_to_head)
            ends->list.items[kept++] = ends->list.items[i];
    *others = ends->list.count - kept;
    ends->list.count = kept;
    return ok;
}

static void note_arrival(struct app *app, bool is_back)
{
    app->find.trip.is_back = is_back;
    app->find.trip.model = app->scene.model->generation;
    app->find.trip.time = app->scene.cursor_time;
    app->find.trip.band = app->scene.cursor_band;
}

static void travel(struct app *app, struct hit origin, bool is_to_head,
                   const struct arrow_ends *ends, size_t number)
{
    const struct trace *trace = app->scene.model->trace;
    const struct arrow *arrow = &ends->list.items[number].arrow;
    char count[80] = "";
    if (ends->list.count > 1)
        snprintf(count, sizeof count, " %zu of %zu%s", number + 1, ends->list.count,
                 ends->has_more ? "+" : "");
    app_say(app, ROLE_BAR, "The %s%s %s %s, %s; %s goes back%s", arrow_type_name(arrow->type),
            count, is_to_head ? "to" : "from",
            thread_title(trace, (is_to_head ? arrow->head : arrow->tail).thread).text,
            format_duration(arrow->head.time - arrow->tail.time).text, is_to_head ? "[" : "]",
            *count ? (is_to_head ? ", ] on" : ", [ on") : "");
    follow_to_end(app, arrow, is_to_head);
    app->find.trip.origin = origin;
    app->find.trip.is_to_head = is_to_head;
    app->find.trip.number = number;
    note_arrival(app, false);
}

static bool is_on_trip(const struct app *app)
{
    const struct scene *scene = &app->scene;
    return scene->followed.is_set && app->find.trip.model == scene->model->generation &&
           app->find.trip.time == scene->cursor_time && app->find.trip.band == scene->cursor_band;
}

/* The other key goes back; the same key goes on to the origin's next arrow, if it has several. */
static bool continue_trip(struct app *app, bool is_to_head)
{
    struct find_state *find = &app->find;
    if (is_to_head != find->trip.is_to_head) {
        if (find->trip.is_back)
            return false;
        struct range earlier = app->scene.window;
        find_go_to(app, &find->trip.origin);
        show_whole_arrow(&app->scene, earlier);
        note_arrival(app, true);
        return true;
    }
    struct arrow_ends ends;
    size_t others;
    bool goes_on =
        list_arrows(app, &find->trip.origin, is_to_head, &ends, &others) && ends.list.count > 1;
    if (goes_on)
        travel(app, find->trip.origin, is_to_head, &ends,
               (find->trip.number + !find->trip.is_back) % ends.list.count);
    free(ends.list.items);
    return goes_on;
}

/* Returns false if the interval is no matched collective. */
static bool follow_collective(struct app *app, const struct hit *hit)
{
    struct arrow arrow;
    bool found;
    struct error err;
    if (!scene_last_arrival(&app->scene, hit, NULL, &arrow, &found, &err)) {
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    } else if (!found) {
        return false;
    } else if (arrow.tail.thread == hit->thread) {
        app_say(app, ROLE_BAR, "This rank came last, and waited for nobody");
    } else {
        app_say(app, ROLE_BAR, "It waited for %s; ] goes back",
                thread_title(app->scene.model->trace, arrow.tail.thread).text);
        follow_to_end(app, &arrow, false);
        app->find.trip.origin = *hit;
        app->find.trip.is_to_head = false;
        note_arrival(app, false);
    }
    return true;
}

void act_follow(struct app *app, int direction)
{
    bool is_to_head = direction == FORWARD;
    struct hit hit;
    if (!require_timeline(app))
        return;
    if ((is_on_trip(app) && continue_trip(app, is_to_head)) || !find_cursor_hit(app, &hit) ||
        (!is_to_head && follow_collective(app, &hit)))
        return;
    struct arrow_ends ends;
    size_t others;
    bool ok = list_arrows(app, &hit, is_to_head, &ends, &others);
    if (ok && ends.list.count)
        travel(app, hit, is_to_head, &ends, 0);
    else if (ok && others)
        app_say(app, ROLE_BAR, "%s",
                is_to_head ? "No arrow leaves this interval; [ follows one that arrives"
                           : "No arrow arrives in this interval; ] follows one that leaves");
    else if (ok)
        app_say(app, ROLE_BAR, "This interval has no messages or launches");
    free(ends.list.items);
}
