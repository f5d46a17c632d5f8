/* Colours by role, and rules that give states theirs. docs/settings.md has the file format.
 * A theme is read for one colour depth, and never changes afterwards. */
#ifndef LAYUP_RENDER_THEME_H
#define LAYUP_RENDER_THEME_H
#include "layup/render/grid.h"
#include "layup/render/settings.h"

enum role {
    ROLE_TEXT,
    ROLE_FAINT,
    ROLE_HEADING,
    ROLE_BAR,
    ROLE_BAR_STRONG,
    ROLE_BAR_FAINT,
    ROLE_BAR_WARNING,
    ROLE_BAR_ERROR,
    ROLE_SELECTED,
    ROLE_FOCUSED,
    ROLE_CURSOR,
    ROLE_BORDER,
    ROLE_STRIP,
    ROLE_STRIP_WINDOW,
    ROLE_ERROR,
    ROLE_RANGE,   /* the selected stretch of the axis */
    ROLE_MATCH,   /* what a search found */
    ROLE_DIMMED,  /* what it did not find, and hidden states */
    ROLE_ARROW,   /* messages and launches */
    ROLE_INSTANT, /* events without length */
    ROLE_COUNTER, /* the charts under a row */
    ROLE_MARK,    /* places that the user named */
    ROLE_FINDING, /* the top finding, and its culprit */
    ROLE_PATH,    /* the critical path */
    ROLE_COUNT
};

struct theme {
    atomic_uint refs;
    const char *name;        /* as it was chosen */
    enum colour_depth depth; /* what it uses of `terminal_depth` */
    enum colour_depth terminal_depth;
    struct style roles[ROLE_COUNT];
    struct colours states, spare, series;
    ARRAY(struct colour_rule) rules; /* the last that matches wins */
    struct settings settings;        /* the user's; their rules are the last of `rules` */
    struct arena arena;
};

/* `name` is one of the user's themes, a built-in one, a file, or NULL for the one that the user's
 * settings choose. All build on the default. A bad line, also of the settings, is passed over and
 * adds a line to `problems`. The caller holds the first reference. */
struct theme *theme_load(const char *name, enum colour_depth depth, struct buffer *problems,
                         struct error *err);
/* Likewise from text, without the user's settings and without opening any file. */
struct theme *theme_parse(const char *path, struct text content, enum colour_depth depth,
                          struct buffer *problems);
const struct theme *theme_ref(const struct theme *theme);
void theme_unref(const struct theme *shared); /* accepts NULL */

void theme_list(struct buffer *names); /* a line for each: built-in ones, then the user's */
#endif
