/* The interactive viewer. It takes over /dev/tty and the signals while it runs, and puts both back
 * on every way out. One at a time. */
#ifndef LAYUP_TUI_VIEWER_H
#define LAYUP_TUI_VIEWER_H
#include "layup/render/annotations.h"
#include "layup/render/comparison.h"

/* What the terminal that TERM names can show. Touches nothing. */
enum colour_depth viewer_colour_depth(void);

/* How the trace is to be opened again. */
struct reopening {
    bool is_connected;
    bool distrusts_cache;
    const atomic_bool *cancel;
    void (*progress)(void *context, const char *line); /* from any thread; or NULL */
    void *context;
    uint64_t byte_budget; /* as in struct import_request */
    bool is_growing;      /* only what is new need be read, as by its follower */
};

/* Word of the job that writes the files. Small enough to pass through a pipe in one piece. */
struct viewer_news {
    char state[40]; /* stays in the footer */
    char text[400]; /* is shown until the next key */
    bool is_failure;
};

/* The files that the viewer shows, and how to open them again. */
struct viewer_source {
    /* Runs on a background thread, and must not print. */
    const struct document *(*open)(const void *context, const struct reopening *request,
                                   struct error *err);
    const void *context;
    uint64_t (*stamp)(const void *context); /* changes when the files do; on such a thread too */
    const char *hide_pattern; /* hides the states that first appear in a reload; or NULL */
    const char *pipe_name;    /* an input that can be read only once, or NULL */
    const char *identity;     /* the same whenever these files are opened; NULL for a pipe */
    const char *folder;       /* that relative paths start from, or NULL */
    const char *note;         /* to show at the start, or NULL */
    int news;                 /* the reading end of a pipe of struct viewer_news, or 0 */
};

/* Returns when the user quits. A signal that ends the program does so once the terminal is
 * restored. A corrupt store is imported again. `setting_problems` has a line for each problem that
 * theme_load() found. The viewer takes over the scene's reference to its model, and sets that
 * member to NULL, so that a reload can close the first store. */
bool viewer_run(struct scene *start, const struct viewer_source *source,
                const char *setting_problems, struct error *err);

/* The marks that the viewer keeps for a source's identity. After a failure, those that could be
 * read are there. */
bool viewer_marks(const char *identity, struct arena *arena, struct flags *flags,
                  struct error *err);

/* viewer_run() for two runs. The sentence is for the windows `asked`. */
bool viewer_compare(const struct comparison *start, const struct range asked[SIDE_COUNT],
                    const char *setting_problems, struct error *err);
#endif
