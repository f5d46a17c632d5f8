/* The chain of work that set the run's length: it changes threads wherever one waited for another.
 */
#ifndef LAYUP_ANALYSIS_CRITICAL_PATH_H
#define LAYUP_ANALYSIS_CRITICAL_PATH_H
#include "layup/analysis/selection.h"

struct path_stretch {
    uint32_t thread;
    struct range time;
};

/* Zeroed, it is empty. Release it with free(path.items). */
typedef ARRAY(struct path_stretch) path_stretches;

/* The path within the window, from left to right; none where nothing in the trace can be matched.
 * Stretches shorter than `grain` are merged, and go to the thread of the longest among them, so
 * there are at most 2 * length / grain + 1. It costs as waits.h says. */
bool critical_path_find(const struct analysis_request *request, int64_t grain, path_stretches *path,
                        struct error *err);
#endif
