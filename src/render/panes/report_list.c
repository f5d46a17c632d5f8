#include "report_list.h"

#include "panes.h"
#include "render/widgets/table_view.h"

enum { MOST_REPORTS = 64 };

struct report_list {
    size_t choices[MOST_REPORTS];
    size_t count;
};

bool report_list_offers(const struct scene *scene, size_t choice)
{
    struct analysis_request request = scene_request(scene, NULL);
    return choice == REPORT_LIST || report_applies(report_at(choice - 1), &request);
}

enum fit { STARTS_NAME, IN_NAME, IN_SUMMARY, NO_FIT };

static enum fit fit_of(const struct report *report, const char *typed)
{
    const char *in_name = strcasestr(report->name, typed);
    if (in_name)
        return in_name == report->name ? STARTS_NAME : IN_NAME;
    return strcasestr(report->summary, typed) ? IN_SUMMARY : NO_FIT;
}

static struct report_list list_of(const struct scene *scene)
{
    struct report_list list = {0};
    assert(!report_at(MOST_REPORTS));
    for (enum fit fit = 0; fit < NO_FIT; fit++)
        for (size_t i = 0; report_at(i); i++)
            if (fit_of(report_at(i), scene->report_filter) == fit &&
                report_list_offers(scene, i + 1))
                list.choices[list.count++] = i + 1;
    return list;
}

size_t report_list_length(const struct scene *scene)
{
    return list_of(scene).count;
}

size_t report_in_list(const struct scene *scene, size_t row)
{
    struct report_list list = list_of(scene);
    return row < list.count ? list.choices[row] : REPORT_LIST;
}

void report_list_draw(const struct scene *scene, struct grid *grid, struct rect area)
{
    enum { NAME_WIDTH = 14 };
    const struct pane_state *state = &scene->panes[scene->pane];
    struct report_list list = list_of(scene);
    if (list.count == 0) {
        draw_paragraph(grid, area, 0, "No report for this trace has that in its name or summary.",
                       role_style(scene, ROLE_TEXT));
        return;
    }
    int line = 0;
    for (size_t i = state->top; i < list.count; i++) {
        const struct report *report = report_at(list.choices[i] - 1);
        struct pen pen =
            pen_in(grid, area, line++, cursor_style(scene, i == state->row, ROLE_HEADING));
        pen_field(&pen, report->name, NAME_WIDTH, TO_LEFT);
        pen.style = role_style(scene, ROLE_FAINT);
        pen_text(&pen, report->summary);
    }
    draw_scroll_marks(scene, grid, area, state->top > 0, line > area.height);
    if (pane_has_cursor(scene) && NAME_WIDTH * 5 > area.width && state->row < list.count)
        line =
            draw_paragraph(grid, area, line + 1, report_at(list.choices[state->row] - 1)->summary,
                           role_style(scene, ROLE_TEXT));
    if (!*scene->report_filter)
        draw_paragraph(
            grid, area, line + 1,
            "Enter opens a report, t goes to the next table, and 5 returns to this list.",
            role_style(scene, ROLE_FAINT));
}
