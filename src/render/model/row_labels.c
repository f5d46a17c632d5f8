#include "row_labels.h"

#include <stdio.h>

enum {
    NARROWEST_LABELS = 5,
    OPEN_WIDTH = 10, /* for the lines under an opened row */
    COUNTER_WIDTH = 14,
    WIDEST_COUNTER = 30,
};

struct remark remark_on(const struct trace *trace, enum view view, const struct row *row)
{
    size_t size = strlen(row->name);
    bool is_said = strncmp(row->label, row->name, size) == 0 &&
                   (row->label[size] == ':' || row->label[size] == '\0');
    /* SimGrid calls rank 3 "rank-3". */
    is_said |= text_starts(text_of(row->name), "rank-") && row->rank != NO_ID &&
               strcmp(row->name + strlen("rank-"), trace->ranks[row->rank].label) == 0;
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

int members_width(const struct band_list *band_list)
{
    uint32_t most = 0;
    for (size_t i = 0; band_list->is_fitted && i < band_list->count; i++)
        most = MAX(most, band_list->bands[i].members);
    return most ? snprintf(NULL, 0, " /%u", most) : 0;
}

int labels_width(const struct band_list *band_list, const struct trace *trace, int space_left)
{
    int name = MIN(band_list->name_width, MIN(WIDEST_NAME, space_left / 5));
    int width = band_list->label_width + (name ? name + 1 : 0) + members_width(band_list);
    if (band_list->has_open_rows || band_list->quiet_count)
        width = MAX(width, OPEN_WIDTH);
    if (band_list->count > band_list->row_count && trace->counter_count)
        width = MAX(width, CLAMP(MIN(band_list->counter_width, space_left / 5), COUNTER_WIDTH,
                                 WIDEST_COUNTER));
    return MIN(MAX(width + 2, NARROWEST_LABELS), space_left / 3);
}
