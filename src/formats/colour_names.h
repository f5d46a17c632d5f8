/* The colour names of X11, which the Jumpshot family of formats uses. */
#ifndef LAYUP_FORMATS_COLOUR_NAMES_H
#define LAYUP_FORMATS_COLOUR_NAMES_H
#include "layup/trace/model.h"

/* 0xRRGGBB, or NO_COLOUR. Letter case, blanks, underscores and a fill pattern after a colon are
 * ignored: "PaleTurquoise3", "gray90", "light blue:dimple3". A linear search. */
uint32_t colour_named(struct text name);
#endif
