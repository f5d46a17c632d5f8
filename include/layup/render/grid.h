/* A picture made of character cells, and a pen to write on it. Drawing is clipped, so any place
 * and size is safe, and no control character ever gets into a cell. */
#ifndef LAYUP_RENDER_GRID_H
#define LAYUP_RENDER_GRID_H
#include "layup/base/buffer.h"
#include "layup/base/short_name.h"

enum colour_depth { COLOURS_NONE, COLOURS_8, COLOURS_256 };

/* What the terminal can show. */
struct term_caps {
    enum colour_depth depth;
    bool has_unicode;
};

/* Sets LC_CTYPE, on which the width of text depends, and tells whether it is UTF-8. Call it before
 * starting threads. */
bool term_caps_set_locale(void);
bool term_caps_forbid_colour(void); /* by NO_COLOR */

enum { DEFAULT_COLOUR = -1 }; /* the terminal's own; the others are xterm's 0 to 255 */
enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_REVERSE = 4, STYLE_UNDERLINE = 8 };

struct style {
    int foreground, background;
    unsigned flags;
};
#define PLAIN_STYLE ((struct style){DEFAULT_COLOUR, DEFAULT_COLOUR, 0})

static inline bool style_equal(struct style a, struct style b)
{
    return a.foreground == b.foreground && a.background == b.background && a.flags == b.flags;
}

uint32_t colour_rgb(int colour); /* 0xRRGGBB */

struct cell {
    uint32_t character; /* 0 in the second half of a wide one */
    struct style style;
};

struct rect {
    int x, y, width, height;
};

struct grid {
    int width, height;
    bool has_unicode; /* without it, characters become their nearest in ASCII */
    struct cell *cells;
    struct short_names names; /* that were drawn since the last reset */
};

enum { GRID_SIDE_LIMIT = 4000 };

/* Makes a zeroed or used grid blank, at this size. */
void grid_reset(struct grid *grid, int width, int height, bool has_unicode);
void grid_free(struct grid *grid);

static inline const struct cell *grid_at(const struct grid *grid, int x, int y)
{
    return &grid->cells[y * grid->width + x];
}

/* These take characters that are one cell wide. */
void grid_put(struct grid *grid, int x, int y, uint32_t character, struct style style);
void grid_fill(struct grid *grid, struct rect area, uint32_t character, struct style style);

/* Appends a line of text for each line of cells, with ANSI escapes unless it is to be plain. */
void grid_write(const struct grid *grid, bool is_plain, struct buffer *out);

/* Appends an SVG document. Blocks and rules become rectangles, so that they join in any font. */
void grid_write_svg(const struct grid *grid, struct buffer *out);

/* Writes along a line, up to but not into column `end`. Text that is cut ends in an ellipsis. */
struct pen {
    struct grid *grid;
    int x, y, end;
    struct style style;
};

/* At the start of a line of the area. Outside the area, the pen has no room. */
struct pen pen_in(struct grid *grid, struct rect area, int line, struct style style);
void pen_text(struct pen *pen, const char *text);
void pen_printf(struct pen *pen, const char *format, ...) PRINTF_LIKE(2, 3);
void pen_glyph(struct pen *pen, uint32_t character, struct style style);
bool pen_if_fits(struct pen *pen, int gap, const char *text); /* all of it, or nothing */

enum side { TO_LEFT, TO_RIGHT };
void pen_field(struct pen *pen, const char *text, int width, enum side side); /* padded or cut */

/* These shorten a name so that it differs from every other name on the grid. */
void pen_name(struct pen *pen, const char *name); /* in the room that is left */
void pen_name_field(struct pen *pen, const char *name, int width, enum side side);

/* How many lines draw_paragraph() takes. */
int paragraph_height(const char *text, int width);

/* Wraps text at spaces, from a line of the area on. Gives the line after it. */
int draw_paragraph(struct grid *grid, struct rect area, int line, const char *text,
                   struct style style);

static inline int pen_space_left(const struct pen *pen)
{
    return pen->end - pen->x;
}
#endif
