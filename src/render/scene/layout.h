/* Divides the screen. As it shrinks, the least needed lines go first. */
#ifndef LAYUP_RENDER_SCENE_LAYOUT_H
#define LAYUP_RENDER_SCENE_LAYOUT_H
#include "layup/render/visible_bands.h"

struct layout layout_of(const struct scene *scene);
#endif
