/* The critical path: walked back once from the end of the run, and kept in the log of waits. */
#ifndef LAYUP_ANALYSIS_PATH_H
#define LAYUP_ANALYSIS_PATH_H

#include "wait_log.h"

#include "layup/analysis/critical_path.h"

/* `takes_part` says which threads wait or are waited for. */
bool path_write(const struct wait_log *log, const bool *takes_part, const atomic_bool *cancel,
                struct blob *track, struct error *err);

/* Gives the stretches within the window, from right to left. */
typedef void stretch_visitor(void *context, struct path_stretch stretch);
bool path_visit(const struct wait_log *log, struct range window, stretch_visitor *visit,
                void *context, struct error *err);

#endif
