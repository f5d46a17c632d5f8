/* The text to the left of a row's bars, and its width. */
#ifndef LAYUP_RENDER_MODEL_ROW_LABELS_H
#define LAYUP_RENDER_MODEL_ROW_LABELS_H
#include "layup/render/view_model.h"

enum { WIDEST_NAME = 24 };

/* What follows a row's label. The facts are never shortened before the name is. */
struct remark {
    char facts[64];
    const char *name;
};

struct remark remark_on(const struct trace *trace, enum view view, const struct row *row);

/* Sets the widths, from the rows that are shown. O(rows). */
void labels_measure(struct band_list *band_list, const struct trace *trace, enum view view);
/* The space for " /128" after the label of a line that stands for 128 rows. */
int members_width(const struct band_list *band_list);
int labels_width(const struct band_list *band_list, const struct trace *trace,
                 int space_left); /* of the whole column */
#endif
