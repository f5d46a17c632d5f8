/* The walk along the critical path, which the report and the viewer share. */
#ifndef LAYUP_ANALYSIS_WAITS_PATH_H
#define LAYUP_ANALYSIS_WAITS_PATH_H
#include "matching.h"

#include "layup/analysis/critical_path.h"

/* Gives the stretches within the window from right to left. It holds about 4 bytes for each wait of
 * the run.  */
typedef bool stretch_visitor(void *context, struct path_stretch stretch);
bool path_walk(const struct matching *matching, stretch_visitor *visit, void *context,
               struct error *err);
#endif
