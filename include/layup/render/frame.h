/* From a scene to a picture, in two steps. Jobs compute results: they may be slow, run on any
 * thread and can be cancelled. Drawing uses whichever results there are, and costs O(cells). */
#ifndef LAYUP_RENDER_FRAME_H
#define LAYUP_RENDER_FRAME_H
#include "layup/render/job.h"

/* Every job, counted from 0; NULL past the last. */
const struct job *job_at(size_t index);

/* The grid must be blank and of the scene's size. The footer is left to the caller. */
void frame_draw(const struct scene *scene, const struct results *results, struct grid *grid);

/* The first step on this thread: computes what `results` lacks. */
bool frame_compute(const struct scene *scene, struct results *results, const atomic_bool *cancel,
                   struct error *err);

/* Both steps on this thread, with the grid reset between them. Keep the
 * results from frame to frame to pay only for what has changed. */
bool frame_render(const struct scene *scene, struct results *results, struct grid *grid,
                  struct error *err);

/* Renders the scene on a dark background, and saves it whole or not at all. */
bool frame_save_svg(const struct scene *scene, const char *path, struct error *err);
#endif
