/* Going from one interval to another: by search, by arrow, or from a figure in a pane. */
#ifndef LAYUP_TUI_ACTIONS_FIND_ACTIONS_H
#define LAYUP_TUI_ACTIONS_FIND_ACTIONS_H
#include "actions.h"
#include "layup/render/find.h"

/* The scene cannot choose an instant as it does an interval, so the search remembers it. */
struct instant_visit {
    struct hit hit;
    int64_t cursor_time; /* where that put the cursor */
    size_t cursor_band;
};

struct find_state {
    struct task *searching;     /* the look-up that is running, or NULL */
    char earlier[SEARCH_LIMIT]; /* the search before the prompt opened */
    int warnings_scroll;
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

struct find_state *find_state(struct app *app);

/* False where there is none, which it says. */
bool find_cursor_hit(struct app *app, struct hit *hit);

/* Remembers the place, and goes to the interval. */
void find_go_to(struct app *app, const struct hit *hit);

/* In quest.c. These run in the background, and come to nothing if the cursor moves meanwhile. */
void search_task_for_match(struct app *app, enum direction direction, bool may_stay);
void search_task_for_longest(struct app *app, const struct evidence *evidence);
void search_task_cancel(struct app *app);
void search_task_cancel_stale(struct app *app);

/* In follow.c. */
void act_follow(struct app *app, int direction);
void follow_to_end(struct app *app, const struct arrow *arrow, bool is_head);

/* In warnings.c. */
void act_warnings(struct app *app, int unused);
#endif
