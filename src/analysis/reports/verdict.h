/* The sentence that says what changed between two runs, and why. */
#ifndef LAYUP_ANALYSIS_REPORTS_VERDICT_H
#define LAYUP_ANALYSIS_REPORTS_VERDICT_H
#include "analysis/profile/step_list.h"
#include "layup/analysis/diff.h"

/* One side, by its median run. Times are nanoseconds. */
struct side_facts {
    const struct step_list *list; /* with the run's request */
    int64_t length, rank_count;
    size_t run_count;
    int64_t shortest, longest; /* of all its runs */
    int64_t state_time;        /* in the state that is passed with these, over all threads */
};

/* In number. Inference may find a step more or less, so inferred ones may differ by one in `parts`.
 */
bool steps_differ(const struct step_list *before, const struct step_list *after, size_t parts);

/* `state` is the work, as against waiting, that changed most in the same direction as the length;
 * or NULL. O(MPI calls + steps * log steps). */
bool verdict_compute(const struct side_facts sides[SIDE_COUNT], const char *state,
                     struct verdict *verdict, struct error *err);
#endif
