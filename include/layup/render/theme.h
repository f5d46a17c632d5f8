/* Colours by role, and rules that give states theirs. docs/viewer.md has the file format.
 * A theme is read for one colour depth, and never changes afterwards. */
#ifndef LAYUP_RENDER_THEME_H
#define LAYUP_RENDER_THEME_H
#include "layup/base/arena.h"
#include "layup/base/array.h"
#include "layup/render/grid.h"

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
    ROLE_PATH,    /* the critical path */
    ROLE_COUNT
};

enum { COLOUR_LIST_LIMIT = 32 };

struct colours {
    int items[COLOUR_LIST_LIMIT];
    size_t count; /* at least 1 */
};

struct colour_rule {
    const char *pattern; /* as for fnmatch() */
    bool is_family;      /* it yields to a colour that the trace gives */
    struct colours colours;
};

struct theme {
    enum colour_depth depth;
    struct style roles[ROLE_COUNT];
    struct colours states, spare, series;
    ARRAY(struct colour_rule) rules; /* the last that matches wins */
    struct arena arena;
};

/* `name` is a built-in theme, a file, or NULL for the default, on which every theme builds. A bad
 * line is passed over, and adds a line to `problems`. The caller frees the theme. */
struct theme *theme_load(const char *name, enum colour_depth depth, struct buffer *problems,
                         struct error *err);
void theme_free(struct theme *theme); /* accepts NULL */
#endif
