/* The side panes. A new one is a file, and a line in PANES in scene.h. */
#ifndef LAYUP_RENDER_PANE_H
#define LAYUP_RENDER_PANE_H
#include "layup/analysis/evidence.h"
#include "layup/analysis/report.h"
#include "layup/render/frame.h"

/* What a pane shows, for copying and saving. Zeroed, it is empty. */
struct pane_tables {
    table_list tables;
    struct analysis_request request; /* that they answer */
    struct shell_command command;    /* that prints them; its `command` is NULL if none does */
    bool are_standard;               /* they are among the tables that a .stats file has anyway */
    struct arena arena;
};

struct pane {
    const char *name;
    struct job job;
    bool ignores_range; /* the others answer for the range where one is set, and say so */
    bool names_places;  /* its evidence is a place to go to, not a choice of intervals */

    /* Its tables. Both are NULL if there is nothing to choose. */
    size_t (*count_choices)(const struct scene *scene);
    const char *(*name_choice)(const struct scene *scene, size_t choice);

    /* Either may be NULL. Whether turning should stop at a choice; and whether the present one is
     * about the whole run, where no range is set. */
    bool (*offers)(const struct scene *scene, size_t choice);
    bool (*is_about_run)(const struct scene *scene);

    /* Either may be NULL. How many tables the present choice has; and a move, for a cursor that is
     * no row and column. */
    size_t (*count_parts)(const void *value);
    void (*move)(const void *value, struct pane_state *state, int64_t down, int64_t right);

    /* `value` is the job's. The caller greys the picture if that was for an earlier scene. */
    void (*draw)(const struct scene *scene, const void *value, struct grid *grid, struct rect area);

    /* Brings the cursor within what there is to show, and scrolls to it. May be NULL if there is no
     * cursor. */
    void (*limit)(const void *value, struct rect area, struct pane_state *state);

    /* Either may be NULL. Whether its rows run from left to right; and the key, for a column set,
     * of the cursor's column, or 0. */
    bool (*is_turned)(const void *value, const struct pane_state *state);
    uint64_t (*column_at_cursor)(const void *value, const struct pane_state *state);

    /* Either may be NULL. What stands behind the cursor's place, false if nothing does: a table
     * has evidence_of_cell(). And a click, which moves the cursor and is true on a heading. */
    bool (*evidence)(const struct scene *scene, const void *value, const struct pane_state *state,
                     struct evidence *evidence);
    bool (*click)(const void *value, struct rect area, struct pane_state *state, int x, int y);

    /* Adds the tables that `value` shows, and completes the command. It may be slow. NULL for a
     * pane that shows only the times of states. */
    bool (*tabulate)(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err);
};

const struct pane *pane_at(size_t index); /* NULL past the last */

/* These are about the scene's pane. The cursor moves as far as the content goes. */
void pane_move(struct scene *scene, const struct results *results, int64_t down, int64_t right);
size_t pane_count_choices(const struct scene *scene);
void pane_choose(struct scene *scene, size_t choice);
void pane_turn(struct scene *scene, const struct results *results, int direction); /* by a table */
bool pane_is_shown(const struct scene *scene, enum pane_id pane);
bool pane_is_working(const struct scene *scene, const struct results *results);
uint64_t pane_column_at_cursor(const struct scene *scene, const struct results *results); /* or 0 */

bool pane_evidence(const struct scene *scene, const struct results *results,
                   struct evidence *evidence); /* false if there is none, or none yet */

/* By the cursor's column: largest first, then smallest first, then not at all. False if the cursor
 * is on no column. */
bool pane_sort(struct scene *scene, const struct results *results);

/* On a tab, a heading or a cell. False if the place is not in the pane. Settles the scene. */
bool pane_click(struct scene *scene, const struct results *results, int x, int y);

/* Computes the shown pane anew, on any thread. There are no tables if no pane is shown, or it has
 * nothing particular. Free the result also after a failure. */
bool pane_tables_compute(const struct scene *scene, const atomic_bool *cancel,
                         struct pane_tables *out, struct error *err);
/* Appends TABLE:COLUMN for the cursor of the Tables or Reports pane. False if it is on none. */
bool pane_column_as_key(const struct scene *scene, const struct results *results,
                        struct buffer *key);
bool pane_tables_add_copy(struct pane_tables *out, const struct table *table, struct error *err);
void pane_tables_set_state(struct pane_tables *out, uint32_t state); /* as --state; accepts NO_ID */
void pane_tables_free(struct pane_tables *tables);

/* The start of a pane's key: its time, range or window, and its choice of rows. */
uint64_t pane_key(const struct scene *scene);

/* scene_request(), but for the time that the pane holds, if it does. */
struct analysis_request pane_request(const struct scene *scene, const atomic_bool *cancel);

/* Goes to a place that a pane names, which has a time. The pane goes on answering for `held`.
 * False if no band shows its thread. O(log n). */
bool pane_go_to(struct scene *scene, const struct evidence *place, struct range held);

/* The spec of the table that the Tables pane has chosen. */
const char *tables_pane_spec(const struct scene *scene);
void tables_pane_choose(struct scene *scene, const char *spec); /* one that fits SPEC_LIMIT */

/* The first choice of the Reports pane is the list of reports, which follow in their order. */
enum { REPORT_LIST = 0 };
/* The choice in a row of that list, which has the reports that apply and fit what was typed. Past
 * its end, REPORT_LIST. */
size_t report_in_list(const struct scene *scene, size_t row);
bool reports_pane_lists_instances(const struct scene *scene);
enum { CALLS_TOP_DOWN, CALLS_CALLERS };

/* Starts on the bucket at the Histogram pane's cursor. False if it is empty, or not yet known. */
bool bucket_walk_start(const struct scene *scene, const struct results *results,
                       struct bucket_walk *bucket_walk);
/* To the next instance; past the last, `hit` is not found. It scans the state's intervals. */
bool bucket_walk_step(const struct scene *scene, enum direction direction,
                      const atomic_bool *cancel, struct bucket_walk *bucket_walk,
                      struct error *err);

#define PANE_DECLARATION(id, name) extern const struct pane name;
PANES(PANE_DECLARATION)
#endif
