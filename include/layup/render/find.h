/* Questions about what is on the screen, for the actions that go from one interval to another. */
#ifndef LAYUP_RENDER_FIND_H
#define LAYUP_RENDER_FIND_H
#include "layup/analysis/search.h"
#include "layup/render/frame.h"

/* The next or previous interval of the cursor's band, from the one at the cursor. O(log n) for each
 * of its threads, and for each interval that is passed over. */
bool scene_neighbour(const struct scene *scene, enum direction direction, struct hit *hit,
                     struct error *err);

/* The interval at the cursor. In a gap of a thread's own row, its next one, or else its last. */
bool scene_thread_hit(const struct scene *scene, struct hit *hit, struct error *err);

/* For a collective, an arrow from the entry of the member that it waited for to its own end. That
 * member may be the hit's own thread. None is found until the scene has its headline, since only
 * then is the run already matched, and the answer quick. */
bool scene_last_arrival(const struct scene *scene, const struct hit *hit, const atomic_bool *cancel,
                        struct arrow *arrow, bool *found, struct error *err);

/* SEARCH_NAMES once it is known that no attribute or instant adds a match to the scene's search. */
enum search_scope scene_search_scope(const struct scene *scene, const struct results *results);

bool scene_lacks_matches(const struct scene *scene, const struct results *results); /* known so */

/* "rank 3 thread 0", with the device if it is one's. */
struct thread_title {
    char text[120];
};
struct thread_title thread_title(const struct trace *trace, uint32_t id);
#endif
