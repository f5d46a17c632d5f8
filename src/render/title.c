/* The top lines: the file, the view, the window, warnings and whether work is running; and under
 * them the top finding. */
#include "layup/render/title.h"

#include "headings.h"
#include "layup/render/frame.h"
#include "layup/render/visible_bands.h"
#include "render/overlays/overlays.h"
#include "render/widgets/ticks.h"

#include <inttypes.h>
#include <stdio.h>

enum { WIDE = 100 };

static bool is_working(const struct frame *frame)
{
    for (size_t i = 0; job_at(i); i++)
        if (results_lack(frame->results, job_at(i), frame->scene))
            return true;
    return false;
}

/* Writes at the right end, and takes that room from the pen. */
static void put_last(struct pen *pen, const char *text, struct style style)
{
    struct pen last = *pen;
    last.x = MAX(pen->x, pen->end - text_columns(text_of(text)));
    last.style = style;
    pen->end = last.x - 1;
    pen_text(&last, text);
}

static void draw_window(struct pen *pen, const struct scene *scene)
{
    struct range window = scene->window;
    int64_t span = scene->model->trace->span;
    int64_t scale = MAX(imaxabs(window.from), imaxabs(window.to));
    int64_t resolution = range_length(window) / 1000;
    char text[100];

    snprintf(text, sizeof text, "%s – %s", format_moment(window.from, scale, resolution).text,
             format_moment(window.to, scale, resolution).text);
    pen_if_fits(pen, 3, text);
    pen->style = role_style(scene, ROLE_BAR_FAINT);
    if ((window.from == 0 && window.to == span) ||
        (scene->width < WIDE && scene->model->trace->arrow_count))
        return;
    snprintf(text, sizeof text, "of %s", format_moment(span, span, span / 1000).text);
    pen_if_fits(pen, 1, text);
}

static void draw_counts(struct pen *pen, const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct band_list *band_list = scene_band_list(scene);
    size_t count = band_list->row_count, visible = scene_visible_bands(scene);
    size_t all = scene->model->trace->rows[scene->view].count;
    uint64_t intervals = scene->model->trace->interval_count;
    char text[100];

    if (visible && visible < count && band_list->count == count)
        snprintf(
            text, sizeof text, "rows %s–%s of %s",
            format_count(band_in_sight(scene, scene->first_band ? held_bands(scene) : 0) + 1).text,
            format_count(scene->first_band + visible).text, format_count(count).text);
    else if (count + band_list->quiet_count < all)
        snprintf(text, sizeof text, "%s of %s rows", format_count(count).text,
                 format_count(all).text);
    else
        snprintf(text, sizeof text, "%s row%s", format_count(count).text, count == 1 ? "" : "s");
    struct short_text messages = message_count(frame);
    if (*messages.text)
        pen_if_fits(pen, 3, messages.text);
    if (!pen_if_fits(pen, 3, text))
        return;
    snprintf(text, sizeof text, "%s interval%s", format_count(intervals).text,
             intervals == 1 ? "" : "s");
    pen_if_fits(pen, 3, text);
}

static struct short_text count_warnings(const struct scene *scene)
{
    size_t count = scene->model->trace->warning_count;
    struct short_text words = {""};
    if (count)
        snprintf(words.text, sizeof words.text, "%zu warning%s ", count, count == 1 ? "" : "s");
    return words;
}

struct rect title_warnings_area(const struct scene *scene)
{
    struct rect title = scene->layout.title;
    int width = (int)strlen(count_warnings(scene).text);
    return (struct rect){title.x + title.width - width, title.y, width, title.height};
}

/* It changes every figure, so it comes before the rest, and is cut rather than left out. */
static void draw_condition(struct pen *pen, const struct scene *scene)
{
    struct pen own = *pen;
    own.end = pen->x + pen_space_left(pen) * 2 / 3;
    own.style = role_style(scene, ROLE_BAR_WARNING);
    pen_printf(&own, "  where %s", scene->model->options.where);
    pen->x = own.x;
}

static void draw_title(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    struct rect area = scene->layout.title;
    grid_fill(frame->grid, area, ' ', role_style(scene, ROLE_BAR));
    struct pen pen = pen_in(frame->grid, area, 0, role_style(scene, ROLE_BAR_STRONG));
    bool is_wide = area.width >= WIDE;

    if (scene->model->trace->warning_count)
        put_last(&pen, count_warnings(scene).text, role_style(scene, ROLE_BAR_WARNING));
    if (scene->model->trace->partial_bytes)
        put_last(&pen, "PARTIAL ", role_style(scene, ROLE_BAR_WARNING));
    if (scene->is_following)
        put_last(&pen, "following ", role_style(scene, ROLE_BAR_STRONG));
    if (is_working(frame))
        put_last(&pen, "working… ", role_style(scene, ROLE_BAR_WARNING));

    struct pen name = pen;
    name.end = MIN(pen.end, MAX(area.width / 4, area.width - 90));
    if (scene->stacked.name) {
        name.end = MIN(pen.end, area.width / 2);
        if (scene->stacked.has_focus)
            name.style = role_style(scene, ROLE_SELECTED);
        pen_printf(&name, "%c%s: %s ", scene->stacked.has_focus ? '>' : ' ', scene->stacked.name,
                   scene->model->title);
    } else {
        pen_printf(&name, "%s%s", is_wide ? " layup  " : " ", scene->model->title);
    }
    pen.x = name.x;

    pen.style = role_style(scene, ROLE_BAR_FAINT);
    if (scene->model->stored) {
        size_t count = scene->model->trace->table_count;
        pen_printf(&pen, "   %zu table%s, no timeline", count, count == 1 ? "" : "s");
        return;
    }
    pen_if_fits(&pen, 2, is_wide ? "  view" : "");
    pen.style = role_style(scene, ROLE_BAR);
    pen_if_fits(&pen, 1, view_name(scene->view));
    if (scene->model->is_connected)
        pen_if_fits(&pen, 1, "connected");
    if (scene->model->where)
        draw_condition(&pen, scene);
    draw_window(&pen, scene);
    draw_counts(&pen, frame);
}

const struct screen_element title_element = {draw_title, NULL};

static void draw_headline(const struct frame *frame)
{
    enum { NOTABLE_LAG_SECONDS = 10 };
    const struct scene *scene = frame->scene;
    const struct headline *headline = scene_headline(scene);
    bool is_found = headline && headline->is_found;
    struct pen pen = pen_in(frame->grid, scene->layout.headline, 0,
                            role_style(scene, is_found ? ROLE_FINDING : ROLE_FAINT));
    if (is_found && scene->is_interactive)
        put_last(&pen, "E shows it ", role_style(scene, ROLE_FAINT));
    pen.x++;
    if (is_found)
        pen_glyph(&pen, scene->model->caps.has_unicode ? U'▶' : '>', pen.style);
    pen.x += is_found;
    if (headline &&
        scene->model->trace->span - headline->span > NOTABLE_LAG_SECONDS * NS_PER_SECOND)
        pen_printf(&pen, "Up to %s: ", format_duration(headline->span).text);
    uint64_t partial = scene->model->trace->partial_bytes;
    if (partial)
        pen_printf(&pen, "Only the first %s so far: no figure is final", format_size(partial).text);
    else
        pen_text(&pen, headline                ? headline->text
                       : scene->is_interactive ? "Looking for findings…"
                                               : "");
}

const struct screen_element headline_element = {draw_headline, NULL};
