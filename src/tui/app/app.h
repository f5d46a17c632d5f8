/* The running viewer, as its actions, overlays and background work see it. Only the event loop's
 * thread may touch it. */
#ifndef LAYUP_TUI_APP_APP_H
#define LAYUP_TUI_APP_APP_H
#include "bookmarks.h"
#include "layup/render/frame.h"
#include "layup/tui/viewer.h"
#include "prompt.h"
#include "task.h"
#include "tui/actions/mouse.h"
#include "tui/term/keyboard.h"

/* Something that lies over the screen and takes the keys. Open one by setting `app->overlay`. */
struct dialog {
    void (*draw)(struct app *app, struct grid *grid);
    void (*take_key)(struct app *app, const struct key *key);
};

typedef void app_release(struct app *app);
enum { RELEASE_LIMIT = 8 };

struct row_state {
    uint64_t fit_key;       /* what unusual rows were last sought for */
    bool seeks_top_outlier; /* the cursor goes to the most unusual row, once that is known */
    int64_t sorted_at;      /* the cursor's time when the rows were sorted by what was under it */
};

struct app {
    struct scene scene;
    struct results results;
    struct task *tasks;                /* all that is running */
    struct task *job_tasks[JOB_LIMIT]; /* among them, each job's */
    struct task *reopening;            /* likewise, or NULL */
    struct task *jump;                 /* likewise */
    bool has_met_damage;               /* since the user last reloaded */
    struct terminal *terminal;
    struct flow_control *flow;

    const struct viewer_source *source;

    const struct dialog *dialog; /* or NULL */
    struct prompt prompt;
    struct prompt_history prompt_history;
    struct history history;
    struct bookmarks marks;
    struct drag_state drag;
    struct row_state rows;
    int help_scroll;

    /* What a group of actions keeps. Each is NULL until its user makes it; see app_at_exit(). */
    struct find_state *find;
    struct theme_state *themes;
    app_release *releases[RELEASE_LIMIT];

    struct buffer status; /* shown in place of the key hints until the next key */
    enum role status_role;

    bool needs_drawing, is_quitting;
    struct error *failure; /* where to say why the viewer had to end */
    bool has_failed;
};

void app_say(struct app *app, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
void app_suspend(struct app *app);

/* Has `release` called once, however often it is given, when all work has ended and the last stage
 * is closed. */
void app_at_exit(struct app *app, app_release *release);

/* Call it before every jump, so that the user can go back. */
void app_remember_place(struct app *app);

/* Takes over the reference. */
void app_replace_model(struct app *app, const struct view_model *model);

/* The first damage has the trace read anew; more of it is only told of. */
void reopen_repair(struct app *app, const struct error *damage);
bool reopen_cancel(struct app *app); /* false if there was nothing to cancel */
bool reopen_has_news(const struct app *app);
void reopen_describe(const struct app *app, struct pen *pen); /* only while `reopening` is set */

void footer_draw(const struct app *app, struct grid *grid);
extern const struct dialog help_dialog;
void export_ask(struct app *app);
void export_to(struct app *app, const char *typed_path);
void export_copy(struct app *app);
bool export_cancel(struct app *app);                    /* false if no file is being saved */
void export_announce_unfinished(const struct app *app); /* on standard error */

/* Starts the jobs that the scene needs, and cancels those that it no longer does. */
void jobs_update(struct app *app);
/* A frame waits a moment for its jobs, but not for one that an earlier frame went without. */
bool jobs_are_worth_awaiting(const struct app *app);
void jobs_note_frame(struct app *app);
#endif
