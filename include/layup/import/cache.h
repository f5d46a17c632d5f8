/* The cache as its user sees it. It is in $LAYUP_CACHE_DIR, else $XDG_CACHE_HOME/layup, and keeps
 * itself under $LAYUP_CACHE_LIMIT (10 GB) by removing what was used least recently. */
#ifndef LAYUP_IMPORT_CACHE_H
#define LAYUP_IMPORT_CACHE_H
#include "layup/trace/table.h"

/* A row for each trace, the most recently used first. The caller frees it. */
struct table *cache_list(struct error *err);

/* Removes only files that layup made, and leaves imports that are running. */
bool cache_clear(size_t *file_count, uint64_t *bytes, struct error *err);
#endif
