/* A thread as a flame chart. Each line but the last has the calls of one depth that are wide enough
 * to see. Whatever is narrower or deeper goes on the next free line, as the time of the innermost
 * calls. The cost follows the cells, whatever the number of intervals. */
#ifndef LAYUP_RENDER_TIMELINE_FLAME_H
#define LAYUP_RENDER_TIMELINE_FLAME_H
#include "shares.h"

/* Adds to `levels` canvases of the request's width. Its rows and `finish` do not count. */
bool flame_gather(const struct shares_request *request, struct store_reader *reader,
                  uint32_t thread, struct canvas *canvases, int levels, struct error *err);
#endif
