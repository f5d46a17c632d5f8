/* A .stats file names its states only in its tables' labels. This gives them ids and times, so that
 * they have colours as in a timeline. The result is immutable, and belongs to the document. */
#ifndef LAYUP_RENDER_MODEL_STORED_STATES_H
#define LAYUP_RENDER_MODEL_STORED_STATES_H
#include "layup/trace/trace.h"

struct stored_states {
    struct trace trace; /* the given one, with these states in order of arrival, and no kinds */
    struct names names;
    ARRAY(struct state) list;
};

struct stored_states *stored_states_new(const struct trace *trace); /* O(cells) */
void stored_states_free(struct stored_states *states);              /* accepts NULL */

/* Sets the state of each label in a copy of a stored table. */
void stored_states_mark(const struct stored_states *states, struct table *table);
#endif
