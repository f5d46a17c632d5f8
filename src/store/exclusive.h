/* An interval's exclusive time. One that outlives its chunk is found again in the chunk where it
 * ends, which knows how much it had so far; so this never costs more than one more chunk. */
#ifndef LAYUP_STORE_EXCLUSIVE_H
#define LAYUP_STORE_EXCLUSIVE_H
#include "reader.h"

/* From its begin up to `until`, for the interval at `place` in the chunk where a walk on the main
 * path stands. `until` is not before that chunk. */
bool exclusive_until(struct walk *walk, size_t place, int64_t until, int64_t *exclusive);
#endif
