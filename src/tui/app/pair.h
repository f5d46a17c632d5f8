/* Two runs under comparison. Each has an app of its own, for its scene, results and tasks. The keys
 * go to the one that has the focus, and the other follows it. */
#ifndef LAYUP_TUI_APP_PAIR_H
#define LAYUP_TUI_APP_PAIR_H
#include "app.h"

struct pair {
    struct app *apps; /* one for each side; borrowed */
    struct comparison comparison;
    uint64_t shared_model; /* the generation of the last whose options the other run took */

    struct verdict verdict;
    struct table *difference;
    uint64_t difference_key;
};

/* The apps have their scenes. Starts the work on the sentence, which is for the windows `asked`. */
void pair_start(struct pair *pair, struct app *apps, const struct comparison *start,
                const struct range asked[SIDE_COUNT]);
/* Call it after any change. The other run takes the window, cursor, range, search, theme, filter
 * and hidden states of the one that has the focus. O(1), unless that has a new model. */
void pair_settle(struct pair *pair);
void pair_update(struct pair *pair); /* adds a task if the difference is out of date */
void pair_free(struct pair *pair);   /* once the apps' tasks have ended */
#endif
