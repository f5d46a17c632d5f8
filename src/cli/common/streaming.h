/* Helpers for the commands that stream their results. */
#ifndef LAYUP_CLI_COMMON_STREAMING_H
#define LAYUP_CLI_COMMON_STREAMING_H
#include "opening.h"

/* The selection, but reaching the events outside the run where no --from or --to bounds it. */
struct selection selection_with_all_events(const struct options *options,
                                           const struct opened *opened);

/* Where -o names a file that a signal could leave half written, calls interruption_defer() and
 * returns its flag. Otherwise returns NULL. */
const atomic_bool *guard_output(const struct options *options);
#endif
