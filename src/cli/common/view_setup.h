/* From options to the first scene, for the commands that draw. */
#ifndef LAYUP_CLI_COMMON_VIEW_SETUP_H
#define LAYUP_CLI_COMMON_VIEW_SETUP_H
#include "layup/render/scene.h"
#include "opening.h"

struct view_setup {
    struct scene scene;           /* of 80x24; the setup holds a reference to its model */
    struct buffer theme_problems; /* one a line; they have been printed */
    struct buffer note;           /* on what a layout lacks, or empty; likewise */
    struct buffer title;          /* the model borrows it */
    struct shell_command source;  /* the scene borrows it */
};

/* Sets the locale, and opens the trace. `caps.has_unicode` forces Unicode whatever the locale and
 * the settings. `setup` must not move afterwards. On failure there is nothing to close. */
bool view_setup_open(const struct options *options, struct term_caps caps, struct view_setup *setup,
                     struct error *err);
/* Does at once, for a picture of the scene's size, what the viewer does in the background: finds
 * the headline, and fits the rows. */
bool view_setup_still(struct view_setup *setup, struct error *err);
void view_setup_close(struct view_setup *setup);

void write_identity(const struct options *options, struct buffer *out); /* as a viewer source's */

/* Whether to draw in colour, by --color and NO_COLOR. */
bool wants_colour(const struct options *options, bool is_terminal);
/* For a frame on standard output. The size is that of --size, or the terminal's, or a usual one. */
enum colour_depth frame_depth(const struct options *options);
void frame_size(const struct options *options, int *width, int *height);
#endif
