/* From options to an open trace and the part of it that was asked for. */
#ifndef LAYUP_CLI_COMMON_OPENING_H
#define LAYUP_CLI_COMMON_OPENING_H
#include "layup/analysis/selection.h"
#include "options.h"

struct opened {
    const struct trace *trace;
    struct analysis_request request; /* the store, the selection, jobs, bins and digits */
    bool *rows, *hidden_states;      /* what the selection borrows */
};

/* Imports if need be, with progress on a terminal. A signal that ends the program meanwhile does
 * so only once nothing is left behind. Afterwards signals are as they were. The trace's warnings
 * are not printed. Fails if -o names one of the traces. On failure there is nothing to close. */
bool opened_from(const struct options *options, struct opened *opened, struct error *err);
void opened_close(struct opened *opened);
#endif
