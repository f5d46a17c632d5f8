/* A layout: how a scene is arranged, without its times, kept under a name for other runs.
 * docs/viewer.md has the format of its file. */
#ifndef LAYUP_RENDER_SAVED_LAYOUT_H
#define LAYUP_RENDER_SAVED_LAYOUT_H
#include "layup/render/scene.h"

/* Texts are in the arena, and NULL where not given. Zeroed, it asks for nothing. */
struct saved_layout {
    struct shell_command line; /* from `view` to `colour_by` */
    const char *pane, *table, *part, *search, *query, *what_if;
    unsigned switches;
    ARRAY(const char *) pins, opened; /* which `line` borrows */
    struct arena arena;
};

void saved_layout_list(struct buffer *names); /* a line each */
bool saved_layout_exists(const char *name);
bool saved_layout_save(const struct scene *scene, const char *name,
                       struct error *err); /* or replaces */
/* Free it also after a failure. */
bool saved_layout_load(const char *name, struct saved_layout *layout, struct error *err);
void saved_layout_free(struct saved_layout *layout);

/* It is applied in three steps: the view, then arrange_as_asked() with `line`, then the panes. Each
 * passes over what the trace lacks, and lists it in `lacking`. */
enum view saved_layout_view(const struct saved_layout *layout, const struct scene *scene,
                            struct buffer *lacking);
void saved_layout_set_panes(const struct saved_layout *layout, struct scene *scene,
                            struct buffer *lacking);
/* What to tell the user. The caller frees it. */
struct buffer saved_layout_describe_lack(const char *name, const struct buffer *lacking);
#endif
