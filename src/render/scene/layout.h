/* Divides the screen. As it shrinks, the least needed lines go first. */
#ifndef LAYUP_RENDER_SCENE_LAYOUT_H
#define LAYUP_RENDER_SCENE_LAYOUT_H
#include "layup/render/visible_bands.h"

struct layout layout_of(const struct scene *scene);

/* Shares the lines of the bars among the bands, if all of them fit. O(bands). */
void band_places_choose(const struct scene *scene, struct layout *layout);
#endif
