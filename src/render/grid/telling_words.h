/* Shortens one of many names that are much alike, as those of counters are. */
#ifndef LAYUP_RENDER_GRID_TELLING_WORDS_H
#define LAYUP_RENDER_GRID_TELLING_WORDS_H
#include "layup/render/grid.h"

enum { RIVALS_EACH_SIDE = 48 };

/* Writes the name at `place` in a list. If it must be cut, it keeps the words that tell it from its
 * nearest neighbours there, and then those around them: "hwmon2…power1". Each item of the list is
 * `stride` bytes, and begins with a pointer to its name. */
void pen_telling_words(struct pen *pen, const void *list, size_t stride, size_t count,
                       size_t place);
#endif
