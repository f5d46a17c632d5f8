#include "app.h"

uint64_t place_row_named(struct text label)
{
    return text_hash(label, 0);
}

static bool band_shows(const struct scene *scene, size_t band, uint64_t row)
{
    return band < scene_lineup(scene)->count &&
           place_row_named(text_of(scene_row(scene, band)->label)) == row;
}

static struct place place_of(const struct scene *scene)
{
    size_t band = scene->cursor_band;
    const char *label = scene_lineup(scene)->count ? scene_row(scene, band)->label : "";
    return (struct place){scene->window, scene->cursor_time, scene->view,
                          place_row_named(text_of(label)), band};
}

void place_visit(const struct place *place, struct scene *scene)
{
    scene->window = place->window;
    scene->cursor_time = place->cursor_time;
    scene->view = place->view;
    scene->chosen.is_set = scene->followed.is_set = false;

    size_t band = place->band, count = scene_lineup(scene)->count;
    if (!band_shows(scene, band, place->row))
        for (band = 0; band < count && !band_shows(scene, band, place->row);)
            band++;
    if (band < count)
        scene->cursor_band = band;
    scene_settle(scene);
}

static bool is_same_place(const struct place *a, const struct place *b)
{
    return a->window.from == b->window.from && a->window.to == b->window.to &&
           a->cursor_time == b->cursor_time && a->view == b->view && a->row == b->row;
}

static void trail_add(struct trail *trail, const struct place *place)
{
    if (trail->count && is_same_place(&trail->items[trail->count - 1], place))
        return;
    if (trail->count == TRAIL_LIMIT)
        memmove(trail->items, trail->items + 1, --trail->count * sizeof *trail->items);
    trail->items[trail->count++] = *place;
}

void app_remember_place(struct app *app)
{
    struct place here = place_of(&app->scene);
    trail_add(&app->places.back, &here);
    app->places.forward.count = 0;
}

bool places_step(struct places *places, struct scene *scene, bool is_forward)
{
    struct trail *ahead = is_forward ? &places->forward : &places->back;
    struct place here = place_of(scene);
    while (ahead->count && is_same_place(&ahead->items[ahead->count - 1], &here))
        ahead->count--; /* a jump that went nowhere */
    if (ahead->count == 0)
        return false;
    trail_add(is_forward ? &places->back : &places->forward, &here);
    place_visit(&ahead->items[--ahead->count], scene);
    return true;
}
