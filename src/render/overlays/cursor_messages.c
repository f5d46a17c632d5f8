/* Highlights the messages of the interval under the cursor, and the one that is being followed. */
#include "layup/analysis/arrow_ends.h"
#include "links.h"
#include "overlays.h"
#include "render/scene/at_cursor.h"

enum { HIGHLIGHT_LIMIT = 32 }; /* an interval with more is a whole phase, not one exchange */

/* It holds for as long as the cursor stays at the end that it was taken to. */
static bool is_following(const struct scene *scene)
{
    const struct arrow *arrow = &scene->followed.arrow;
    return scene->followed.is_set &&
           (chosen_is_at_cursor(scene) || scene->cursor_time == arrow->tail.time ||
            scene->cursor_time == arrow->head.time);
}

static uint64_t highlight_key(const struct scene *scene)
{
    if (!scene->is_interactive || !scene_visible_bands(scene) || scene->layout.bars.width == 0)
        return 0;
    if (is_following(scene))
        return hash_number((uint64_t)scene->followed.arrow.tail.time,
                           hash_number(scene->followed.arrow.head.thread, cursor_key(scene)));
    return scene->hides_messages ? 0 : cursor_key(scene);
}

static void release_highlight(void *value)
{
    free(((link_list *)value)->items);
    free(value);
}

static bool add_own_arrows(const struct scene *scene, const atomic_bool *cancel, link_list *links,
                           struct error *err)
{
    struct cursor_hit at;
    if (!scene_cursor_hit(scene, cancel, &at, err))
        return false;
    if (!at.is_found)
        return true;
    struct hit hit = {true, at.thread, at.interval};
    struct arrow last;
    bool is_collective;
    if (!scene_last_arrival(scene, &hit, cancel, &last, &is_collective, err))
        return false;
    if (is_collective && last.tail.thread != hit.thread)
        links_add(links, scene, last.tail, last.head, 0);
    if (!scene->model->trace->threads[hit.thread].arrow_end_count)
        return true;

    struct arrow_ends ends;
    struct store_reader *reader = store_take_reader(scene->model->store, cancel);
    bool ok = ends_of_interval(reader, &hit, &ends, err);
    store_give_back(reader);
    for (size_t i = 0; ends.list.count <= HIGHLIGHT_LIMIT && i < ends.list.count; i++)
        links_add(links, scene, ends.list.items[i].arrow.tail, ends.list.items[i].arrow.head, 0);
    free(ends.list.items);
    return ok;
}

static void *compute_highlight(const struct scene *scene, const atomic_bool *cancel,
                               struct error *err)
{
    link_list *links = xcalloc(1, sizeof *links);
    if (is_following(scene)) {
        links_add(links, scene, scene->followed.arrow.tail, scene->followed.arrow.head, 0);
    } else if (!add_own_arrows(scene, cancel, links, err)) {
        release_highlight(links);
        return NULL;
    }
    return links;
}

static const struct job highlight_job = {highlight_key, compute_highlight, release_highlight};

static void draw_highlight(const struct frame *frame)
{
    const struct result *result = frame_result(frame, &highlight_job);
    const link_list *links = result ? result->value : NULL;
    for (size_t i = 0; links && i < links->count; i++)
        link_draw(frame, &links->items[i], true);
}

const struct screen_element cursor_messages_element = {draw_highlight, &highlight_job};
