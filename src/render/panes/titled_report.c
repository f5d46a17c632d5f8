#include "titled_report.h"

struct titled_report *titled_new(struct table *table, int heading_lines, const struct scene *scene)
{
    struct titled_report *titled = table ? xcalloc(1, sizeof *titled) : NULL;
    if (!titled) {
        table_free(table);
        return NULL;
    }
    titled->heading_lines = heading_lines;
    titled->state = NO_ID;
    report_view_make(&titled->report_view, table, FORM_BARS, scene);
    return titled;
}

void titled_release(void *value)
{
    table_view_free(&((struct titled_report *)value)->report_view.view);
    free(value);
}

void titled_limit(const void *value, struct rect area, struct pane_state *state)
{
    const struct titled_report *titled = value;
    report_view_limit(&titled->report_view, rect_below(area, titled->heading_lines), state);
}

uint64_t titled_column(const void *value, const struct pane_state *state)
{
    return report_view_column(&((const struct titled_report *)value)->report_view, state);
}

bool titled_evidence(const struct scene *scene, const void *value, const struct pane_state *state,
                     struct evidence *evidence)
{
    (void)scene;
    return report_view_evidence(&((const struct titled_report *)value)->report_view, state,
                                evidence);
}

bool titled_click(const void *value, struct rect area, struct pane_state *state, int x, int y)
{
    const struct titled_report *titled = value;
    return report_view_click(&titled->report_view, rect_below(area, titled->heading_lines), state,
                             x, y);
}
