/* From options to the first scene, for the commands that draw. */
#ifndef LAYUP_CLI_COMMON_VIEW_SETUP_H
#define LAYUP_CLI_COMMON_VIEW_SETUP_H
#include "layup/render/scene.h"
#include "opening.h"

struct staged {
    struct opened opened;
    struct theme *theme;
    struct buffer theme_problems; /* one a line; they have been printed */
    struct buffer title;
    struct shell_command source;
    bool has_unicode;
    struct view_model *origin, *model; /* the same, unless options arrange the rows */
    struct scene scene;                /* of 80x24 */
};

/* Sets the locale. `staged` must not move afterwards. On failure there is nothing to close. */
bool staged_from(const struct options *options, enum colour_depth depth, struct staged *staged,
                 struct error *err);
void staged_close(struct staged *staged);

/* How the first stage was asked for, from which later ones differ in their store. */
struct view_model_request staged_request(const struct options *options,
                                         const struct staged *staged);

/* Whether to draw in colour, by --color and NO_COLOR. */
bool wants_colour(const struct options *options, bool is_terminal);
#endif
