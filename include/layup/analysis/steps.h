/* Where a run's iterations are. A step is an interval on a host thread whose state matches
 * request->step, or else has CLASS_STEP. Each rank's steps are those of its first shown thread that
 * has any. */
#ifndef LAYUP_ANALYSIS_STEPS_H
#define LAYUP_ANALYSIS_STEPS_H
#include "layup/analysis/classes.h"
#include "layup/analysis/evidence.h"

/* For each kind, whether it is a step. The caller frees it. */
bool *step_kinds(const struct analysis_request *request, const struct classes *classes);

struct step_guide {
    bool *kinds;             /* for each kind, whether it is a step */
    ARRAY(uint32_t) threads; /* rising, and one a rank at most; none if there are no steps */
};

/* O(kinds + threads * log n). Free the guide also after a failure. */
bool step_guide_start(struct step_guide *guide, const struct analysis_request *request,
                      const struct classes *classes, struct error *err);
void step_guide_free(struct step_guide *guide);

/* The nearest step that begins after `time`, or before it, whatever the window. It is of the rank
 * of `thread`, or of the first rank with steps if that has none or `thread` is NO_ID. O(log n). */
bool step_beside(const struct step_guide *guide, struct store *store, uint32_t thread, int64_t time,
                 enum direction direction, struct hit *step, struct error *err);
#endif
