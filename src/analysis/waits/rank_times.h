/* How the ranks of a selection share each state's exclusive time. */
#ifndef LAYUP_ANALYSIS_WAITS_RANK_TIMES_H
#define LAYUP_ANALYSIS_WAITS_RANK_TIMES_H
#include "layup/analysis/selection.h"

struct state_spread {
    int64_t sum, most;    /* over the ranks */
    uint32_t most_thread; /* one with that state, of the first rank that has most */
};

/* Whether any of it is in a shown row. */
bool rank_is_shown(const struct trace *trace, const struct selection *selection, uint32_t rank);
size_t shown_rank_count(const struct trace *trace, const struct selection *selection);

/* The longest life within the window among a rank's threads; and its sum over the shown ranks. */
int64_t rank_life(const struct trace *trace, struct range window, uint32_t rank);
double shown_rank_time(const struct trace *trace, const struct selection *selection);

/* One for each state, over the ranks from `first` to before `end`. `threads` says which count, or
 * is NULL for all. The caller frees it. O(states + threads * log n). */
struct state_spread *spread_of_states(const struct analysis_request *request, uint32_t first,
                                      uint32_t end, const bool *threads, struct error *err);
#endif
