/* Turns a cell's time into what a character can show: two paints, divided at an eighth. */
#ifndef LAYUP_RENDER_TIMELINE_CELL_FILLS_H
#define LAYUP_RENDER_TIMELINE_CELL_FILLS_H
#include "shares.h"

enum fill_shape {
    FILL_SOLID, /* all `first` */
    FILL_STACK, /* `first` below `second`: shares of the cell's time */
    FILL_EDGE,  /* `first` to the left of `second`: one ends and the other begins */
    FILL_SEAM,  /* all `first`, but one interval ends and the next begins */
};

/* Zeroed, it is idle. */
struct cell_fill {
    uint16_t first, second;
    uint16_t main;   /* the one to show where only one can be */
    uint8_t eighths; /* of `first` */
    uint8_t shape;
};

enum { TALLEST_BAR = 4 }; /* lines */

/* Fills `height` lines of the canvas's width, the top one first. */
void cell_fills_from_canvas(struct canvas *canvas, int height, struct cell_fill *fills);
#endif
