/* What the user lays over the timeline: the range, and marks. */
#ifndef LAYUP_RENDER_ANNOTATIONS_H
#define LAYUP_RENDER_ANNOTATIONS_H
#include "layup/render/frame.h"

struct flag {
    int64_t time;
    const char *name;
    enum view view;
    const char *row, *note; /* a label, and the user's words; either may be "" */
};

struct flags {
    const struct flag *items;
    size_t count;
};

/* Over a frame that was drawn from the same scene and results. O(cells + flags). */
void annotations_draw(const struct scene *scene, const struct results *results,
                      const struct flag *flags, size_t count, struct grid *grid);
#endif
