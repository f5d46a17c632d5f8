/* The part of a trace that a table, a report or a picture is about. */
#ifndef LAYUP_ANALYSIS_SELECTION_H
#define LAYUP_ANALYSIS_SELECTION_H
#include "layup/base/buffer.h"
#include "layup/store/store.h"

struct condition;

/* All is borrowed. */
struct selection {
    struct range window;
    enum view view;
    const bool *rows;          /* for each row of the view, whether it is shown; NULL for all */
    const bool *hidden_states; /* for each state; NULL for none */
    /* Only intervals that meet it count; NULL for all. selection_includes() does not know of it:
     * an analysis uses the queries of condition.h, or refuses. */
    const struct condition *where;
};

/* All that an analysis needs. */
struct analysis_request {
    struct store *store;
    struct selection selection;
    unsigned jobs;             /* threads that it may use; at least 1 */
    const atomic_bool *cancel; /* may be NULL */
    size_t bins;               /* of Time Bin; 0 for the default */
    int digits;                /* negative for the default */
    const char *state;         /* a pattern for the states that a report is about, or NULL */
    const char *step;          /* a pattern for the state that is one iteration, or NULL */
    const char *counter;       /* a pattern for the counters that it is about, or NULL */
    const char *what_if;       /* changes for that report, a line each; NULL for its own choice */
    struct analysis_context *context; /* of the store; reports and findings need it */

    /* For a list of instances. */
    size_t limit;     /* 0 for the default */
    const char *sort; /* a column, or NULL for the default */
    bool is_reversed;
};

/* Whether a thread's intervals of a kind are in a shown row and not hidden. O(1), but
 * O(log rows) with a filter on node:cpu. */
bool selection_includes(const struct trace *trace, const struct selection *selection,
                        uint32_t thread, uint32_t kind);

/* A pattern is a list, split by commas, of labels or names with `*` and `?`, and of number ranges:
 * "0:*", "3-7", "MPI_*,idle". A backslash makes the next character plain. A row also matches by its
 * part before the colon, so "3-7" gives those ranks or nodes; where nodes have names, it gives
 * ranks. Each function gives a new array for `struct selection`, which the caller frees. */
bool *rows_matching(const struct trace *trace, enum view view, const char *pattern,
                    size_t *match_count);
bool *states_matching(const struct trace *trace, const char *pattern, size_t *match_count);

bool list_matches(const char *pattern, const char *name);

/* Appends "; did you mean 'A' or 'B'?" with the states nearest to a mistyped name, or nothing. */
void suggest_states(const struct trace *trace, struct text pattern, struct buffer *out);

struct text pattern_next_item(struct text *rest); /* takes it off the list */
/* Appends an item that matches just this name. */
void pattern_add_name(struct buffer *pattern, const char *name);
#endif
