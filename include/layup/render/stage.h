/* What stays the same while a trace is looked at. It never changes, so any thread may read it; to
 * change something, make a new one and give it to scene_set_stage(). */
#ifndef LAYUP_RENDER_STAGE_H
#define LAYUP_RENDER_STAGE_H
#include "layup/analysis/selection.h"
#include "layup/render/theme.h"

/* A band is one entry in the list that the timeline scrolls through. */
enum band_kind { BAND_ROW, BAND_KIND_COUNT };

struct band {
    enum band_kind kind;
    uint32_t row; /* of the view */
};

/* A view's bands, from top to bottom. */
struct lineup {
    struct band *bands;
    size_t count;
    bool *shown_rows;            /* as in struct selection */
    int label_width, name_width; /* of the widest */
};

struct stage_request {
    struct store *store;
    const struct theme *theme;
    bool has_unicode;
    const char *title;
    const char *row_pattern;  /* the rows to show, or NULL */
    const char *hide_pattern; /* the states to hide, or NULL */
    unsigned jobs;            /* 0 for workers_default() */
    bool is_connected;        /* the store was read with the pieces of calls joined */
};

struct stage {
    uint64_t generation; /* no two stages have the same */
    struct store *store;
    const struct trace *trace;
    const struct theme *theme;
    struct look look;
    const char *title;
    unsigned jobs;
    bool *hidden_states; /* as in struct selection */
    bool is_connected, has_pieces;
    struct stored_states *stored; /* only for a file of tables, which has no timeline */
    struct palette *palette;
    struct lineup lineups[VIEW_COUNT];
};

/* The store, theme and title are borrowed. O(rows + kinds + states * log states). */
struct stage *stage_new(const struct stage_request *request, struct error *err);
void stage_free(struct stage *stage); /* accepts NULL */
#endif
