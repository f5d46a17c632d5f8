/* The line that shows an import's progress on standard error. */
#ifndef LAYUP_CLI_COMMON_PROGRESS_H
#define LAYUP_CLI_COMMON_PROGRESS_H
#include "layup/base/buffer.h"
#include "layup/import/import.h"

/* Plain ASCII of fewer than `width` columns: bar, bytes, rate and time left, as far as known. */
void progress_describe(const struct import_progress *progress, size_t width, struct buffer *out);

/* These do nothing unless standard error is a terminal that this job is in the foreground of. */
void progress_show(const struct import_progress *progress);
void progress_erase(void);
#endif
