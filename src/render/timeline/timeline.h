/* The bands, and the lines above and below them. A new kind of band is a file, and a line in the
 * table in bands.c. */
#ifndef LAYUP_RENDER_TIMELINE_TIMELINE_H
#define LAYUP_RENDER_TIMELINE_TIMELINE_H
#include "render/scene/screen.h"

extern const struct screen_element strip_element, axis_element, bands_element, busy_element;

struct band_painter {
    struct job job; /* computes all the visible bands of this kind */
    void (*draw_label)(const struct scene *scene, size_t band, struct pen *pen);
    /* `value` is the job's, and may be for an earlier scene. */
    void (*draw)(const struct frame *frame, const void *value, size_t band, struct rect area);
};

/* A hash of the window and of where the bands are; 0 if none of this kind is visible. */
uint64_t painter_key(const struct scene *scene, enum band_kind kind);
void draw_row_label(const struct scene *scene, size_t band, struct pen *pen);
void draw_colour_key(const struct frame *frame);

extern const struct band_painter row_painter, stack_painter, counter_painter, device_painter;
extern const struct band_painter *const band_painters[BAND_KIND_COUNT];

/* The window of the bars on the screen, which lags the scene's while new ones are computed. */
struct range rows_shown_window(const struct frame *frame);
#endif
