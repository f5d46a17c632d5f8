/* What the viewer needs to know of the top line. */
#ifndef LAYUP_RENDER_TITLE_H
#define LAYUP_RENDER_TITLE_H
#include "layup/render/scene.h"

struct rect title_warnings_area(const struct scene *scene); /* without width if there are none */
#endif
