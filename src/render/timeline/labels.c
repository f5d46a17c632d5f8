/* Draws the label to the left of a row's bars. */
#include "render/model/row_labels.h"
#include "timeline.h"

#include <stdio.h>

enum { SHORTEST_LABEL = 8 }; /* what a host and a number keep, however long the name is */

/* The host gives way, first its domain, so that the number after it stays whole. */
static void draw_place(struct pen *pen, const char *label, int width, enum side side)
{
    const char *number = strrchr(label, ':');
    if (!number || text_columns(text_of(label)) <= width) {
        pen_field(pen, label, width, side);
        return;
    }
    struct buffer host = {0}, text = {0};
    size_t size = (size_t)(number - label);
    buffer_add(&host, label, is_digit(*label) ? size : MIN(size, strcspn(label, ".")));
    int space_left = width - text_columns(text_of(number));
    buffer_printf(&text, "%s%s", short_name(&pen->grid->names, buffer_string(&host), space_left),
                  number);
    pen_field(pen, buffer_string(&text), width, side);
    buffer_free(&host);
    buffer_free(&text);
}

static void draw_remark(struct pen *pen, const struct remark *remark)
{
    pen_text(pen, " ");
    if (*remark->facts)
        pen_printf(pen, "%s%s", remark->facts, *remark->name ? " " : "");
    pen_name_field(pen, remark->name, pen_space_left(pen), TO_LEFT);
}

void draw_row_label(const struct scene *scene, size_t band, struct pen *pen)
{
    const struct trace *trace = scene->model->trace;
    const struct band_list *band_list = scene_band_list(scene);
    const struct row *row = scene_row(scene, band);
    struct style faint = band == scene->cursor_band ? pen->style : role_style(scene, ROLE_FAINT);
    if (band_list->bands[band].rank) {
        pen_printf(pen, " r%s", row->label);
        return;
    }
    if (band_list->bands[band].thread != NO_ID) {
        struct remark remark = remark_on(trace, VIEW_RANK_THREAD, row);
        pen_printf(pen, scene->view == VIEW_NODE ? "  %s" : " %s", row->label);
        pen->style = faint;
        draw_remark(pen, &remark);
        return;
    }

    struct pen members = *pen;
    members.x = pen->end = MAX(pen->x, pen->end - members_width(band_list));
    members.style = faint;
    if (band_list->is_fitted)
        pen_printf(&members, " /%u", band_list->bands[band].members);

    int space_left = pen_space_left(pen);
    if (band_list->name_width == 0) {
        bool has_lines_under = band_list->count > band_list->row_count;
        draw_place(pen, row->label, space_left, has_lines_under ? TO_LEFT : TO_RIGHT);
        return;
    }
    int for_label = MAX(space_left - 1 - MIN(band_list->name_width, WIDEST_NAME), SHORTEST_LABEL);
    draw_place(pen, row->label, MIN(band_list->label_width, MIN(for_label, space_left)), TO_LEFT);
    struct remark remark = remark_on(trace, scene->view, row);
    pen->style = faint;
    draw_remark(pen, &remark);
}
