/* Reads input files a second time where the first reading shows that their clocks disagree. */
#ifndef LAYUP_IMPORT_REALIGN_H
#define LAYUP_IMPORT_REALIGN_H
#include "reading.h"

/* read_into_store(), with the corrections that the request's measure_clocks() returns. A pipe and a
 * part of a divided import are read once, as they are. `cache_path` is where the store will be
 * kept, or NULL. */
bool read_aligned(const struct import_request *request, const struct inputs *inputs,
                  struct builder_setup setup, struct text warnings, const char *cache_path,
                  struct error *err);
#endif
