/* What changed between two runs. States are matched by name. */
#ifndef LAYUP_ANALYSIS_DIFF_H
#define LAYUP_ANALYSIS_DIFF_H
#include "layup/analysis/report.h"

enum diff_side { BEFORE, AFTER, SIDE_COUNT };

/* The runs of one side: at least one. The one of median length stands for them. */
struct diff_runs {
    const struct analysis_request *items;
    size_t count;
};

struct verdict {
    /* Of the run's length within its window: 0.05 for 5% longer, negative for shorter, and infinite
     * where it had no length before. */
    double growth;
    bool is_within_runs; /* a side has several runs, and the sides' ranges of length overlap */
    size_t median[SIDE_COUNT]; /* which run stands for each side */
    char sentence[600];        /* "23% faster: load balance rose from 43% to 96%." */
};

/* Appends "diff", with the sentence as a note, "diff/states" and, where both runs have steps or
 * operators, "diff/per-step" and "diff/ops". Labels lead to no evidence. Fails for a file that
 * holds only tables. O(threads * log n + states + steps + MPI calls). */
bool diff_compute(struct diff_runs before, struct diff_runs after, table_list *tables,
                  struct verdict *verdict, struct error *err);

enum { DIFF_CHANGE, DIFF_GROWTH, DIFF_TIMES }; /* its first columns; the times are by side */

/* Only "diff/states", with each step a state of its own. O(threads * log n + states). */
struct table *diff_states(const struct analysis_request *before,
                          const struct analysis_request *after, struct error *err);
#endif
