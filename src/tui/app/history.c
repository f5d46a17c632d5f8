#include "app.h"

#include <stdio.h>

uint64_t place_row_named(struct text label)
{
    return text_hash(label, 0);
}

const char *place_label(const struct scene *scene, size_t band, struct short_text *scratch)
{
    if (band >= scene_band_list(scene)->count)
        return "";
    if (!scene_band_list(scene)->bands[band].rank)
        return scene_row(scene, band)->label;
    snprintf(scratch->text, sizeof scratch->text, "r%s", scene_row(scene, band)->label);
    return scratch->text;
}

static uint64_t row_of_band(const struct scene *scene, size_t band)
{
    struct short_text scratch;
    return place_row_named(text_of(place_label(scene, band, &scratch)));
}

static bool band_shows(const struct scene *scene, size_t band, uint64_t row)
{
    return band < scene_band_list(scene)->count && row_of_band(scene, band) == row;
}

static struct place place_of(const struct scene *scene)
{
    size_t band = scene->cursor_band;
    return (struct place){scene->window, scene->cursor_time, scene->view, row_of_band(scene, band),
                          band};
}

void place_visit(const struct place *place, struct scene *scene)
{
    scene->window = place->window;
    scene->cursor_time = place->cursor_time;
    scene->view = place->view;
    scene->chosen.is_set = scene->followed.is_set = false;

    size_t band = place->band, count = scene_band_list(scene)->count;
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

static void history_add(struct history_stack *stack, const struct place *place)
{
    if (stack->count && is_same_place(&stack->items[stack->count - 1], place))
        return;
    if (stack->count == HISTORY_LIMIT)
        memmove(stack->items, stack->items + 1, --stack->count * sizeof *stack->items);
    stack->items[stack->count++] = *place;
}

void app_remember_place(struct app *app)
{
    struct place here = place_of(&app->scene);
    history_add(&app->history.back, &here);
    app->history.forward.count = 0;
}

bool history_step(struct history *history, struct scene *scene, bool is_forward)
{
    struct history_stack *ahead = is_forward ? &history->forward : &history->back;
    struct place here = place_of(scene);
    while (ahead->count && is_same_place(&ahead->items[ahead->count - 1], &here))
        ahead->count--; /* a jump that went nowhere */
    if (ahead->count == 0)
        return false;
    history_add(is_forward ? &history->back : &history->forward, &here);
    place_visit(&ahead->items[--ahead->count], scene);
    return true;
}
