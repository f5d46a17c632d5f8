/* Reads a Paje file whose lines may be out of time order, on one thread. */
#ifndef LAYUP_FORMATS_PAJE_UNORDERED_H
#define LAYUP_FORMATS_PAJE_UNORDERED_H
#include "actions.h"
#include "layup/formats/format.h"

/* Reads as far as it must, and rewinds the input, which must allow that. */
bool is_in_time_order(const struct reading *reading, struct unit unit);

/* Carries out the lines as a stable sort by time orders them. */
bool apply_sorted(const struct reading *reading, struct grammar *grammar, struct actions *actions,
                  struct error *err);
#endif
