/* The rows or the columns of a pivot table: which labels occur, their order and their text.
 *
 * While sums are gathered, labels get places in order of arrival, so memory follows the labels
 * that occur. An axis with Time Bin gives each label of its other dimension a place for every bin.
 */
#ifndef LAYUP_ANALYSIS_PIVOT_PIVOT_AXIS_H
#define LAYUP_ANALYSIS_PIVOT_PIVOT_AXIS_H
#include "pivot_spec.h"

#include "layup/trace/trace.h"

enum thread_numbering { NUMBERED_IN_RANK, NUMBERED_IN_NODE, NUMBERING_COUNT };

/* What the tables of one request share. */
struct pivot_scope {
    const struct trace *trace;
    struct range window;
    size_t bins;
    int digits;
    /* For each thread, its label's position in natural order. Made by the first axis to need it. */
    uint32_t *thread_order[NUMBERING_COUNT];
};

void pivot_scope_free(struct pivot_scope *scope);

/* What is placed on an axis: an interval, or the sums of a kind. */
struct axis_item {
    uint32_t thread, kind;
    size_t bin;
    const struct text *values; /* of the axis's two attributes, if it has any */
};

struct axis_entry {
    uint32_t order[2];     /* its position along each of the axis's dimensions; 0 for a bin; an
                              attribute's id in `values` */
    uint32_t thread, kind; /* an example; the thread is the first that has it */
};

struct axis {
    const struct pivot_scope *scope;
    struct axis_spec spec;
    enum thread_numbering numbering;
    size_t bins;            /* 1 without Time Bin */
    struct names values[2]; /* of its attributes */
    struct map entry_of_key;
    ARRAY(struct axis_entry) entries;
    uint32_t latest; /* entry, which is mostly the next one too */
};

void axis_start(struct axis *axis, struct axis_spec spec, struct pivot_scope *scope);
void axis_place(struct axis *axis, struct axis_item item, size_t *place);

/* The place of a label that is there already. Any number of threads may ask at once. */
bool axis_find(const struct axis *axis, struct axis_item item, size_t *place);

static inline size_t axis_size(const struct axis *axis)
{
    return axis->entries.count * axis->bins;
}

/* Fills axis_size() labels, in order. Returns the place of each, which the caller frees. */
size_t *axis_write_labels(const struct axis *axis, struct label *labels, struct arena *arena);

void axis_free(struct axis *axis);
#endif
