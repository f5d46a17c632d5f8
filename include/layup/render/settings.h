/* The user's file $XDG_CONFIG_HOME/layup/config. docs/settings.md has its format. */
#ifndef LAYUP_RENDER_SETTINGS_H
#define LAYUP_RENDER_SETTINGS_H
#include "layup/base/arena.h"
#include "layup/base/array.h"
#include "layup/base/buffer.h"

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

/* As written: only the viewer knows the keys and actions. */
struct key_setting {
    size_t line;
    const char *key, *command; /* the command is "" for a key that is unbound */
};

/* Zeroed, these are the defaults. */
struct settings {
    const char *path;  /* NULL if nothing was read */
    const char *theme; /* or NULL */
    size_t theme_line;
    bool ignores_mouse, is_ascii;
    ARRAY(struct colour_rule) rules;
    ARRAY(struct key_setting) keys;
    struct arena arena;
};

/* A bad line is passed over, and adds "PATH:NUMBER: why\n" to `problems`. */
void settings_parse(struct settings *settings, const char *path, struct text content,
                    struct buffer *problems);
void settings_load(struct settings *settings, struct buffer *problems); /* the file may be absent */
void settings_free(struct settings *settings);
#endif
