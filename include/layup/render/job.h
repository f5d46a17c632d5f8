/* Jobs compute what a scene needs for drawing. They may be slow, run on any thread, and can be
 * cancelled. */
#ifndef LAYUP_RENDER_JOB_H
#define LAYUP_RENDER_JOB_H
#include "layup/render/scene.h"

struct job {
    /* A hash of everything in the scene that the result depends on, or 0 if no result is needed. */
    uint64_t (*key)(const struct scene *scene);
    void *(*compute)(const struct scene *scene, const atomic_bool *cancel, struct error *err);
    void (*release)(void *value);
};

/* The job's key joined with the model's generation, so that no result passes for another model's.
 */
uint64_t job_key(const struct job *job, const struct scene *scene);
/* The start of a job's key: a hash of the scene's window and view. */
uint64_t selection_key(const struct scene *scene);

struct result {
    uint64_t key;
    void *value; /* NULL if the job failed, and then `failure` says why */
    struct error failure;
};

enum { JOB_LIMIT = 40 };

/* The latest result of each job. Zeroed, there are none. They may point into their view model, so
 * free them when it is replaced. */
struct results {
    size_t count;
    const struct job *jobs[JOB_LIMIT];
    struct result items[JOB_LIMIT];
};

/* Never NULL. The result may be for an earlier scene, or zeroed. */
const struct result *results_of(const struct results *results, const struct job *job);
/* Whether the scene needs a result of this job that is not there. */
bool results_lack(const struct results *results, const struct job *job, const struct scene *scene);
/* Takes over the value. */
void results_put(struct results *results, const struct job *job, const struct result *result);
void results_free(struct results *results);
#endif
