/* Keeps a result from being written over a trace. */
#ifndef LAYUP_IMPORT_OVERWRITE_H
#define LAYUP_IMPORT_OVERWRITE_H
#include "layup/trace/trace.h"

struct read_options;

/* Both fail with ERROR_USAGE if the file must stay, and with another kind if it cannot be
 * examined. A path that is absent, or that is written directly, passes. */

/* Fails if the file is one of those that the trace was read from. */
bool overwrite_check_sources(const char *path, const struct trace *trace, struct error *err);

/* Fails if the file is any trace or part of one, unless layup wrote it as a result or it has the
 * same heading as `result`, which is the start of what will replace it. The options, which may be
 * NULL, can make more files count as traces. */
bool overwrite_check(const char *path, const struct read_options *options, struct text result,
                     struct error *err);
#endif
