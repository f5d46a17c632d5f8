/* From device work to the host call that launched it. Launches come nearly in order of time, so a
 * stretch of each launching thread is kept at hand. */
#ifndef LAYUP_ANALYSIS_DEVICE_LAUNCH_CALLS_H
#define LAYUP_ANALYSIS_DEVICE_LAUNCH_CALLS_H
#include "device_work.h"

enum { HOST_STRETCH_COUNT = 8 };

struct host_call {
    struct interval interval;
    uint32_t to_caller; /* how many places earlier the call that holds it is; 0 for none */
};

static inline const struct host_call *caller_of(const struct host_call *call)
{
    return call->to_caller ? call - call->to_caller : NULL;
}

struct host_stretch {
    uint32_t thread;
    struct range time; /* it has every interval that is open in this, or ends in it */
    ARRAY(struct host_call) intervals;
    size_t ahead; /* how many begin after time.from */
};

/* Set the first two, and zero the rest. */
struct launch_calls {
    const struct trace *trace;
    struct store_reader *reader;
    struct host_stretch stretches[HOST_STRETCH_COUNT];
};

/* The innermost interval of a thread at a moment, which may be its end; or NULL. It lasts until the
 * next question. O(log n), and far less in order. */
bool host_call_at(struct launch_calls *calls, uint32_t thread, int64_t time,
                  const struct host_call **call, struct error *err);

/* The same at the launch of work that has a launcher. Where there is none, that moment with the
 * state NO_ID. */
bool launch_call_of(struct launch_calls *calls, const struct work *work, struct label *call,
                    struct error *err);
void launch_calls_free(struct launch_calls *calls);
#endif
