/* What is drawn over the bars. The table in frame.c has the order. */
#ifndef LAYUP_RENDER_OVERLAYS_OVERLAYS_H
#define LAYUP_RENDER_OVERLAYS_OVERLAYS_H
#include "render/timeline/timeline.h"

extern const struct screen_element matches_element, instants_element, messages_element,
    cursor_messages_element, path_element, cpu_waits_element;
/* Jobs that draw nothing of their own. */
extern const struct screen_element attribute_matches_element, name_count_element,
    full_count_element;

struct short_text message_count(const struct frame *frame); /* "17 messages", or "" */
bool scene_shows_cpu_waits(const struct scene *scene);      /* in most of its rows */
struct style cpu_wait_style(const struct scene *scene);     /* for GLYPH_SHADE */
uint32_t instant_glyph(const struct scene *scene);
void draw_axis_instants(const struct frame *frame);
/* Takes space from the pen's right end, while there is a search. */
void draw_match_count(const struct frame *frame, struct pen *pen);
#endif
