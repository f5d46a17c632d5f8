/* What can be learnt cheaply of a file of layup's own recorder, without importing it. */
#ifndef LAYUP_FORMATS_RECORDING_H
#define LAYUP_FORMATS_RECORDING_H
#include "layup/base/error.h"

#include <stdint.h>

/* Changes the hash whenever the file gains an event. Its size and dates need not change, since it
 * is written through a mapping. It reads the headers of the file and its blocks, and fails only if
 * the system cannot. */
bool recording_hash_state(const char *path, uint64_t *hash, struct error *err);
#endif
