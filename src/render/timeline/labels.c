#include "labels.h"

#include "render/parts.h"

#include <stdio.h>

enum {
    NARROWEST_LABELS = 5,
    WIDEST_NAME = 24,
    SHORTEST_LABEL = 8, /* what a host and a number keep, however long the name is */
    OPEN_WIDTH = 10,    /* for the lines under an opened row */
    COUNTER_WIDTH = 14,
};

/* What follows a row's label. The facts are never shortened before the name is. */
struct remark {
    char facts[64];
    const char *name;
};

static struct remark remark_on(const struct trace *trace, enum view view, const struct row *row)
{
    size_t size = strlen(row->name);
    bool is_said = strncmp(row->label, row->name, size) == 0 &&
                   (row->label[size] == ':' || row->label[size] == '\0');
    struct remark remark = {.name = is_said ? "" : row->name};
    if (view != VIEW_RANK_THREAD && view != VIEW_NODE_THREAD)
        return remark;

    const struct thread *thread = &trace->threads[row->threads[0]];
    const char *device = strstr(remark.name, thread->device) ? "" : thread->device;
    bool shares_node = trace->node_count < trace->rank_count;
    if (view == VIEW_NODE_THREAD && shares_node)
        snprintf(remark.facts, sizeof remark.facts, "r%s%s%s", trace->ranks[thread->rank].label,
                 *device ? " " : "", device);
    else if (*device)
        snprintf(remark.facts, sizeof remark.facts, "%s", device);
    return remark;
}

void labels_measure(struct band_list *band_list, const struct trace *trace, enum view view)
{
    for (size_t i = 0; i < trace->rows[view].count; i++) {
        if (band_list->shown_rows && !band_list->shown_rows[i])
            continue;
        const struct row *row = &trace->rows[view].items[i];
        struct remark remark = remark_on(trace, view, row);
        int label = text_columns(text_of(row->label));
        int name = text_columns(text_of(remark.facts)) + (*remark.facts && *remark.name) +
                   text_columns(text_of(remark.name));
        band_list->label_width = MAX(band_list->label_width, label);
        band_list->name_width = MAX(band_list->name_width, name);
    }
}

/* For " /128" after the label of a line that stands for 128 rows. */
static int members_width(const struct band_list *band_list)
{
    return band_list->is_fitted
               ? snprintf(NULL, 0, " /%u", band_list->bands[band_list->count - 1].members)
               : 0;
}

int labels_width(const struct scene *scene, int space_left)
{
    const struct band_list *band_list = scene_band_list(scene);
    int name = MIN(band_list->name_width, MIN(WIDEST_NAME, space_left / 5));
    int width = band_list->label_width + (name ? name + 1 : 0) + members_width(band_list);
    if (band_list->has_open_rows)
        width = MAX(width, OPEN_WIDTH);
    if (band_list->count > band_list->row_count && scene->model->trace->counter_count)
        width = MAX(width, COUNTER_WIDTH);
    return MIN(MAX(width + 2, NARROWEST_LABELS), space_left / 3);
}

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
    if (band_list->bands[band].thread != NO_ID) {
        struct remark remark = remark_on(trace, VIEW_RANK_THREAD, row);
        pen_printf(pen, " %s", row->label);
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
