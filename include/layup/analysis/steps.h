/* Where a run's iterations are. A marked step is an interval on a host thread whose state matches
 * request->step, or else has CLASS_STEP; each rank's are those of its first shown thread that has
 * any. Without marks, steps can be inferred from the MPI calls. */
#ifndef LAYUP_ANALYSIS_STEPS_H
#define LAYUP_ANALYSIS_STEPS_H
#include "layup/analysis/classes.h"
#include "layup/analysis/evidence.h"

/* For each kind, whether it is a step. The caller frees it. */
bool *step_kinds(const struct analysis_request *request, const struct classes *classes);

/* Inferred steps. They come from one thread's calls, and hold for all ranks. */
struct iterations {
    ARRAY(int64_t) edges;   /* step N, from 1, lies between edges N - 1 and N */
    uint32_t thread, state; /* the call that ends each */
    size_t stride;          /* how many such calls each has */
};

struct step_guide {
    bool *kinds;                /* for each kind, whether it is a step */
    ARRAY(uint32_t) threads;    /* rising; one for each rank and profiler cycle that has steps */
    struct iterations inferred; /* without edges, unless no step is marked */
};

enum step_source { STEPS_MARKED, STEPS_MARKED_OR_INFERRED };

/* O(kinds + threads * log n); inferring also reads one thread's calls. Free the guide also after a
 * failure. */
bool step_guide_start(struct step_guide *guide, const struct analysis_request *request,
                      const struct classes *classes, enum step_source source, struct error *err);
void step_guide_free(struct step_guide *guide);

struct step_place {
    bool is_found;
    uint32_t thread;
    struct range time;
    char name[200];
};

/* The nearest step that begins after `time`, or before it, whatever the window. It is of the rank
 * of `thread`, or of the first rank with steps if that has none or `thread` is NO_ID. O(log n). */
bool step_beside(const struct step_guide *guide, struct store *store, uint32_t thread, int64_t time,
                 enum direction direction, struct step_place *step, struct error *err);

/* The step with this number in the `steps` report, from its first begin to its last end on any
 * shown rank, whatever the window. Fails with ERROR_USAGE if there is none. */
bool step_numbered(const struct analysis_request *request, const struct classes *classes,
                   int64_t number, struct step_place *step, struct error *err);
#endif
