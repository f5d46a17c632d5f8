/* A few plain sentences on who and what made a run slow, ranked by the time that they cost. */
#ifndef LAYUP_ANALYSIS_FINDINGS_H
#define LAYUP_ANALYSIS_FINDINGS_H
#include "layup/analysis/selection.h"
#include "layup/analysis/shell_command.h"

/* Texts are in the arena of its list. */
struct finding {
    const char *kind; /* "straggler", "slow-node", ...: scripts rely on these */
    uint32_t rank;    /* the culprit, or NO_ID */
    int64_t cost;     /* time lost, added up over the ranks or devices that lost it */
    bool is_estimate;
    const char *text;
    struct label evidence; /* where on the timeline to look */
    /* What `layup stats` needs to show it: a report or a table, and perhaps a view; else NULL. */
    const char *report, *table, *view;
};

/* Zeroed, it is empty. */
struct findings {
    ARRAY(struct finding) items;
    ARRAY(const char *) notes; /* what could not be looked for, and why */
    struct arena arena;
};

/* Costliest first. Free the list also after a failure. */
bool findings_compute(const struct analysis_request *request, struct findings *findings,
                      struct error *err);
void findings_free(struct findings *findings);

/* "1. straggler, costing 1.575 s", for the finding at this index of its list. */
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
