/* Arithmetic on xterm's 256 colours. */
#ifndef LAYUP_RENDER_GRID_COLOUR_H
#define LAYUP_RENDER_GRID_COLOUR_H
#include "layup/render/grid.h"

/* Never one of the first 16, which every terminal defines differently. */
int colour_nearest(uint32_t rgb);
/* Likewise, but moved far enough from black and white to be seen on either. */
int colour_nearest_visible(uint32_t rgb);
int colour_basic(int colour); /* the one of the 8 with the same hue, and never black */
int colour_at_depth(int colour, enum colour_depth depth);
int colour_shade(int colour, int strength); /* a muted one of its hue, of strength 1 or 2 */
int colour_distance(int a, int b);          /* as the eye judges it: 0 to about 760 */

/* Legible text on this background. */
struct style style_on(int background, enum colour_depth depth);
#endif
