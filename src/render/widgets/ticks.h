/* Times as text, and round times along a line. */
#ifndef LAYUP_RENDER_WIDGETS_TICKS_H
#define LAYUP_RENDER_WIDGETS_TICKS_H
#include "render/scene/screen.h"

/* A moment, in the unit that suits `scale`, with as many decimals as `resolution` needs. */
struct short_text format_moment(int64_t ns, int64_t scale, int64_t resolution);

void draw_ticks(const struct scene *scene, struct grid *grid, struct rect area,
                struct range window);
/* Marks among the ticks. Where a time is written, that place is shown in reverse instead. */
void draw_on_axis(struct grid *grid, int x, int y, uint32_t glyph, struct style style);
void draw_pointer(const struct scene *scene, struct grid *grid, int x, int y, uint32_t glyph);
#endif
