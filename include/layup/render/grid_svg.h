/* Pictures as SVG. Blocks and rules become rectangles, so that they join in any font. */
#ifndef LAYUP_RENDER_GRID_SVG_H
#define LAYUP_RENDER_GRID_SVG_H
#include "layup/render/grid.h"

struct scene;

/* Appends one whole document, on a dark ground. Check `out->failed`. */
void grid_write_svg(const struct grid *grid, struct buffer *out);

/* Renders the scene as frame_render() does, and saves it whole or not at all. */
bool frame_save_svg(const struct scene *scene, const char *path, struct error *err);
#endif
