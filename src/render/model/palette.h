/* The colour and letter of each state. A paint is a small index, so that time can be added up in
 * dense arrays. The largest states have one each, in order of size, which is also the order in
 * which they stack; the rest share one for each colour. */
#ifndef LAYUP_RENDER_MODEL_PALETTE_H
#define LAYUP_RENDER_MODEL_PALETTE_H
#include "layup/render/view_model.h"

enum {
    PAINT_IDLE = 0, /* also what is hidden */
    OWN_PAINT_LIMIT = 200,
    KEY_PAINT_LIMIT = 26, /* for categories, cpus or threads, which take them in turn */
    PAINT_LIMIT = 1 + OWN_PAINT_LIMIT + 256 + 1 + KEY_PAINT_LIMIT,
};

struct palette_entry {
    int colour;
    char letter; /* a capital, or '#' once those have run out */
};

struct palette {
    struct palette_entry entries[PAINT_LIMIT];
    size_t count;
    uint16_t mixture; /* for time whose states are too many to tell */
    struct palette_entry series[COLOUR_LIST_LIMIT];
    uint16_t *of_state, *of_kind;
    uint16_t *on_bars; /* each kind's, by the model's colouring; by thread, see paint_of_key() */
};

/* Unless `like` is NULL, states have the paints of those of the same name in it. */
struct palette *palette_new(const struct view_model *model, const struct view_model *like);
void palette_free(struct palette *palette);

static inline const struct palette_entry *paint_of_state(const struct view_model *model,
                                                         uint32_t state)
{
    return &model->palette->entries[model->palette->of_state[state]];
}

/* For a category, cpu or thread, where the bars are coloured by those. */
static inline uint16_t paint_of_key(const struct palette *palette, uint32_t key)
{
    uint32_t first = palette->mixture + 1U;
    return (uint16_t)(key == NO_ID ? palette->mixture : first + key % (palette->count - first));
}

/* The state, category, cpu or thread that decides an interval's colour. NO_ID if it has none. */
uint32_t colour_key(const struct view_model *model, uint32_t thread, uint32_t kind);

/* "cpu 3". It is in `space` or in the trace. */
const char *colour_key_name(const struct view_model *model, uint32_t key, struct short_text *space);

/* Whether letters, rather than coloured blocks, must tell the states apart. */
static inline bool uses_letters(const struct view_model *model)
{
    return model->caps.depth == COLOURS_NONE || !model->caps.has_unicode;
}

/* Its state's, or else one of the theme's series. */
struct palette_entry paint_of_column(const struct view_model *model, const struct table *table,
                                     size_t column);

/* These write a swatch or letter, and a space. */
void pen_paint(struct pen *pen, const struct view_model *model, struct palette_entry paint);
void pen_swatch(struct pen *pen, const struct view_model *model, uint32_t state);
#endif
