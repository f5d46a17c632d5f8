/* The line that describes the interval and the instant under the cursor. */
#include "headings.h"
#include "render/grid/glyphs.h"
#include "render/overlays/overlays.h"
#include "render/scene/at_cursor.h"
#include "render/widgets/ticks.h"

#include "layup/render/find.h"
#include "layup/trace/attributes.h"
#include "render/model/palette.h"

#include <stdio.h>

struct reading {
    struct cursor_hit at_cursor;
    struct wait_story wait;
    char instant[400]; /* the first at the cursor, with its attributes; or "" */
};

static bool read_instant(const struct scene *scene, struct store_reader *reader,
                         struct reading *reading, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    struct near_instants near;
    struct detail detail = {0};
    if (!instants_at_cursor(scene, reader, &near, err))
        return false;
    if (near.count == 0)
        return true;
    if (near.items[0].detail &&
        !store_detail(reader, near.threads[0], near.items[0].detail, &detail, err))
        return false;
    struct buffer text = {0}, name = {0}, value = {0};
    buffer_add_string(&text, trace->states[trace_state_of(trace, near.items[0].kind)].shown_name);
    if (near.count > 1)
        buffer_add_string(&text, " (and more)");
    while (text.size < sizeof reading->instant &&
           attributes_next(&detail.attributes, &name, &value))
        buffer_printf(&text, "  %s=%s", buffer_string(&name), buffer_string(&value));
    snprintf(reading->instant, sizeof reading->instant, "%s", buffer_string(&text));
    buffer_free(&text);
    buffer_free(&name);
    buffer_free(&value);
    return true;
}

static void release_reading(void *value)
{
    holders_free(&((struct reading *)value)->wait.holders);
    free(value);
}

static void *compute_reading(const struct scene *scene, const atomic_bool *cancel,
                             struct error *err)
{
    struct reading *reading = xcalloc(1, sizeof *reading);
    struct store_reader *reader = store_take_reader(scene->model->store, cancel);
    bool ok = scene_cursor_hit(scene, cancel, &reading->at_cursor, err) &&
              wait_at_cursor(scene, cancel, &reading->wait, err) &&
              read_instant(scene, reader, reading, err);
    store_give_back(reader);
    if (ok)
        return reading;
    release_reading(reading);
    return NULL;
}

static uint64_t reading_key(const struct scene *scene)
{
    return scene->layout.cursor_line.height ? cursor_key(scene) : 0;
}

static const struct job cursor_line_job = {reading_key, compute_reading, release_reading};

static void draw_instant(struct pen *pen, const struct scene *scene, const char *text)
{
    int width = MIN(text_columns(text_of(text)) + 3, pen_space_left(pen) / 2);
    struct pen right = *pen;
    right.x = pen->end - width;
    pen->end -= width + 1;
    pen_glyph(&right, instant_glyph(scene), role_style(scene, ROLE_INSTANT));
    pen_printf(&right, " %s", text);
}

static void describe_place(struct pen *pen, const struct trace *trace,
                           const struct cursor_hit *at_cursor)
{
    const struct thread *thread = &trace->threads[at_cursor->thread];
    int32_t cpu = trace->kinds[at_cursor->interval.kind].cpu;
    char text[200];

    snprintf(text, sizeof text, "rank %s", trace->ranks[thread->rank].label);
    pen_if_fits(pen, 3, text);
    snprintf(text, sizeof text, "thread %s", thread->label);
    pen_if_fits(pen, 2, text);
    const char *node = trace->nodes[thread->node].label;
    snprintf(text, sizeof text, "%s %s", is_digit(*node) ? "node" : "on", node);
    if (trace->names_nodes)
        pen_if_fits(pen, 2, text);
    snprintf(text, sizeof text, "cpu %d", cpu);
    if (cpu != NO_CPU)
        pen_if_fits(pen, 2, text);
    if (*thread->device)
        pen_if_fits(pen, 2, thread->device);
}

