/* Places that the user has named, kept in a file for each trace. docs/viewer.md has its format. */
#ifndef LAYUP_TUI_APP_BOOKMARKS_H
#define LAYUP_TUI_APP_BOOKMARKS_H
#include "history.h"
#include "layup/render/annotations.h"

enum { MARK_NAME_LIMIT = 64 };

struct bookmark {
    char name[MARK_NAME_LIMIT];
    struct place place;
    struct text row, note; /* in the lines */
};

struct bookmarks {
    char *path;          /* NULL where they cannot be kept */
    struct buffer lines; /* the file after its first line, with any that make no sense */
    ARRAY(struct bookmark) list;
};

/* `identity` is the viewer source's. After a failure, the marks that could be read are there. */
bool bookmarks_open(struct bookmarks *marks, const char *identity, struct error *err);
void bookmarks_free(struct bookmarks *marks);

const struct bookmark *bookmarks_find(const struct bookmarks *marks,
                                      const char *name); /* or NULL */

struct flags bookmarks_as_flags(const struct bookmarks *marks, struct arena *arena); /* by time */

/* Sets a mark at the scene's place, or removes it if `scene` is NULL. A NULL note keeps the one it
 * had. It reads the file again first, so another viewer's marks stay. If only the file fails, the
 * change lasts for this run. */
bool bookmarks_change(struct bookmarks *marks, const char *name, const char *note,
                      const struct scene *scene, struct error *err);
#endif
