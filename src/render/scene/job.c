#include "screen.h"

#include <assert.h>

uint64_t selection_key(const struct scene *scene)
{
    uint64_t key = hash_number((uint64_t)scene->window.from, 1);
    key = hash_number((uint64_t)scene->window.to, key);
    return hash_number(scene->view, key);
}

uint64_t job_key(const struct job *job, const struct scene *scene)
{
    uint64_t key = job->key(scene);
    return key ? hash_number(scene->model->generation, key) | 1 : 0;
}

static size_t index_of(const struct results *results, const struct job *job)
{
    size_t index = 0;
    while (index < results->count && results->jobs[index] != job)
        index++;
    assert(index < JOB_LIMIT);
    return index;
}

const struct result *results_of(const struct results *results, const struct job *job)
{
    return &results->items[index_of(results, job)];
}

bool results_lack(const struct results *results, const struct job *job, const struct scene *scene)
{
    uint64_t key = job_key(job, scene);
    return key && key != results_of(results, job)->key;
}

void results_put(struct results *results, const struct job *job, const struct result *result)
{
    size_t index = index_of(results, job);
    if (results->items[index].value)
        job->release(results->items[index].value);
    results->count += index == results->count;
    results->jobs[index] = job;
    results->items[index] = *result;
}

void results_free(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        results_put(results, results->jobs[i], &(struct result){0});
}

const struct result *frame_result(const struct frame *frame, const struct job *job)
{
    const struct result *result = results_of(frame->results, job);
    return result->key && result->key == job_key(job, frame->scene) ? result : NULL;
}
