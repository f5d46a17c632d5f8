/* Sorts a batch as `enum stream` asks. About 10 ns an event where each track's come nearly in
 * order, and O(n log n) at worst. */
#ifndef LAYUP_STORE_BATCH_SORT_H
#define LAYUP_STORE_BATCH_SORT_H
#include "layup/trace/events.h"

/* Within one track. */
static inline bool event_precedes(const struct event *a, const struct event *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    return a->length != b->length ? a->length > b->length : a->order < b->order;
}

/* Working memory, for one thread. Zeroed, it is empty. */
struct sort_space {
    ARRAY(struct event) spare;
    ARRAY(uint32_t) track_ends;
};

void batch_sort(struct batch *batch, struct sort_space *space);
void sort_space_free(struct sort_space *space);
#endif
