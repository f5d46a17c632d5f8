/* Messages and kernel launches in the window: all of them if they are few enough to read, and
 * otherwise those that ended the longest waits. The cost follows the rows on the screen. */
#include "layup/analysis/arrow_ends.h"
#include "layup/analysis/context.h"
#include "links.h"
#include "overlays.h"
#include "render/scene/at_cursor.h"

#include <stdio.h>

enum { THREADS_IN_SIGHT_LIMIT = 512, WAITS_EXAMINED = 96, PARTS_LIMIT = 16 };
enum { MOST_CROSSINGS = 8, SELECTED_CROSSINGS = 3 }; /* lines through the average column */

struct messages {
    link_list links;
    uint64_t ends;  /* in the window, on the rows in sight */
    unsigned types; /* a bit for each arrow_type among the links */
    bool is_selection;
};

struct gathering {
    const struct scene *scene;
    struct store_reader *reader;
    struct messages *messages;
    ARRAY(uint32_t) threads; /* in sight, and with arrows */
    struct map in_sight;
};

static void list_threads(struct gathering *gathering)
{
    const struct scene *scene = gathering->scene;
    struct track track;
    for (size_t place = 0; place < scene_visible_bands(scene); place++) {
        for (size_t i = 0; gathering->threads.count < THREADS_IN_SIGHT_LIMIT &&
                           band_track(scene, band_in_sight(scene, place), i, &track);
             i++) {
            if (!scene->model->trace->threads[track.thread].arrow_end_count ||
                map_get(&gathering->in_sight, track.thread) != NO_ID)
                continue;
            map_put(&gathering->in_sight, track.thread, 0);
            ARRAY_PUSH(&gathering->threads, track.thread);
        }
    }
}

static void add_arrow(struct gathering *gathering, const struct arrow *arrow, int64_t weight)
{
    gathering->messages->types |= 1U << arrow->type;
    links_add(&gathering->messages->links, gathering->scene, arrow->tail, arrow->head, weight);
}

/* An arrow is seen at both ends, and taken at its head if that is seen at all. */
static bool take_arrow(void *context, const struct arrow *arrow, bool at_head)
{
    struct gathering *gathering = context;
    struct range window = gathering->scene->window;
    bool shows_head = arrow->head.time >= window.from && arrow->head.time < window.to &&
                      map_get(&gathering->in_sight, arrow->head.thread) != NO_ID;
    if (at_head == shows_head)
        add_arrow(gathering, arrow, 0);
    return true;
}

/* The moment until which an arrow held up the interval at one of its ends. A kernel counts by its
 * length. */
static int64_t held_until(const struct matched_end *end, const struct interval *interval)
{
    if (end->arrow.type != ARROW_MESSAGE)
        return end->is_head ? interval->end : interval->begin;
    if (end->is_head)
        return end->arrow.tail.time;
    return end->arrow.posted <= interval->end ? end->arrow.posted : interval->begin;
}

static bool take_cause(struct gathering *gathering, const struct hit *hit, struct error *err)
{
    struct arrow_ends ends;
    bool ok = ends_of_interval(gathering->reader, hit, &ends, err);
    const struct arrow *cause = NULL;
    int64_t until = hit->interval.begin;
    for (size_t i = 0; i < ends.list.count; i++) {
        if (held_until(&ends.list.items[i], &hit->interval) > until) {
            cause = &ends.list.items[i].arrow;
            until = held_until(&ends.list.items[i], &hit->interval);
        }
    }
    struct range window = gathering->scene->window;
    if (cause && MAX(cause->tail.time, cause->head.time) >= window.from &&
        MIN(cause->tail.time, cause->head.time) < window.to)
        add_arrow(gathering, cause, until - hit->interval.begin);
    free(ends.list.items);
    return ok;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct link *a = left, *b = right;
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    return a->head.time != b->head.time ? COMPARE(a->head.time, b->head.time)
                                        : COMPARE(a->head.band, b->head.band);
}

/* How many of the first links leave the bars readable. Long, flat lines cover the most. */
static size_t count_legible(const struct scene *scene, const link_list *links, int64_t crossings)
{
    struct range window = scene->window;
    double left = (double)crossings * (double)range_length(window);
    for (size_t i = 0; i < links->count; i++) {
        const struct link *link = &links->items[i];
        left -= (double)llabs(CLAMP(link->head.time, window.from, window.to) -
                              CLAMP(link->tail.time, window.from, window.to));
        if (left < 0)
            return i;
    }
    return links->count;
}

