/* Which bands are on the screen. Pinned ones hold the first places, up to half of them, and the
 * rest scroll beneath. */
#ifndef LAYUP_RENDER_VISIBLE_BANDS_H
#define LAYUP_RENDER_VISIBLE_BANDS_H
#include "layup/render/scene.h"

struct visible_bands {
    size_t held, scrolled, count;
};

static inline size_t held_bands(const struct scene *scene)
{
    return MIN(scene_band_list(scene)->pinned_count, scene->layout.page / 2);
}

static inline struct visible_bands scene_bands_in_view(const struct scene *scene)
{
    return (struct visible_bands){held_bands(scene), scene->first_band, scene_visible_bands(scene)};
}

/* Places count from the top. */
static inline size_t visible_band(struct visible_bands visible, size_t place)
{
    return place < visible.held ? place : visible.scrolled + place;
}

/* NO_BAND if it is out of sight. */
static inline size_t visible_place(struct visible_bands visible, size_t band)
{
    size_t place = band < visible.held ? band : band - visible.scrolled;
    return place < visible.count && visible_band(visible, place) == band ? place : NO_BAND;
}

static inline size_t band_in_sight(const struct scene *scene, size_t place)
{
    return visible_band(scene_bands_in_view(scene), place);
}
#endif
