/* The line that says which category, cpu or thread each colour stands for. */
#include "layup/render/visible_bands.h"
#include "render/model/palette.h"
#include "timeline.h"

enum { KEY_LIMIT = 64, THREADS_PER_ROW = 256, LONGEST_NAME = 20 };

struct key_list {
    const struct view_model *model;
    uint32_t keys[KEY_LIMIT];
    size_t count;
    int space_left;
    bool is_full;
};

static int name_width(const char *name)
{
    int width = text_columns(text_of(name));
    return MIN(width, LONGEST_NAME);
}

/* Keeps the keys in order. */
static void offer(struct key_list *list, uint32_t key)
{
    size_t at = 0;
    while (at < list->count && list->keys[at] < key)
        at++;
    if (at < list->count && list->keys[at] == key)
        return;
    struct short_text space;
    list->space_left -= 4 + name_width(colour_key_name(list->model, key, &space));
    list->is_full |= list->space_left < 0 || list->count == KEY_LIMIT;
    if (list->is_full)
        return;
    memmove(&list->keys[at + 1], &list->keys[at], (list->count++ - at) * sizeof key);
    list->keys[at] = key;
}

static void offer_row(struct key_list *list, const struct row *row)
{
    for (size_t i = 0; i < MIN(row->thread_count, THREADS_PER_ROW) && !list->is_full; i++) {
        const struct thread *thread = &list->model->trace->threads[row->threads[i]];
        if (list->model->options.colouring == BY_THREAD)
            offer(list, row->threads[i]);
        else if (row->cpu != NO_CPU || thread->cpu_count == 0)
            offer(list, (uint32_t)row->cpu);
        else
            for (size_t k = 0; k < thread->cpu_count && !list->is_full; k++)
                offer(list, (uint32_t)thread->cpus[k]);
    }
}

/* Where not all fit, those of the cursor's row do. */
static void list_keys(struct key_list *list, const struct scene *scene)
{
    if (scene->model->options.colouring == BY_CATEGORY) {
        for (uint32_t i = 1; i < scene->model->trace->category_count && !list->is_full; i++)
            offer(list, i - 1);
        return;
    }
    offer_row(list, scene_row(scene, scene->cursor_band));
    for (size_t i = 0; i < scene_visible_bands(scene); i++)
        offer_row(list, scene_row(scene, band_in_sight(scene, i)));
}

void draw_colour_key(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct view_model *model = scene->model;
    if (scene->layout.colour_key.height == 0 || scene_band_list(scene)->count == 0)
        return;
    struct pen pen =
        pen_in(frame->grid, scene->layout.colour_key, 0, role_style(scene, ROLE_FAINT));
    pen_printf(&pen, " by %s", colouring_name(model->options.colouring));
    struct key_list list = {model, .space_left = pen_space_left(&pen) - 2};
    list_keys(&list, scene);

    pen.style = role_style(scene, ROLE_TEXT);
    for (size_t i = 0; i < list.count; i++) {
        struct short_text space;
        const char *name = colour_key_name(model, list.keys[i], &space);
        pen_text(&pen, "  ");
        pen_paint(&pen, model, model->palette->entries[paint_of_key(model->palette, list.keys[i])]);
        pen_name_field(&pen, name, name_width(name), TO_LEFT);
    }
    if (list.is_full)
        pen_text(&pen, " …");
}
