/* What the viewer shows: a plain value, so a copy is a request that another thread can work from.
 * After changing a field, call scene_settle(). Everything here is O(1) unless it says otherwise. */
#ifndef LAYUP_RENDER_SCENE_H
#define LAYUP_RENDER_SCENE_H
#include "layup/analysis/evidence.h"
#include "layup/analysis/shell_command.h"
#include "layup/render/view_model.h"

enum { SHORTEST_WINDOW = 8, COLUMN_SET_LIMIT = 256, SEARCH_LIMIT = 256 };
enum { SPEC_LIMIT = 80, QUERY_LIMIT = 4096 };

/* Where each part lies. One that has no room has no height. */
struct layout {
    struct rect title, headline, strip, axis, labels, bars, legend, cursor_line, footer;
    struct rect colour_key; /* in the legend's place, where colours do not stand for states */
    struct rect busy;       /* the chart of how many rows are busy, under the bars */
    struct rect tabs, pane;
    bool can_dock; /* there is room for the pane beside the rows; else it opens under them */
    bool has_only_pane;
    /* Where all bands fit, each has a place here. Otherwise each takes one line. */
    size_t place_count;
    struct {
        int16_t top, height; /* in lines, within the bars */
    } places[TALL_BAND_LIMIT];
    size_t page; /* how many bands fit; at least 1 */
};

/* The side panes, in the order of their tabs. */
#define PANES(X)                      \
    X(PANE_STATES, states_pane)       \
    X(PANE_TABLES, tables_pane)       \
    X(PANE_DETAIL, detail_pane)       \
    X(PANE_FINDINGS, findings_pane)   \
    X(PANE_REPORTS, reports_pane)     \
    X(PANE_HISTOGRAM, histogram_pane) \
    X(PANE_CALLS, calls_pane)         \
    X(PANE_SQL, sql_pane)

#define PANE_ID(id, pane) id,
enum pane_id { PANES(PANE_ID) PANE_COUNT };
_Static_assert(PANE_COUNT <= 9, "each pane needs a digit key");

enum focus { FOCUS_ROWS, FOCUS_PANE };

struct pane_state {
    size_t choice;      /* which of its tables */
    size_t part;        /* of that choice, where it has several tables */
    size_t row, column; /* its cursor, in the order shown */
    size_t top, left;   /* how far it is scrolled */
    bool is_chart;
};

/* Columns by what they stand for, so that a choice holds for other windows and tables. */
struct column_set {
    uint64_t keys[COLUMN_SET_LIMIT];
    size_t count;
};

bool column_set_has(const struct column_set *set, uint64_t key);
bool column_set_toggle(struct column_set *set, uint64_t key); /* false if it is full */

/* The column that tables are sorted by, with a key as in a column set. */
struct sorting {
    uint64_t key;
    int direction; /* 1 rising, -1 falling, 0 not sorted */
};

/* A walk through the instances in a histogram's bucket. */
struct bucket_walk {
    bool is_set;
    uint64_t origin; /* the id of the document */
    struct range window;
    uint32_t state;
    struct short_text bucket; /* its label */
    int64_t number, count;    /* of the instance that was reached, from 1; and of all */
    struct hit hit;
};

/* The top finding for the whole run. */
struct headline {
    uint64_t document; /* the id of the one that it is for; 0 until it is known */
    bool is_fresh;     /* all findings were sought in that one; else it waits for them */
    int64_t span;      /* of the run when it was found, which may since have grown */
    bool is_found, is_hang;
    uint32_t rank; /* the culprit, or NO_ID */
    struct evidence evidence;
    char text[240];
};

struct scene {
    const struct view_model *model;
    int width, height;
    bool is_interactive; /* there is a footer, and a cursor on the bars */
    bool is_following;   /* the files are read again as they grow */

    /* Borrowed; either may be NULL. */
    const char *step;                   /* as in struct analysis_request */
    const struct shell_command *source; /* the files, and how they are read */

    /* Where it is one of two runs that are compared. It then has no pane. */
    struct {
        const char *name;   /* "before"; NULL for a run alone */
        struct range whole; /* both runs, in this one's time */
        int label_width;    /* the same for both, so that their times line up */
        struct rect footer; /* which both share, on the whole screen */
        bool has_focus;
    } stacked;

    struct range window;
    enum view view;
    int64_t cursor_time;
    size_t cursor_band, first_band;

    /* Each holds while `is_set`. */
    struct {
        bool is_set, is_growing; /* a growing one ends at the cursor */
        int64_t anchor, end;     /* in either order */
    } range;
    struct {
        bool is_set; /* it stands in for what is under the cursor, for as long as that is within it
                      */
        uint32_t thread;
        struct interval interval;
    } chosen;
    struct {
        bool is_set;
        struct arrow arrow;
    } followed;
    struct {
        bool is_set; /* the thread that the last change of view kept to, and where that left the
                        cursor */
        uint32_t thread;
        int64_t time;
        size_t band;
    } carried;
    char search[SEARCH_LIMIT]; /* a condition, or "" */
    bool shows_busy, shows_path, hides_messages;
    bool shows_seconds; /* in the States pane, instead of percentages */

