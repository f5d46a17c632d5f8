/* Which bands are on the screen. Pinned ones hold the first places, up to half of them, and the
 * rest scroll beneath. */
#ifndef LAYUP_RENDER_SIGHT_H
#define LAYUP_RENDER_SIGHT_H
#include "layup/render/scene.h"

struct sight {
    size_t held, scrolled, count;
};

static inline size_t held_bands(const struct scene *scene)
{
    return MIN(scene_lineup(scene)->pinned_count, scene->layout.page / 2);
}

static inline struct sight scene_sight(const struct scene *scene)
{
    return (struct sight){held_bands(scene), scene->first_band, scene_visible_bands(scene)};
}

/* Places count from the top. */
static inline size_t sight_band(struct sight sight, size_t place)
{
    return place < sight.held ? place : sight.scrolled + place;
}

/* NO_BAND if it is out of sight. */
static inline size_t sight_place(struct sight sight, size_t band)
{
    size_t place = band < sight.held ? band : band - sight.scrolled;
    return place < sight.count && sight_band(sight, place) == band ? place : NO_BAND;
}

static inline size_t band_in_sight(const struct scene *scene, size_t place)
{
    return sight_band(scene_sight(scene), place);
}
#endif
