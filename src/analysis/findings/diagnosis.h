/* What the findings on a run of several ranks share: its work, and the cures tried in replay. */
#ifndef LAYUP_ANALYSIS_DIAGNOSIS_H
#define LAYUP_ANALYSIS_DIAGNOSIS_H

#include "detectors.h"

#include "analysis/replay/replay.h"
#include "analysis/replay/suspects.h"

/* The scenarios of the first replay. */
enum trial {
    TRIAL_IDEAL_NETWORK,
    TRIAL_FREE_CALLS, /* no call has a cost of its own */
    TRIAL_FREE_AND_BALANCED,
    TRIAL_BASELINE, /* what the cures of work are set against */
    TRIAL_BALANCED,
    TRIAL_SUSPECTS, /* one for each sort */
    TRIAL_COUNT = TRIAL_SUSPECTS + SUSPECT_SORT_COUNT
};

#define LEAST_GAIN 0.03 /* of the run, for a finding that names a culprit */

/* They add up to the length of the replayed run. */
struct time_split {
    int64_t work, imbalance, serialisation, transfer, other_calls;
};

struct diagnosis {
    const struct analysis_request *request;
    const struct matching *matching;
    const struct trace *trace;
    struct findings *findings;
    struct arena *arena;

    struct workload workload;
    struct suspects suspects;
    struct replay replay;
    struct time_split split;
    int64_t length;        /* of the run */
    int64_t recorder_gain; /* if the recorder has been blamed */
    bool is_estimate;      /* the waits are */
    bool is_mpi;           /* rather than a device's collectives, between which it may be idle */
};

static inline bool is_worth(const struct diagnosis *diagnosis, int64_t gain, double least_share)
{
    return gain > 0 && (double)gain >= least_share * (double)diagnosis->length;
}

static inline bool is_recorders(const struct trace *trace, uint32_t state)
{
    return strcmp(trace->categories[trace->states[state].category], "measurement") == 0;
}

/* The time that the recorder took for itself, as to flush a buffer. */
bool find_recorder_pauses(struct diagnosis *diagnosis, struct error *err);
/* Stragglers, slow nodes, a busy master and imbalance. Tells whether it named a master. */
bool find_uneven_work(struct diagnosis *diagnosis, bool *names_master, struct error *err);
/* Shared cpus, the network and serialisation. */
bool find_slow_communication(struct diagnosis *diagnosis, bool has_named_master, struct error *err);

/* A sentence, after a blank, if a slow loader or GPU explains a rank's extra work; else NULL.
 * `in_one_state` is the most of that work that a single state has. */
bool find_training_deed(const struct diagnosis *diagnosis, uint32_t rank, int64_t in_one_state,
                        const char **text, struct error *err);

/* How much longer the other shown ranks were blocked than the least blocked culprit. */
int64_t time_lost(const struct diagnosis *diagnosis, const bool *culprits);

/* "ranks 0-3, 8 and 12", or "rank 3". The first letter is a capital if asked. */
const char *ranks_text(const struct diagnosis *diagnosis, const bool *ranks, bool is_capital);
/* "node n5", "node3", or "rank 2" where the trace names no nodes. */
const char *node_text(const struct diagnosis *diagnosis, uint32_t node);
/* The one cpu to which a rank's calls kept, or NO_CPU. */
int32_t only_cpu(const struct diagnosis *diagnosis, uint32_t rank);

#endif