    enum focus focus;
    enum pane_id pane;
    bool hides_pane;
    bool is_pane_enlarged; /* over the whole screen, for as long as it has the focus */
    struct pane_state panes[PANE_COUNT];
    struct column_set switched_off; /* in the Tables pane */
    struct sorting sorting;
    char spec[SPEC_LIMIT];   /* the user's own table, after the standard ones; or "" */
    uint32_t callee;         /* the state whose callers the Calls pane can show */
    char query[QUERY_LIMIT]; /* the SQL pane's, or "" */
    bool is_query_cancelled;
    char what_if[200]; /* the change that the report what-if is about, or "" */
    uint32_t listed;   /* the state whose instances are listed; NO_ID for the search's, or all */
    char report_filter[40]; /* what has been typed to narrow the list of reports */
    struct headline headline;

    /* After a jump from a pane it goes on answering for `time`, for as long as the window is the
     * one that the jump gave. So its other rows can be visited too. */
    struct {
        enum pane_id pane;
        struct range time, window;
    } held;
    struct bucket_walk bucket_walk;

    struct layout layout; /* follows from the rest */
};

struct scene scene_new(const struct view_model *model, struct range window, enum view view,
                       int width, int height);

/* Lays the screen out, keeps the cursor in the window, and scrolls to it. */
void scene_settle(struct scene *scene);

const struct band_list *scene_band_list(const struct scene *scene);
size_t scene_visible_bands(const struct scene *scene);
const struct row *scene_row(const struct scene *scene, size_t band); /* see band_row() */
struct range scene_focus_range(const struct scene *scene); /* the range, or else the window */
struct range scene_whole_run(const struct scene *scene);
int scene_cursor_column(const struct scene *scene); /* counted from the bars' left edge */

#define NO_BAND SIZE_MAX

/* Where a band's bars are; without height if it is out of sight. Cheap enough for every band of a
 * frame. */
struct rect scene_band_area(const struct scene *scene, size_t band);
size_t scene_band_at(const struct scene *scene, int y); /* or NO_BAND */

/* The band that shows a thread's time on a cpu, or that stands for its row; or NO_BAND. The cpu
 * matters only in node:cpu. O(bands under the row). */
size_t scene_band_of(const struct scene *scene, uint32_t thread, int32_t cpu);

/* The headline, or NULL while it is not known for the scene's document. */
const struct headline *scene_headline(const struct scene *scene);
/* Whether the row is the culprit's, or its node. A trace's only rank is not singled out. */
bool scene_blames(const struct scene *scene, const struct row *row);
bool scene_is_analysed(const struct scene *scene); /* it has a headline, and that is fresh */
/* Analyses the whole run, which may take seconds, or seeks only a hang. A failure to find anything
 * is no error. */
bool headline_find(const struct scene *scene, bool only_hang, unsigned jobs,
                   const atomic_bool *cancel, struct headline *headline, struct error *err);
/* Whether the rows should start fitted: there are more ranks than lines, and the user has not
 * arranged them. */
bool scene_wants_fit(const struct scene *scene);

/* The question that the tables of this scene answer. */
struct analysis_request scene_request(const struct scene *scene, const atomic_bool *cancel);

/* The scene's source with its selection, for this window, and no command yet. Strings are borrowed
 * or in the arena. O(states). */
struct shell_command scene_command(const struct scene *scene, struct range window,
                                   struct arena *arena);
/* The viewer's command for the range or window, which also sorts, pins, opens and colours. */
struct shell_command scene_viewer_command(const struct scene *scene, struct arena *arena);

/* ---- Moves. Each leaves the scene settled ---- */

void scene_zoom(struct scene *scene, bool inward); /* by 2, with the cursor kept in its place */
void scene_pan(struct scene *scene, int64_t ns);
void scene_fit(struct scene *scene, struct range range);   /* with a margin around it */
void scene_go_to_time(struct scene *scene, int64_t time);  /* pans if it must */
void scene_step_cursor(struct scene *scene, int columns);  /* likewise */
void scene_step_bands(struct scene *scene, int64_t bands); /* stops at either end */
void scene_set_view(struct scene *scene, enum view view);  /* costs a scene_cursor_hit() */

/* Both give false if no band shows the thread, and then move only in time. The first sets `chosen`,
 * and zooms in only if the interval would be too small to see. The second is O(log n) in node:cpu.
 */
bool scene_go_to_interval(struct scene *scene, uint32_t thread, const struct interval *interval);
bool scene_go_to_thread(struct scene *scene, uint32_t thread, int64_t time);
/* To the next band, from the cursor's on and round, of a counter of this name, or with NULL of any.
 */
bool scene_go_to_counter(struct scene *scene, const char *name);

/* Keeps the window, the view and the cursor, as far as the new trace has them; a window on the
 * whole run stays so. The old stage must still be alive. O(rows). */
void scene_set_model(struct scene *scene, const struct view_model *model);

/* The innermost interval at the cursor, or else the first that begins in the cursor's cell. */
struct cursor_hit {
    bool is_found;
    uint32_t thread;
    struct interval interval;
};

/* O(log n) for each thread of the cursor's row. */
bool scene_cursor_hit(const struct scene *scene, const atomic_bool *cancel,
                      struct cursor_hit *at_cursor, struct error *err);
#endif
