/* The characters beyond ASCII that the screen is drawn with. */
#ifndef LAYUP_RENDER_GRID_GLYPHS_H
#define LAYUP_RENDER_GRID_GLYPHS_H
#include <stdint.h>

enum {
    GLYPH_DASH = 0x2013,
    GLYPH_ELLIPSIS = 0x2026,
    GLYPH_MORE_LEFT = 0x2039,
    GLYPH_MORE_RIGHT = 0x203a,
    GLYPH_UP = 0x2191,
    GLYPH_DOWN = 0x2193,
    GLYPH_RULE = 0x2500,
    GLYPH_UPRIGHT = 0x2502,
    GLYPH_HEAVY_UPRIGHT = 0x2503,
    GLYPH_FULL = 0x2588,
    GLYPH_RIGHT_HALF = 0x2590,
    GLYPH_SHADE = 0x2591,
    GLYPH_RIGHT_EIGHTH = 0x2595,
    GLYPH_SWATCH = 0x25a0,
    GLYPH_SWATCH_OFF = 0x25a1,
    GLYPH_POINTER_UP = 0x25b2,
    GLYPH_POINTER = 0x25bc,
};

/* Blocks that fill 1 to 8 eighths of a cell. */
static inline uint32_t glyph_lower(int eighths)
{
    return (uint32_t)(GLYPH_FULL - 8 + eighths);
}

static inline uint32_t glyph_left(int eighths)
{
    return (uint32_t)(GLYPH_FULL + 8 - eighths);
}
#endif
