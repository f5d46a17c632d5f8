/* The iterations that overlap a window, each over all ranks, and why the slow ones were slow. */
#ifndef LAYUP_ANALYSIS_PROFILE_STEP_LIST_H
#define LAYUP_ANALYSIS_PROFILE_STEP_LIST_H
#include "layup/analysis/steps.h"

enum { STEP_LIMIT = 200000, EXPLAINED_STEP_LIMIT = 5, STEP_STATE_LIMIT = 8 };

struct step {
    int64_t number; /* the N of a name that ends in #N; else its place on its rank, from 1 */
    uint32_t rank_count;
    int64_t shortest, total;  /* of its whole lengths on those ranks */
    struct label longest;     /* where it took longest; that is the step's length */
    int64_t earliest, latest; /* begin and end, on any rank */
    bool is_first, is_slow;   /* first in the whole run */
    /* The longest on any rank. A step that launches work lasts until that is done, and so may
     * differ from its interval on the host. `device` is -1 for one that launches none. */
    int64_t host, device;
};

struct step_list {
    const struct analysis_request *request;
    const struct classes *classes;
    struct step_guide guide;
    uint32_t *streams; /* for each thread of the guide: the one that computes most, or NO_ID */
    ARRAY(struct step) steps;  /* by number */
    const struct step *median; /* the lower of two; NULL without steps */
    bool is_cut;               /* a rank had more than STEP_LIMIT */
};

/* O(steps and device work of all ranks). Free the list also after a failure. */
bool step_list_compute(struct step_list *list, const struct analysis_request *request,
                       const struct classes *classes, enum step_source source, struct error *err);
void step_list_free(struct step_list *list);

static inline int64_t step_length(const struct step *step)
{
    return range_length(step->longest.time);
}

/* The name without its "#N", if it has one. */
struct text step_family(const char *name);
/* "ProfilerStep#4", or "solve #12" where the name has no number, or "step 12" if it is inferred. */
const char *step_name(const struct trace *trace, const struct step *step, struct arena *arena);

struct state_excess {
    uint32_t state; /* NO_ID for the step's own time, outside any other state */
    int64_t time, usual;
};

/* A slow step against the median one, on the rank whose time outside waits grew most: the others
 * are slow because they wait for that one. Where kernels explain it, the thread is a stream. */
struct step_cause {
    uint32_t thread; /* NO_ID if no rank has both steps */
    struct range time;
    struct state_excess states[STEP_STATE_LIMIT]; /* those that grew most, in that order */
    size_t state_count;
    bool is_shared; /* the other ranks' work grew at least half as much, on average */
};

/* O(steps of all ranks + ranks * log n + states). */
bool step_explain(const struct step_list *list, const struct step *step, struct step_cause *cause,
                  struct error *err);

/* Visits a thread's finished, outermost steps that overlap the window. False ends it early. The
 * state is NO_ID for an inferred step. */
typedef bool step_visitor(void *context, int64_t number, bool is_first, uint32_t state,
                          struct range time);
bool step_scan(const struct step_list *list, struct store_reader *reader, uint32_t thread,
               step_visitor *visit, void *context, struct error *err);
#endif
