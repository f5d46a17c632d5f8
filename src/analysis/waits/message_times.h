/* How long messages take, without the time in which a rank was merely late. */
#ifndef LAYUP_ANALYSIS_WAITS_MESSAGE_TIMES_H
#define LAYUP_ANALYSIS_WAITS_MESSAGE_TIMES_H
#include "matching.h"

struct message_time {
    const struct arrow *arrow;
    uint32_t kind; /* of the call that receives it */
    /* Up to its arrival, from when nothing but transfers held that call: it was entered, all its
     * messages were sent, and the other ends were in the calls that complete them. */
    struct range time;
    bool is_awaited; /* that is at least four fifths of the time since its send */
};

static inline int64_t message_bytes(const struct arrow *arrow) /* negative if not known */
{
    return detail_has(&arrow->detail, FIELD_BYTES) ? arrow->detail.fields[FIELD_BYTES] : -1;
}

/* Visits the messages that arrive on a thread in a call, within the window, and after they were
 * sent; of those that end in one call, only the largest class of sizes. The thread has intervals,
 * and the matching has calls. O(its calls and messages then). */
typedef void message_time_visitor(void *context, const struct message_time *message);
bool message_times_visit(const struct matching *matching, struct store_reader *reader,
                         uint32_t thread, struct range window, message_time_visitor *visit,
                         void *context, struct error *err);
#endif
