/* Who waited for whom, call by call, over the whole run. docs/analysis.md has the definitions. */
#ifndef LAYUP_ANALYSIS_WAITS_WAITS_H
#define LAYUP_ANALYSIS_WAITS_WAITS_H
#include "matching.h"

enum wait_type { WAIT_LATE_SENDER, WAIT_LATE_RECEIVER, WAIT_COLLECTIVE, WAIT_TYPE_COUNT };

struct waiting {
    enum wait_type type;
    uint32_t thread, kind; /* of the call that waited */
    uint32_t cause;        /* the thread that it waited for */
    uint32_t members;      /* of a collective; else 0 */
    bool needs_clocks;     /* it compares the times of two ranks */
    struct range time;     /* from the call's entry */
};

/* Gives a rank's waits, thread by thread and in order of time. A matched collective is given even
 * if it did not wait, and is its own cause if it came last.
 */
typedef bool wait_visitor(void *context, const struct waiting *wait);
bool waits_of_rank(const struct matching *matching, struct store_reader *reader, uint32_t rank,
                   wait_visitor *visit, void *context, struct error *err);
#endif
