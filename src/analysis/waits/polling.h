/* Polling is waiting. On their way to the tape, polls that come in quick succession until one
 * succeeds become one call, and a probe gets the message that the next call receives. */
#ifndef LAYUP_ANALYSIS_POLLING_H
#define LAYUP_ANALYSIS_POLLING_H

#include "matching.h"

/* Set the first three members and the writer's file, and zero the rest. */
struct poll_merger {
    const struct matching *matching;
    struct store_reader *reader;
    uint32_t thread;
    struct track_writer writer;

    ARRAY(struct tape_call) held; /* polls and probes whose outcome is not known yet */
    uint64_t last_detail;
    uint64_t runs; /* of polling, so far */
};

/* Give it all of a thread's calls in order, each with the `detail` of its interval. */
bool poll_merger_add(struct poll_merger *merger, const struct tape_call *call, uint64_t detail,
                     struct error *err);
bool poll_merger_finish(struct poll_merger *merger, struct blob *index, struct error *err);
void poll_merger_free(struct poll_merger *merger);

#endif
