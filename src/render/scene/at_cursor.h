/* What lies at the cursor, and where a moment lies on the screen. */
#ifndef LAYUP_RENDER_SCENE_AT_CURSOR_H
#define LAYUP_RENDER_SCENE_AT_CURSOR_H
#include "layup/analysis/run_queue.h"
#include "layup/render/find.h"
#include "layup/render/visible_bands.h"

/* What a band shows, counted from 0; false past the last. */
bool band_track(const struct scene *scene, size_t band, size_t index, struct track *track);

/* The thread that has a band to itself, with all of its cpus; or NO_ID. */
uint32_t band_own_thread(const struct scene *scene, size_t band);
bool wait_at_cursor(const struct scene *scene, const atomic_bool *cancel, struct wait_story *story,
                    struct error *err);

bool chosen_is_at_cursor(const struct scene *scene);
uint64_t cursor_key(const struct scene *scene);
uint64_t bands_key(const struct scene *scene);          /* the window, and the bands in sight */
int column_of(const struct scene *scene, int64_t time); /* -1 or the width, outside the window */

/* The instants in the cursor's cell: its band's, then those of threads that have no row. */
enum { NEAR_INSTANT_LIMIT = 8 };
struct near_instants {
    struct instant items[NEAR_INSTANT_LIMIT];
    uint32_t threads[NEAR_INSTANT_LIMIT];
    size_t count;
    bool has_more;
};

bool instants_at_cursor(const struct scene *scene, struct store_reader *reader,
                        struct near_instants *near, struct error *err);
/* The cpu that a thread is on at a moment, or else was last on, or else any that it uses. */
int32_t thread_cpu_at(const struct view_model *model, uint32_t thread, int64_t time);

/* The band that shows a thread at a moment, or NO_BAND. O(log n) in node:cpu. */
size_t band_of_moment(const struct scene *scene, uint32_t thread, int64_t time);

const char *piece_note(uint32_t flags); /* "(begin piece)", or NULL for a whole call */
#endif
