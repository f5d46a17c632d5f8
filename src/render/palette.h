/* The colour and letter of each state. A paint is a small index, so that time can be added up in
 * dense arrays. The largest states have one each, in order of size, which is also the order in
 * which they stack; the rest share one for each colour. */
#ifndef LAYUP_RENDER_PALETTE_H
#define LAYUP_RENDER_PALETTE_H
#include "layup/render/stage.h"

enum {
    PAINT_IDLE = 0, /* also what is hidden */
    OWN_PAINT_LIMIT = 200,
    PAINT_LIMIT = 1 + OWN_PAINT_LIMIT + 256 + 1,
};

struct paint {
    int colour, darker;
    char letter; /* a capital, or '#' once those have run out */
};

struct palette {
    struct paint paints[PAINT_LIMIT];
    size_t count;
    uint16_t mixture; /* for time whose states are too many to tell */
    struct paint series[COLOUR_LIST_LIMIT];
    uint16_t *of_state, *of_kind;
};

struct palette *palette_new(const struct trace *trace, const struct theme *theme,
                            const bool *hidden_states); /* NULL without memory */
void palette_free(struct palette *palette);             /* accepts NULL */

static inline const struct paint *paint_of_state(const struct stage *stage, uint32_t state)
{
    return &stage->palette->paints[stage->palette->of_state[state]];
}

/* Whether letters, rather than coloured blocks, must tell the states apart. */
static inline bool uses_letters(const struct stage *stage)
{
    return stage->look.depth == COLOURS_NONE || !stage->look.has_unicode;
}

/* Its state's, or else one of the theme's series. */
struct paint paint_of_column(const struct stage *stage, const struct table *table, size_t column);

/* These write a swatch or letter, and a space. */
void pen_paint(struct pen *pen, const struct stage *stage, struct paint paint);
void pen_swatch(struct pen *pen, const struct stage *stage, uint32_t state);
#endif