static void describe(struct pen *pen, const struct scene *scene, const struct cursor_hit *at_cursor)
{
    const struct trace *trace = scene->model->trace;
    const struct interval *interval = &at_cursor->interval;
    const struct kind *kind = &trace->kinds[interval->kind];
    int64_t length = interval->end - interval->begin;

    pen_swatch(pen, scene->model, kind->state);
    struct pen name = *pen;
    name.style = role_style(scene, ROLE_HEADING);
    name.end = MIN(pen->end, pen->x + MAX(pen_space_left(pen) / 3, pen_space_left(pen) - 84));
    pen_name(&name, trace->states[kind->state].shown_name);
    pen->x = name.x;

    pen_if_fits(pen, 3, format_duration(length).text);
    const char *piece = piece_note(kind->flags);
    if (piece)
        pen_if_fits(pen, 1, piece);
    if (kind->flags & KIND_UNFINISHED)
        pen_if_fits(pen, 1, "(unfinished)");
    char times[100];
    snprintf(times, sizeof times, "%s – %s",
             format_moment(interval->begin, interval->end, length / 1000).text,
             format_moment(interval->end, interval->end, length / 1000).text);
    pen_if_fits(pen, 3, times);
    describe_place(pen, trace, at_cursor);
}

static void describe_wait(struct pen *pen, const struct scene *scene, const struct wait_story *wait)
{
    int64_t length = range_length(wait->time);
    pen_glyph(pen, GLYPH_SHADE, cpu_wait_style(scene));
    pen->style = role_style(scene, ROLE_HEADING);
    pen_printf(pen, " %s%s", format_duration(length).text, wait->is_open ? " or more" : "");
    pen->style = role_style(scene, ROLE_TEXT);
    pen_printf(pen, " waiting for cpu %d, %s;", wait->cpu,
               wait->is_preempted ? "preempted" : "woken");
    struct arena arena = {0};
    for (size_t i = 0; i < wait->holders.list.count; i++) {
        const struct holder *holder = &wait->holders.list.items[i];
        const char *text = arena_printf(&arena, "%s %s %.0f%%",
                                        i                         ? ","
                                        : holder->thread == NO_ID ? ""
                                                                  : " held by",
                                        holder_name(scene->model->trace, holder->thread, &arena),
                                        100 * (double)holder->time / (double)length);
        if (i > 0 && text_columns(text_of(text)) > pen_space_left(pen))
            break;
        pen_text(pen, text);
    }
    arena_free(&arena);
}

static void draw_cursor_line(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = frame_result(frame, &cursor_line_job);
    if (!result || scene_band_list(scene)->count == 0)
        return;
    const struct band *band = &scene_band_list(scene)->bands[scene->cursor_band];
    const struct reading *reading = result->value;
    const struct cursor_hit *at_cursor = reading ? &reading->at_cursor : NULL;
    struct pen pen =
        pen_in(frame->grid, scene->layout.cursor_line, 0, role_style(scene, ROLE_TEXT));
    pen_text(&pen, " ");
    draw_match_count(frame, &pen);
    if (reading && *reading->instant && !reading->wait.is_found)
        draw_instant(&pen, scene, reading->instant);

    if (!at_cursor) {
        pen.style = role_style(scene, ROLE_ERROR);
        pen_text(&pen, result->failure.message);
    } else if (band->kind == BAND_DEVICE) {
        pen_text(&pen, "the share of each cell in which any stream works on ");
        pen.style = role_style(scene, ROLE_HEADING);
        pen_name(
            &pen,
            scene->model->trace->threads[scene_row(scene, scene->cursor_band)->threads[0]].device);
    } else if (band->kind == BAND_COUNTER) {
        pen_text(&pen, "counter ");
        pen.style = role_style(scene, ROLE_HEADING);
        pen_name(&pen, scene->model->trace->counters[band->counter].name);
    } else if (reading->wait.is_found) {
        describe_wait(&pen, scene, &reading->wait);
    } else if (at_cursor->is_found) {
        describe(&pen, scene, at_cursor);
    } else {
        int64_t time = scene->cursor_time, resolution = range_length(scene->window) / 1000;
        pen.style = role_style(scene, ROLE_FAINT);
        pen_printf(&pen, "  nothing on %s at %s", scene_row(scene, scene->cursor_band)->label,
                   format_moment(time, scene->window.to, resolution).text);
    }
}

const struct screen_element cursor_line_element = {draw_cursor_line, &cursor_line_job};
