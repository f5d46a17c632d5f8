/* Arranges a scene's rows as a command line asks. Any thread may call these; they may be slow. */
#ifndef LAYUP_RENDER_ARRANGEMENT_H
#define LAYUP_RENDER_ARRANGEMENT_H
#include "layup/render/scene.h"

/* Returns a reference to the scene's model with the line's filter, hidden states, sort, pins,
 * opened rows and colouring added; NULL on failure. What the trace lacks is an ERROR_USAGE, unless
 * `lacking` is given: then it is passed over, and listed there, as "pin 9, sort idle". */
const struct view_model *arrange_as_asked(const struct scene *scene,
                                          const struct shell_command *line,
                                          const atomic_bool *cancel, struct buffer *lacking,
                                          struct error *err);
void lacking_add(struct buffer *lacking, const char *option, struct text value);

/* Fits the rows if scene_wants_fit(). The scene's reference to its model passes to the new one. */
bool arrange_fit(struct scene *scene, const atomic_bool *cancel, struct error *err);
#endif
