/* The state of the running viewer. Only the event loop's thread may touch it. */
#ifndef LAYUP_TUI_APP_APP_H
#define LAYUP_TUI_APP_APP_H
#include "bookmarks.h"
#include "layup/render/frame.h"
#include "layup/tui/viewer.h"
#include "prompt.h"
#include "task.h"
#include "tui/term/keyboard.h"

/* A box that lies over the screen and takes the keys. Open one by setting `app->dialog`. */
struct dialog {
    void (*draw)(struct app *app, struct grid *grid);
    void (*take_key)(struct app *app, const struct key *key);
};

/* Where the button went down, while it is held. */
struct drag_state {
    enum { DRAG_NONE, DRAG_ROWS, DRAG_AXIS, DRAG_STRIP } on;
    int x, y;
    struct range window;
    size_t first_band;
    bool has_moved;
};

/* The scene cannot choose an instant as it does an interval, so the search remembers it. */
struct instant_visit {
    struct hit hit;
    int64_t cursor_time; /* where that put the cursor */
    size_t cursor_band;
};

struct find_state {
    char earlier[SEARCH_LIMIT];   /* the search before the prompt opened */
    struct instant_visit instant; /* the last that a search went to */

    /* The last arrow that was followed. */
    struct {
        uint64_t model;    /* its generation */
        struct hit origin; /* the interval that was left */
        bool is_to_head;   /* the way that it was left */
        size_t number;     /* among that interval's arrows that way, from 0 */
        bool is_back;      /* the cursor has returned to the origin */
        int64_t time;      /* where the cursor was put */
        size_t band;
    } trip;
};

struct row_state {
    uint64_t fit_key;       /* what unusual rows were last sought for */
    bool seeks_top_outlier; /* the cursor goes to the most unusual row, once that is known */
    uint64_t sort_key;      /* what the order was found for; 0 if for the present scene */
    int64_t sorted_at;      /* the cursor's time when the rows were sorted by what was under it */
};

struct tail_state {
    uint64_t stamp;   /* of the files, just before the last refresh */
    int64_t pause_ms; /* before the next */
    bool has_failed;
    bool is_growing;       /* the last refresh read only what was new */
    int64_t next_findings; /* on monotonic_ns()'s clock; no earlier, while it is */
};

struct app {
    struct scene scene;
    struct results results;
    struct task *tasks;  /* newest first */
    pthread_t thread;    /* the event loop's */
    struct error damage; /* of kind ERROR_DAMAGED if a task has just found the store corrupt */
    bool has_met_damage; /* since the user last reloaded */
    bool reads_on;       /* more of a partial trace is to be read */

    struct terminal *terminal;
    struct flow_control *flow;

    const struct viewer_source *source; /* for a run alone; else NULL */
    struct pair *pair;                  /* for one of two that are compared; else NULL */

    const struct dialog *dialog; /* or NULL */
    struct prompt prompt;
    struct prompt_history prompt_history;
    struct history history;
    struct bookmarks marks;
    struct drag_state drag;
    struct row_state rows;
    struct find_state find;
    struct tail_state tail;
    struct viewer_news news;          /* the latest */
    int dialog_scroll;                /* in lines */
    const struct theme *wanted_theme; /* a reference, while a change of theme is under way */
    struct buffer theme_problems;     /* in its file */

    struct buffer status; /* shown in place of the key hints until the next key */
    enum role status_role;

    bool needs_drawing, is_quitting;
    struct error *failure; /* where to say why the viewer had to end */
    bool has_failed;
};

void app_say(struct app *app, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
static inline bool app_is_partial(const struct app *app)
{
    return app->scene.model->trace->partial_bytes != 0;
}

/* False, with a message, while only a part of the trace has been read. */
bool app_require_whole(struct app *app);

void app_settle(struct app *app);  /* scene_settle(), also for a run that follows this one */
void app_measure(struct app *app); /* takes the terminal's size */
void app_suspend(struct app *app);
void app_resume(struct app *app);
void app_take_signal(struct app *app, int number);
void app_hang_up(struct app *app); /* the terminal has gone */

/* Call it before every jump, so that the user can go back. */
void app_remember_place(struct app *app);

/* Takes over the reference. */
void app_replace_model(struct app *app, const struct view_model *model);
/* Shows another document, given as a model without options. States stay hidden by name, and rows
 * stay pinned, opened and sorted by label. */
void app_set_document(struct app *app, const struct view_model *model);
#endif
