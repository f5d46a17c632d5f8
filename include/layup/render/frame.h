/* From a scene to a picture, in two steps. Jobs compute results: they may be slow, run on any
 * thread and can be cancelled. Drawing uses whichever results there are, and costs O(cells). */
#ifndef LAYUP_RENDER_FRAME_H
#define LAYUP_RENDER_FRAME_H
#include "layup/render/scene.h"

struct job {
    /* A hash of all in the scene that the result depends on, or 0 if the scene needs none. */
    uint64_t (*key)(const struct scene *scene);
    void *(*compute)(const struct scene *scene, const atomic_bool *cancel, struct error *err);
    void (*release)(void *value);
};

enum { JOB_LIMIT = 40 };

/* Every job, counted from 0; NULL past the last. */
const struct job *job_at(size_t index);

/* The job's key joined with the stage's generation, so that no result passes for another stage's.
 */
uint64_t job_key(const struct job *job, const struct scene *scene);

struct result {
    uint64_t key;
    void *value; /* NULL if the job failed, and then `failure` says why */
    struct error failure;
};

/* The latest result of each job. Zeroed, there are none. They may point into their stage: free
 * them when it is replaced. */
struct results {
    struct result of_job[JOB_LIMIT];
};

/* Whether the scene needs a result of this job that is not there. */
bool results_lack(const struct results *results, size_t job, const struct scene *scene);
void results_put(struct results *results, size_t job, const struct result *result); /* takes it */
void results_free(struct results *results);

/* The grid must be blank and of the scene's size. The footer is left to the caller. */
void frame_draw(const struct scene *scene, const struct results *results, struct grid *grid);

/* The first step on this thread: computes what `results` lacks. */
bool frame_compute(const struct scene *scene, struct results *results, const atomic_bool *cancel,
                   struct error *err);

/* Both steps on this thread, with the grid reset between them. Keep the
 * results from frame to frame to pay only for what has changed. */
bool frame_render(const struct scene *scene, struct results *results, struct grid *grid,
                  struct error *err);
#endif
