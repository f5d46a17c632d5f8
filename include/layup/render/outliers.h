/* Which rows are unlike the others in a scene's window. The typical row has, for each of the
 * largest states and for the rest together, the median of the exclusive times of a row's shown
 * peers. */
#ifndef LAYUP_RENDER_OUTLIERS_H
#define LAYUP_RENDER_OUTLIERS_H
#include "layup/render/scene.h"

struct outliers {
    uint32_t top_outlier; /* the row that is farthest from typical, or NO_ID if all are alike */
    uint32_t state; /* where it has most time in excess, or else lacks most; NO_ID for the rest */
    int64_t excess; /* negative for a lack */
    struct outlier_score rows[]; /* of the view */
};

/* O(states + threads * log n). The caller frees it. */
struct outliers *outliers_find(const struct scene *scene, const atomic_bool *cancel,
                               struct error *err);
/* The median of the shown ranks or threads, by their exclusive time in the state in which one of
 * them is most unlike the rest. Of two in the middle it is the lower, unless that is the subject.
 */
struct median {
    uint32_t row, state;
    int64_t time, subject_time;
};

/* For the range, or else the window. It costs as much as outliers_find(). */
bool median_find(const struct scene *scene, struct row_id subject, const atomic_bool *cancel,
                 struct median *median, struct error *err);
#endif
