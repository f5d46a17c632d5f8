/* Conditions on intervals, as in "MPI_Wait dur>10ms tag=3": the language of the search, the filter
 * and --where. docs/conditions.md defines it. */
#ifndef LAYUP_ANALYSIS_CONDITION_H
#define LAYUP_ANALYSIS_CONDITION_H
#include "layup/analysis/selection.h"

/* Text that some state's name has is sought only in names, but a search for nothing else also
 * looks in the attributes. */
enum condition_use { CONDITION_SELECTS, CONDITION_SEARCHES };

/* Made for one trace, immutable and reference counted. The members say what can match, so that
 * most of a trace need not be read. */
struct condition {
    const char *text;
    const char *fault; /* what is wrong with the text, or NULL; with a fault nothing matches */
    size_t fault_at;   /* in bytes */

    bool *threads;                        /* for all threads, whether it may hold there */
    bool *kinds;                          /* likewise for each kind */
    bool *sure_kinds;                     /* those for which it always holds, on such threads */
    bool is_by_kind;                      /* the two are the same */
    int64_t shortest;                     /* no shorter interval matches */
    bool needs_exclusive, needs_interval; /* it asks for self; for what an instant lacks */
    bool has_comparison;
    bool is_one_equation; /* it is just ATTRIBUTE=NUMBER, which could be the start of a text too */
    bool names_state;     /* it picks states by their names */
};

/* Never fails: see `fault`. An empty text matches everything. O(threads + states + kinds). */
const struct condition *condition_new(const struct trace *trace, const char *text,
                                      enum condition_use use);
const struct condition *condition_ref(const struct condition *condition); /* accepts NULL */
void condition_unref(const struct condition *condition);                  /* accepts NULL */

/* Stands between two conditions that must both hold. */
#define CONDITION_AND " && "

/* For when nothing matched: appends what may have been meant, as "; did you mean 'dur'?", or
 * nothing. O(states). */
void condition_advise(const struct condition *condition, struct buffer *out);

/* Tries intervals, on one thread at a time. Start with the first three members. */
struct checker {
    const struct condition *condition;
    struct store_reader *reader; /* only for store_detail(), so it may be one that is scanning */
    struct error *err;
    bool has_failed;
    struct buffer name, value;
};

/* The interval is whole, and has its exclusive time if the condition needs that. */
bool checker_fits(struct checker *checker, uint32_t thread, const struct interval *interval);
void checker_free(struct checker *checker);

/* ---- The store's queries, for only what meets the request's `where`, if it has one ---- */

bool scan_where(const struct analysis_request *request, struct store_reader *reader,
                const struct scan *scan, interval_visitor *visit, void *context, struct error *err);
bool scan_running_where(const struct analysis_request *request, struct store_reader *reader,
                        uint32_t thread, struct range window, interval_visitor *visit,
                        void *context, struct error *err);

/* As store_bin_sums(), or store_sums_with_running(). O(intervals) unless it is by kind. */
enum running_use { WITHOUT_RUNNING, WITH_RUNNING };
bool sums_where(const struct analysis_request *request, struct store_reader *reader,
                uint32_t thread, struct range window, size_t bins, enum running_use running,
                bin_sums_visitor *visit, void *context, struct error *err);

/* For what needs all of a thread's intervals: fails if the selection has a condition. */
bool refuse_condition(const struct selection *selection, const char *what, struct error *err);
#endif
