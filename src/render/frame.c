#include "cursor_line.h"
#include "layup/analysis/state_label.h"
#include "layup/render/pane.h"

/* In the order of drawing. */
static const struct screen_element *const parts[] = {
    &title_element,      &strip_element,         &axis_element,
    &bands_element,      &matches_element,       &attribute_matches_element,
    &name_count_element, &full_count_element,    &path_element,
    &points_element,     &legend_element,        &cursor_line_element,
    &busy_element,       &findings_hint_element, &pane_element,
};

_Static_assert(BAND_KIND_COUNT + COUNT_OF(parts) + PANE_LIMIT <= JOB_LIMIT, "too many jobs");

const struct job *job_at(size_t index)
{
    if (index < BAND_KIND_COUNT)
        return &band_painters[index]->job;
    index -= BAND_KIND_COUNT;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i]->job && index-- == 0)
            return parts[i]->job;
    const struct pane *pane = pane_at(index);
    return pane ? &pane->job : NULL;
}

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

bool results_lack(const struct results *results, size_t job, const struct scene *scene)
{
    uint64_t key = job_key(job_at(job), scene);
    return key && key != results->of_job[job].key;
}

void results_put(struct results *results, size_t job, const struct result *result)
{
    if (results->of_job[job].value)
        job_at(job)->release(results->of_job[job].value);
    results->of_job[job] = *result;
}

void results_free(struct results *results)
{
    for (size_t i = 0; job_at(i); i++)
        results_put(results, i, &(struct result){0});
}

const struct result *results_of(const struct results *results, const struct job *job)
{
    size_t index = 0;
    while (job_at(index) != job)
        index++;
    return &results->of_job[index];
}

const struct result *frame_result(const struct frame *frame, const struct job *job)
{
    const struct result *result = results_of(frame->results, job);
    return result->key && result->key == job_key(job, frame->scene) ? result : NULL;
}

void frame_draw(const struct scene *scene, const struct results *results, struct grid *grid)
{
    grid->names.is_name = is_state_name;
    grid->names.context = scene->model->trace;
    struct frame frame = {scene, results, grid};
    grid_fill(grid, (struct rect){0, 0, grid->width, grid->height}, ' ',
              role_style(scene, ROLE_TEXT));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i]->draw)
            parts[i]->draw(&frame);
}

bool frame_compute(const struct scene *scene, struct results *results, const atomic_bool *cancel,
                   struct error *err)
{
    for (size_t i = 0; job_at(i); i++) {
        if (!results_lack(results, i, scene))
            continue;
        struct result result = {.key = job_key(job_at(i), scene)};
        result.value = job_at(i)->compute(scene, cancel, err);
        if (!result.value)
            return false;
        results_put(results, i, &result);
    }
    return true;
}

bool frame_render(const struct scene *scene, struct results *results, struct grid *grid,
                  struct error *err)
{
    if (!frame_compute(scene, results, NULL, err))
        return false;
    grid_reset(grid, scene->width, scene->height, scene->model->caps.has_unicode);

    frame_draw(scene, results, grid);
    return true;
}
