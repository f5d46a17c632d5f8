/* Adds up, for each cell of some rows, the time of each paint. One walk of each thread, in
 * parallel; the cost follows threads * cells, whatever the number of intervals. */
#ifndef LAYUP_RENDER_TIMELINE_SHARES_H
#define LAYUP_RENDER_TIMELINE_SHARES_H
#include "render/model/palette.h"

enum { CELL_SLICE_LIMIT = 4, CELL_CROWDED = CELL_SLICE_LIMIT + 1 };

/* The part of a piece that lies in one cell, which runs from 0 to 1. */
struct slice {
    float from, to;
    uint16_t paint;
    bool is_long;  /* the piece is wide enough to be seen as a bar */
    bool is_start; /* it begins here */
};

struct slices {
    unsigned count; /* CELL_CROWDED or more where only the shares are known */
    struct slice items[CELL_SLICE_LIMIT];
};

/* Cells that one piece covers, enough of them for a name. */
struct bar {
    int from, to;
    uint32_t key; /* what it is named after; see colour_key() */
    uint16_t paint;
};

struct canvas {
    int width;
    size_t entry_count;
    float *shares; /* cell by cell, each paint's time in cell lengths; above 0 if it is there */
    struct slices *slices;
    ARRAY(struct bar) bars;
};

void canvas_make(struct canvas *canvas, int width, size_t entry_count);
void canvas_free(struct canvas *canvas);

/* Adds a stretch, measured in cells, that lies within the canvas. */
void canvas_add(struct canvas *canvas, double from, double to, uint16_t paint, uint32_t key);

/* Adds a stretch in which the paint has only a share of the time. */
void canvas_add_share(struct canvas *canvas, double from, double to, uint16_t paint, float share);

struct shares_request {
    const struct view_model *model;
    const uint16_t *paint_of_kind;
    bool is_by_thread; /* each kind that has a paint takes its thread's instead */
    struct range window;
    int width;
    const struct row *const *rows; /* all with a cpu, or all without; NULL ones are skipped */
    size_t row_count;
    const atomic_bool *cancel;

    /* Called once for each row that holds anything, on any thread. It may change the canvas. */
    void (*finish)(void *context, size_t row, struct canvas *canvas);
    void *context;
};

bool shares_gather(const struct shares_request *request, struct error *err);
#endif
