/* A few plain sentences on who and what made a run slow, ranked by what a cure would save. */
#ifndef LAYUP_ANALYSIS_FINDINGS_H
#define LAYUP_ANALYSIS_FINDINGS_H
#include "layup/analysis/selection.h"
#include "layup/analysis/shell_command.h"

/* Each kind of finding: its constant, the name that scripts rely on, and the detector that makes
 * it. Detectors run once each, in this order, so keep one detector's lines together. A later
 * detector can leave out what an earlier one has explained. */
#define FINDING_KINDS(X)                                                           \
    X(FINDING_HANG, "hang", find_hang)                                             \
    X(FINDING_STRAGGLER, "straggler", find_by_replay)                              \
    X(FINDING_RECORDER, "recorder", find_by_replay)                                \
    X(FINDING_SLOW_NODE, "slow-node", find_by_replay)                              \
    X(FINDING_IMBALANCE, "imbalance", find_by_replay)                              \
    X(FINDING_SERIALISATION, "serialisation", find_by_replay)                      \
    X(FINDING_NETWORK, "network", find_by_replay)                                  \
    X(FINDING_SHARED_CPU, "shared-cpu", find_by_replay)                            \
    X(FINDING_START_UP, "start-up", find_by_replay)                                \
    X(FINDING_CLOCK_SKEW, "clock-skew", find_clock_skew)                           \
    X(FINDING_SLOW_STEP, "slow-step", find_slow_steps)                             \
    X(FINDING_WARM_UP, "warm-up", find_slow_steps)                                 \
    X(FINDING_IDLE_GPU, "idle-gpu", find_device_trouble)                           \
    X(FINDING_EXPOSED_COMMUNICATION, "exposed-communication", find_device_trouble) \
    X(FINDING_COPIES, "copies", find_device_trouble)                               \
    X(FINDING_LOCK, "lock", find_thread_trouble)                                   \
    X(FINDING_THREAD_IMBALANCE, "thread-imbalance", find_thread_trouble)           \
    X(FINDING_SERIAL_SECTION, "serial-section", find_thread_trouble)               \
    X(FINDING_IO, "io", find_io)                                                   \
    X(FINDING_FINISH_SKEW, "finish-skew", find_finish_skew)                        \
    X(FINDING_MIGRATION, "migration", find_migrations)

#define FINDING_CONSTANT(constant, name, detector) constant,
enum finding_kind { FINDING_KINDS(FINDING_CONSTANT) FINDING_KIND_COUNT };

const char *finding_kind_name(enum finding_kind kind);

/* Texts are in the arena of its list. */
struct finding {
    enum finding_kind kind;
    uint32_t rank; /* the culprit, or NO_ID */
    int64_t cost;  /* time lost, added up over the ranks or devices that lost it */
    bool is_estimate;
    const char *text;
    struct label evidence; /* where on the timeline to look */
    /* What `layup stats` needs to show it: a report or a table, and perhaps a view; else NULL. */
    const char *report, *table, *view;
    int64_t gain; /* the wall time that a cure is predicted to save; 0 if there is no prediction */
};

/* Zeroed, it is empty. */
struct findings {
    const char *summary;   /* how the time of an MPI run divides; or NULL */
    const char *all_clear; /* what to say if there are no items */
    ARRAY(struct finding) items;
    ARRAY(const char *) notes; /* what could not be looked for, and why */
    struct arena arena;
};

/* A hang comes first, and then the largest gain. Free the list also after a failure. */
bool findings_compute(const struct analysis_request *request, struct findings *findings,
                      struct error *err);
/* Looks only for a hang, which is quick unless some call has been open for long. */
bool findings_of_hang(const struct analysis_request *request, struct findings *findings,
                      struct error *err);
void findings_free(struct findings *findings);

/* "1. straggler, costing 1.575 s; a cure would save about 225.000 ms", for the finding at this
 * index of its list. */
struct finding_heading {
    char text[120];
};
struct finding_heading finding_heading(const struct finding *finding, size_t index);

/* Appends the command that shows a finding. `line` has the files and the selection. */
void finding_write_command(const struct finding *finding, struct shell_command line,
                           struct buffer *out);

/* A row for each finding, labelled by its kind and with its evidence. */
struct table *findings_table(const struct findings *findings, const struct trace *trace,
                             struct error *err);
#endif
