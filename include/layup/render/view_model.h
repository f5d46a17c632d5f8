/* The view model: the rows, palette and theme that a scene is drawn from. It is immutable and
 * reference counted, so any thread may read, keep or release it. It holds references to its
 * document and theme. To change something, make a new model and give it to scene_set_model(). */
#ifndef LAYUP_RENDER_VIEW_MODEL_H
#define LAYUP_RENDER_VIEW_MODEL_H
#include "layup/analysis/row_order.h"
#include "layup/render/document.h"
#include "layup/render/stack_plan.h"
#include "layup/render/theme.h"

/* A band is one entry in the list that the timeline scrolls through. */
enum band_kind {
    BAND_ROW,     /* what is innermost on a row, or on a rank or thread of an opened one */
    BAND_STACK,   /* one line of a thread's call stack */
    BAND_COUNTER, /* a counter's chart */
    BAND_DEVICE,  /* how busy a device is, above its streams */
    BAND_KIND_COUNT
};

struct band {
    enum band_kind kind;
    uint32_t row;         /* of the view: the one that it shows, or lies under */
    uint32_t thread;      /* on a stack's line, or a thread of an opened rank; else NO_ID */
    uint32_t depth, line; /* in a stack; see band_holds() */
    uint32_t counter;
    const struct row *rank; /* under an opened node, on the line of one of its ranks; else NULL */
    uint32_t members;       /* where all rows are fitted, how many it stands for; else 0 */
    int levels;             /* how many lines it could fill: 1, or the depth of its call stack */
    bool is_open, is_pinned, has_more_counters;
    bool is_far; /* from the typical row; known only while all rows are fitted */
};

static inline bool band_is_chart(const struct band *band)
{
    return band->kind == BAND_COUNTER || band->kind == BAND_DEVICE;
}

/* The row that a band shows or lies under; for a band of one rank or thread, that one's own. */
const struct row *band_row(const struct trace *trace, enum view view, const struct band *band);

enum { PIN_LIMIT = 64, OPEN_LIMIT = 64 };

/* A view's bands, from top to bottom. */
struct band_list {
    struct band *bands;
    size_t count;
    size_t pinned_count; /* the first bands, which belong to pinned rows */
    uint32_t pinned_rows[PIN_LIMIT];
    size_t pinned_row_count;
    size_t row_count;   /* that pass the filter */
    bool *shown_rows;   /* as in struct selection */
    int counter_width;  /* of the longest name among the counters */
    size_t quiet_count; /* of rows that are folded away */
    bool *drawn_rows;   /* all but those; NULL if there are none */
    /* Each row's first band, or the band that it is folded into; NO_ID if it is not drawn. */
    uint32_t *band_of_row;
    bool has_open_rows, is_fitted;
    int label_width, name_width; /* of the widest */
};

enum colouring { BY_STATE, BY_CATEGORY, BY_CPU, BY_THREAD, COLOURING_COUNT };
const char *colouring_name(enum colouring colouring); /* "cpu" */
bool can_colour_by(const struct trace *trace, enum colouring colouring);

enum { TALL_BAND_LIMIT = 128 }; /* with more bands than this, each has one line */

/* How far a row's times are from those of the typical row. */
struct outlier_score {
    float distance; /* the sum of the differences, in window lengths */
    bool is_far;
    bool is_culprit; /* the top finding names its rank */
};

static inline bool outscores(struct outlier_score a, struct outlier_score b)
{
    if (a.is_culprit != b.is_culprit)
        return a.is_culprit;
    return a.is_far != b.is_far ? a.is_far : a.distance > b.distance;
}

struct row_id {
    enum view view;
    uint32_t row;
};

/* Its place in a list, or `count`. */
size_t row_id_find(const struct row_id *list, size_t count, struct row_id id);

/* In another view, a pin holds the rows of its threads. Only a thread that keeps to one cpu takes
 * a pin to or from node:cpu. This gives the row for the pin's thread at `index`, or NO_ID. */
uint32_t pin_row_in(const struct trace *trace, struct row_id pin, size_t index, enum view view);

/* The user's filter, sort order, pins and colouring. To change them, copy a model's options and
 * call view_model_with_options(), which keeps its own copy of everything that they point to. */
struct view_options {
    const struct theme *theme;
    enum colouring colouring;
    const char *row_pattern;     /* the rows to show, or NULL */
    const bool *hidden_states;   /* as in struct selection */
    const char *where;           /* the filter's condition, or NULL */
    const char *counter_pattern; /* the counters to show, also under closed rows; or NULL */
    const char *visited_counter; /* one more that closed rows show: the trace's own name, or NULL */

    struct row_order sort;
    bool shows_quiet_rows;

    struct {
        size_t lines; /* that all rows must fit in; 0 lets them scroll */
        enum view view;
        const struct outlier_score *score; /* of each row of that view, or NULL */
    } fit;

    struct row_id pins[PIN_LIMIT];
    struct row_id open_rows[OPEN_LIMIT]; /* nodes, and ranks of several threads */
    struct stack_plan *open_stacks[OPEN_LIMIT];
    size_t pin_count, open_row_count, open_stack_count;
};

struct view_model_request {
    const struct document *document;
    const struct theme *theme;
    bool has_unicode;
    const char *title;
    const char *row_pattern;     /* the rows to show, or NULL */
    const char *hide_pattern;    /* the states to hide, or NULL */
    const char *where;           /* a condition, or NULL */
    const char *counter_pattern; /* or NULL */
    unsigned jobs;               /* 0 for workers_default() */
    bool is_connected;           /* the store was read with the pieces of calls joined */
};

struct view_model {
    atomic_uint refs;
    uint64_t generation; /* unique in the process */
    uint64_t filter_key; /* a hash of the document, the filter and the hidden states */
    const struct document *document;
    struct view_options options;
    struct term_caps caps;
    const char *title;
    unsigned jobs;
    bool is_connected;
    struct palette *palette;
    const struct condition *where; /* that of the options, or NULL */
    struct band_list band_lists[VIEW_COUNT];

    /* Short forms of members of the document and the options. */
    struct store *store;
    const struct trace *trace;
    const struct stored_states *stored;
    const struct theme *theme;
    const bool *hidden_states;
};

/* The title is borrowed. O(rows + kinds + states * log states). */
const struct view_model *view_model_new(const struct view_model_request *request);
/* Another model of the same document. O(bands + kinds), unless the theme changes, which costs as
 * much as view_model_new(). */
const struct view_model *view_model_with_options(const struct view_model *model,
                                                 const struct view_options *options);
/* The same, where states look like those of the same name in a model of another document. */
const struct view_model *view_model_painted_like(const struct view_model *model,
                                                 const struct view_model *other);
const struct view_model *view_model_ref(const struct view_model *model);
void view_model_unref(const struct view_model *model); /* accepts NULL */

const struct stack_plan *view_model_open_stack(const struct view_model *model,
                                               uint32_t thread); /* or NULL */

/* Whether an interval of a stack band's thread lies on that band. True for other bands. */
bool band_holds(const struct view_model *model, const struct band *band,
                const struct interval *interval);
#endif
