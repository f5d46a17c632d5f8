/* The value of a pane that shows one sheet under a heading, and the pane's functions for it. */
#ifndef LAYUP_RENDER_PANES_TITLED_REPORT_H
#define LAYUP_RENDER_PANES_TITLED_REPORT_H
#include "render/widgets/report_view.h"

struct titled_report {
    struct report_view report_view;
    int heading_lines;
    uint32_t state; /* that it is about, or NO_ID */
};

/* Takes the table over. A NULL table is a failure that `err` already has. */
struct titled_report *titled_new(struct table *table, int heading_lines, const struct scene *scene);
void titled_release(void *value);
void titled_limit(const void *value, struct rect area, struct pane_state *state);
uint64_t titled_column(const void *value, const struct pane_state *state);
bool titled_evidence(const struct scene *scene, const void *value, const struct pane_state *state,
                     struct evidence *evidence);
bool titled_click(const void *value, struct rect area, struct pane_state *state, int x, int y);
#endif
