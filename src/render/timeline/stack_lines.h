/* Adds up the time in each cell of the visible lines of opened stacks. */
#ifndef LAYUP_RENDER_TIMELINE_STACK_LINES_H
#define LAYUP_RENDER_TIMELINE_STACK_LINES_H
#include "layup/render/scene.h"
#include "shares.h"

/* Of the request, only `cancel`, `finish` and `context` count; its rows are the visible bands.
 * O(intervals of the opened threads in the window). */
bool stack_lines_gather(const struct scene *scene, const struct shares_request *request,
                        struct error *err);
#endif
