/* The interactive viewer. It takes over /dev/tty and the signals while it runs, and puts both back
 * on every way out. One at a time. */
#ifndef LAYUP_TUI_VIEWER_H
#define LAYUP_TUI_VIEWER_H
#include "layup/render/scene.h"

/* What the terminal that TERM names can show. Touches nothing. */
enum colour_depth viewer_colour_depth(void);

/* How the trace is to be opened again. */
struct reopening {
    bool is_connected;
    bool distrusts_cache;
    const atomic_bool *cancel;
    void (*progress)(void *context, const char *line); /* from any thread, until open() returns */
    void *context;
};

/* Where new stages come from. */
struct viewer_source {
    /* Runs on a thread of its own, perhaps beside a cancelled call, and must not print. */
    const struct view_model *(*open)(void *context, const struct reopening *request,
                                     struct error *err);
    void (*close)(const struct view_model *model); /* one that open() gave */
    void *context;
    const char *pipe_name; /* an input that can be read only once, or NULL */
    const char *identity;  /* the same whenever these files are opened; NULL for a pipe */
    const char *folder;    /* that relative paths start from, or NULL */
};

/* Returns when the user quits. A signal that ends the program does so, once the terminal is
 * restored. A store that turns out to be damaged is opened anew. The first stage stays the
 * caller's. `setting_problems` has a line for each that theme_load() found. */
bool viewer_run(const struct scene *start, const struct viewer_source *source,
                const char *setting_problems, struct error *err);
#endif
