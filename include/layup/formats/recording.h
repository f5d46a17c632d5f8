/* What can be learnt cheaply of a file of layup's own recorder, without importing it. */
#ifndef LAYUP_FORMATS_RECORDING_H
#define LAYUP_FORMATS_RECORDING_H
#include <stdint.h>

/* A hash that changes whenever the file gains an event. Its size and dates need not, since it is
 * written through a mapping. It reads the headers of the file and its blocks; 0 for other files. */
uint64_t recording_state_hash(const char *path);
#endif
