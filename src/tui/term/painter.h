/* Turns pictures into few bytes for a terminal. ncurses would send both colours whenever one of
 * them changes, and colours are most of a timeline. */
#ifndef LAYUP_TUI_TERM_PAINTER_H
#define LAYUP_TUI_TERM_PAINTER_H
#include "layup/render/grid.h"

struct painter;

struct painter *painter_new(void); /* for terminfo's current terminal, which must outlive it */
void painter_free(struct painter *painter); /* accepts NULL */

/* Appends what turns the last picture into this one, and gives the count of cells that are sent.
 * The cursor is left at the top left, in the plain style, where ncurses believes it to be. */
int painter_paint(struct painter *painter, const struct grid *grid, struct buffer *out);
void painter_forget(struct painter *painter); /* the next picture starts by clearing the screen */
#endif
