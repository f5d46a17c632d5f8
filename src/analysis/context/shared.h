/* The parts of a context that only analyses see. Each belongs to the context, and is NULL after a
 * failure. */
#ifndef LAYUP_ANALYSIS_SHARED_H
#define LAYUP_ANALYSIS_SHARED_H

#include "analysis/waits/wait_log.h"
#include "layup/analysis/context.h"

const struct matching *analysis_matching(const struct analysis_request *request, struct error *err);
const struct wait_log *analysis_wait_log(const struct analysis_request *request, struct error *err);

#endif
