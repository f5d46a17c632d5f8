/* Lines from a moment on one band to a moment on another, in Braille dots or in ASCII. */
#ifndef LAYUP_RENDER_OVERLAYS_LINKS_H
#define LAYUP_RENDER_OVERLAYS_LINKS_H
#include "render/scene/screen.h"

struct link_end {
    int64_t time;
    size_t band; /* it may be out of sight */
};

struct link {
    struct link_end tail, head;
    int64_t weight; /* the heaviest are kept where there are too many */
};

/* Adds a link between two points, unless one of them has no band. O(log n) in node:cpu. */
typedef ARRAY(struct link) link_list;
void links_add(link_list *links, const struct scene *scene, struct arrow_point tail,
               struct arrow_point head, int64_t weight);

/* Over the bars, sparing their names, and behind charts. O(cells of the line that are on the
 * screen). */
void link_draw(const struct frame *frame, const struct link *link, bool is_highlighted);
#endif
