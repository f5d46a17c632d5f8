/* The first few intervals of a selection, in the order of one of their properties. */
#ifndef LAYUP_ANALYSIS_INSTANCES_H
#define LAYUP_ANALYSIS_INSTANCES_H
#include "layup/analysis/evidence.h"

enum { USUAL_INSTANCES = 100, INSTANCE_LIMIT = 500000 };

/* The columns of the report. */
enum instance_column {
    INSTANCE_STATE,
    INSTANCE_DURATION,
    INSTANCE_RANK,
    INSTANCE_THREAD,
    INSTANCE_BEGIN,
    INSTANCE_SELF,
    INSTANCE_BYTES,
    INSTANCE_PEER,
    INSTANCE_TAG,
    INSTANCE_NODE,
    INSTANCE_CPU,
    INSTANCE_DEPTH,
    INSTANCE_ID,
    INSTANCE_COLUMN_COUNT
};

extern const char *const instance_columns[INSTANCE_COLUMN_COUNT + 1]; /* the last is NULL */

/* Lengths and sizes come largest first, and the others smallest first. */
bool instance_column_falls(enum instance_column column);

/* A number that orders as the column does, or NO_FIGURE: the column's own, but for the state and
 * the node their place in the trace. It reads the interval's detail if need be. */
#define NO_FIGURE INT64_MIN
bool instance_figure(const struct trace *trace, struct store_reader *reader, const struct hit *hit,
                     enum instance_column column, int64_t *figure, struct error *err);

struct instance_order {
    enum instance_column column;
    bool falls;
};

typedef ARRAY(struct hit) hit_list;

/* Appends the first `limit` that overlap or begin in the window and have one of the request's
 * states, without their exclusive times. Those without a figure come last, and equals in order of
 * thread and time. Running is among them only if it is asked for by name.
 * For the longest, the store's summaries spare most of the reading; else it is O(intervals). */
bool instances_find(const struct analysis_request *request, struct instance_order order,
                    size_t limit, hit_list *hits, struct error *err);

/* The interval in a row of the report's table; not found for Running. O(log n). */
struct hit instance_in_row(struct store *store, const struct table *table, size_t row);
#endif
