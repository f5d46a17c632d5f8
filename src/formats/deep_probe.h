/* Two formats may not show within a file's head. These look further, once nothing else fits, and
 * take nothing from the input. */
#ifndef LAYUP_FORMATS_DEEP_PROBE_H
#define LAYUP_FORMATS_DEEP_PROBE_H
#include "layup/base/input.h"

enum { DEEP_PROBE_SIZE = 32 << 20 }; /* how much of a stream they hold in memory at most */

bool nsys_deep_probe(struct input *input);
bool warps_deep_probe(struct input *input); /* after input_decode_text() */
#endif
