#include "layup/render/frame.h"
#include "headings.h"
#include "layup/analysis/state_label.h"
#include "layup/base/file.h"
#include "layup/render/pane.h"
#include "render/overlays/overlays.h"
#include "render/panes/panes.h"
#include "render/timeline/timeline.h"

/* In the order of drawing. */
static const struct screen_element *const elements[] = {
    &title_element,
    &strip_element,
    &axis_element,
    &bands_element,
    &cpu_waits_element,
    &matches_element,
    &attribute_matches_element,
    &name_count_element,
    &full_count_element,
    &path_element,
    &messages_element,
    &cursor_messages_element,
    &instants_element,
    &legend_element,
    &cursor_line_element,
    &busy_element,
    &headline_element,
    &pane_element,
};

_Static_assert(BAND_KIND_COUNT + COUNT_OF(elements) + PANE_COUNT <= JOB_LIMIT, "too many jobs");

const struct job *job_at(size_t index)
{
    if (index < BAND_KIND_COUNT)
        return &band_painters[index]->job;
    index -= BAND_KIND_COUNT;
    for (size_t i = 0; i < COUNT_OF(elements); i++)
        if (elements[i]->job && index-- == 0)
            return elements[i]->job;
    const struct pane *pane = pane_at(index);
    return pane ? &pane->job : NULL;
}

void frame_draw(const struct scene *scene, const struct results *results, struct grid *grid)
{
    grid->names.is_name = is_state_name;
    grid->names.context = scene->model->trace;
    struct frame frame = {scene, results, grid};
    grid_fill(grid, (struct rect){0, 0, grid->width, grid->height}, ' ',
              role_style(scene, ROLE_TEXT));
    for (size_t i = 0; i < COUNT_OF(elements); i++)
        if (elements[i]->draw)
            elements[i]->draw(&frame);
}

bool frame_compute(const struct scene *scene, struct results *results, const atomic_bool *cancel,
                   struct error *err)
{
    for (size_t i = 0; job_at(i); i++) {
        if (!results_lack(results, job_at(i), scene))
            continue;
        struct result result = {.key = job_key(job_at(i), scene)};
        result.value = job_at(i)->compute(scene, cancel, err);
        if (!result.value)
            return false;
        results_put(results, job_at(i), &result);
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

bool frame_save_svg(const struct scene *scene, const char *path, struct error *err)
{
    struct results results = {0};
    struct grid grid = {0};
    struct buffer text = {0};
    bool ok = frame_render(scene, &results, &grid, err);
    if (ok) {
        grid_write_svg(&grid, &text);
        ok = file_save(path, buffer_text(&text), err);
    }
    buffer_free(&text);
    grid_free(&grid);
    results_free(&results);
    return ok;
}
