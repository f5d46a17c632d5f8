/* Pictures as SVG. Blocks and rules become rectangles, so that they join in any font. */
#ifndef LAYUP_RENDER_GRID_SVG_H
#define LAYUP_RENDER_GRID_SVG_H
#include "layup/render/grid.h"

struct scene;

/* Renders the scene as frame_render() does, on a dark ground, and saves it whole or not at all. */
bool frame_save_svg(const struct scene *scene, const char *path, struct error *err);
#endif