/* Looks at the longest wait of each thread in each of a few parts of the window. */
static bool take_longest(struct gathering *gathering, const atomic_bool *cancel, struct error *err)
{
    const struct scene *scene = gathering->scene;
    const struct trace *trace = scene->model->trace;
    struct analysis_request request = scene_request(scene, cancel);
    const struct classes *classes = analysis_classes(&request, err);
    if (!classes)
        return false;
    bool *waits = xcalloc(trace->kind_count, sizeof *waits), ok = true;
    bool *work = xcalloc(trace->kind_count, sizeof *work);
    for (size_t i = 0; i < trace->kind_count; i++) {
        work[i] = !(classes->of_kind[i] & CLASS_ANNOTATION);
        waits[i] = (classes->of_kind[i] &
                    (CLASS_WAIT | CLASS_ALL_TO_ALL | CLASS_BROADCAST | CLASS_REDUCE)) == CLASS_WAIT;
    }

    size_t parts = CLAMP(WAITS_EXAMINED / MAX(gathering->threads.count, 1), 1, PARTS_LIMIT);
    for (size_t i = 0; ok && i < gathering->threads.count; i++) {
        struct hit hit = {.thread = gathering->threads.items[i]};
        const bool *kinds = *trace->threads[hit.thread].device ? work : waits;
        uint64_t taken = UINT64_MAX;
        for (size_t part = 0; ok && part < parts; part++) {
            struct range time = {range_edge(scene->window, part, parts),
                                 range_edge(scene->window, part + 1, parts)};
            ok = store_longest(gathering->reader, hit.thread, time, kinds, &hit.interval,
                               &hit.is_found, err) &&
                 (!hit.is_found || hit.interval.index == taken || take_cause(gathering, &hit, err));
            taken = hit.is_found ? hit.interval.index : taken;
        }
    }
    free(waits);
    free(work);

    link_list *links = &gathering->messages->links;
    ARRAY_SORT(links, heaviest_first);
    links->count =
        MIN(count_legible(scene, links, SELECTED_CROSSINGS), (size_t)scene->layout.bars.width / 10);
    return ok;
}

static void release_messages(void *value)
{
    free(((struct messages *)value)->links.items);
    free(value);
}

static void *compute_messages(const struct scene *scene, const atomic_bool *cancel,
                              struct error *err)
{
    struct messages *messages = xcalloc(1, sizeof *messages);
    struct gathering gathering = {scene, store_take_reader(scene->model->store, cancel),
                                  .messages = messages};
    list_threads(&gathering);
    bool ok = true;
    for (size_t i = 0; ok && i < gathering.threads.count; i++) {
        uint64_t count = 0;
        ok = store_count_points(gathering.reader, gathering.threads.items[i], POINTS_ARROW_ENDS,
                                scene->window, 1, &count, err);
        messages->ends += count;
    }

    /* About two lines in three columns can still be told apart. */
    messages->is_selection = messages->ends / 2 > (uint64_t)scene->layout.bars.width * 2 / 3;
    for (size_t i = 0; ok && !messages->is_selection && i < gathering.threads.count; i++)
        ok = store_arrows(gathering.reader, gathering.threads.items[i], scene->window, take_arrow,
                          &gathering, err);

    messages->is_selection |=
        count_legible(scene, &messages->links, MOST_CROSSINGS) < messages->links.count;
    if (ok && messages->is_selection) {
        messages->ends = MAX(messages->ends, 2 * messages->links.count);
        messages->links.count = 0;
        ok = take_longest(&gathering, cancel, err);
    }

    store_give_back(gathering.reader);
    free(gathering.threads.items);
    map_free(&gathering.in_sight);
    if (ok)
        return messages;
    release_messages(messages);
    return NULL;
}

static uint64_t messages_key(const struct scene *scene)
{
    bool is_wanted =
        scene->model->trace->arrow_count && !scene->hides_messages && scene->layout.bars.width > 0;
    return is_wanted && scene_visible_bands(scene) ? bands_key(scene) : 0;
}

static const struct job messages_job = {messages_key, compute_messages, release_messages};

struct short_text message_count(const struct frame *frame)
{
    const struct result *result = frame_result(frame, &messages_job);
    const struct messages *messages = result ? result->value : NULL;
    struct short_text text = {""};
    if (!messages || (!messages->is_selection && !messages->links.count))
        return text;
    size_t count = messages->links.count;
    bool is_one = count == 1 && !messages->is_selection;
    const char *noun = is_one ? "arrow" : "arrows";
    if (messages->types == 1U << ARROW_MESSAGE)
        noun = is_one ? "message" : "messages";
    else if (messages->types == 1U << ARROW_LAUNCH)
        noun = is_one ? "launch" : "launches";
    if (messages->is_selection)
        snprintf(text.text, sizeof text.text, "%zu of ~%s %s", count,
                 format_count(messages->ends / 2).text, noun);
    else
        snprintf(text.text, sizeof text.text, "%zu %s", count, noun);
    return text;
}

static void draw_messages(const struct frame *frame)
{
    const struct result *result = frame_result(frame, &messages_job);
    const struct messages *messages = result ? result->value : NULL;
    for (size_t i = 0; messages && i < messages->links.count; i++)
        link_draw(frame, &messages->links.items[i], false);
}

const struct screen_element messages_element = {draw_messages, &messages_job};
