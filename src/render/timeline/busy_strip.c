/* How many rows are busy, as a chart under the bars. Its top stands for all shown rows. */
#include "layup/analysis/concurrency.h"
#include "layup/analysis/context.h"
#include "render/widgets/report_view.h"
#include "timeline.h"

#include <stdio.h>

struct busy {
    size_t most, count;
    double rows[];
};

static uint64_t busy_key(const struct scene *scene)
{
    struct rect area = scene->layout.busy;
    return area.height && area.width ? hash_number((uint64_t)area.width, selection_key(scene)) : 0;
}

static void *compute_busy(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    request.selection.window = scene->window;
    size_t count = (size_t)MIN(scene->layout.busy.width, range_length(scene->window));
    struct busy *busy = xcalloc(1, sizeof *busy + count * sizeof *busy->rows);
    *busy = (struct busy){concurrency_most(&request), count};
    const struct classes *classes = analysis_classes(&request, err);
    if (classes &&
        (busy->most == 0 || concurrency_compute(&request, classes, count, busy->rows, err)))
        return busy;
    free(busy);
    return NULL;
}

static const struct job busy_job = {busy_key, compute_busy, free};

static void draw_busy(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    struct rect area = scene->layout.busy, labels = {1, area.y, area.x - 1, area.height};
    struct style faint = role_style(scene, ROLE_FAINT);
    struct pen pen = pen_in(frame->grid, labels, 0, faint);
    pen_if_fits(&pen, 0, "busy");
    const struct result *result = frame_result(frame, &busy_job);
    const struct busy *busy = result ? result->value : NULL;
    if (result && !busy)
        draw_paragraph(frame->grid, area, 0, result->failure.message, faint);
    if (!busy || busy->most == 0)
        return;
    for (int x = 0; x < area.width; x++) {
        double rows = busy->rows[(size_t)x * busy->count / (size_t)area.width];
        draw_upright_bar(scene, frame->grid, (struct rect){area.x + x, area.y, 1, area.height},
                         rows / (double)busy->most, role_style(scene, ROLE_COUNTER).foreground);
    }
    double at_cursor =
        busy->rows[(size_t)scene_cursor_column(scene) * busy->count / (size_t)area.width];
    pen = pen_in(frame->grid, labels, 1, role_style(scene, ROLE_TEXT));
    char text[60];
    int digits = at_cursor < 10;
    int size = snprintf(text, sizeof text, "%.*f", digits, at_cursor);
    pen_if_fits(&pen, 0, text);
    snprintf(text, sizeof text, "/%zu", busy->most);
    pen.style = faint;
    if (pen.x == labels.x + size)
        pen_if_fits(&pen, 0, text);
}

const struct screen_element busy_element = {draw_busy, &busy_job};
