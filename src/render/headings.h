/* The lines of text above and below the timeline. */
#ifndef LAYUP_RENDER_HEADINGS_H
#define LAYUP_RENDER_HEADINGS_H
#include "render/scene/screen.h"

extern const struct screen_element title_element, headline_element, cursor_line_element;
#endif
