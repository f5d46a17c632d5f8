/* From device work to the host call that launched it. Launches come nearly in order of time, so a
 * stretch of each launching thread is kept at hand. */
#ifndef LAYUP_ANALYSIS_PROFILE_LAUNCH_CALLS_H
#define LAYUP_ANALYSIS_PROFILE_LAUNCH_CALLS_H
#include "device_work.h"

enum { HOST_STRETCH_COUNT = 8 };

struct host_stretch {
    uint32_t thread;
    struct range time; /* it has every interval that is open in this, or ends in it */
    ARRAY(struct interval) intervals;
    size_t ahead; /* how many begin after time.from */
};

/* Set the first two, and zero the rest. */
struct launch_calls {
    const struct trace *trace;
    struct store_reader *reader;
    struct host_stretch stretches[HOST_STRETCH_COUNT];
};

/* The innermost interval at the launch of work that has a launcher; it may end at that very moment.
 * Where there is none, that moment with the state NO_ID. O(log n), and far less in order. */
bool launch_call_of(struct launch_calls *calls, const struct work *work, struct label *call,
                    struct error *err);
void launch_calls_free(struct launch_calls *calls);
#endif
