/* Ties a rank's steps to the device work that they launched. */
#ifndef LAYUP_ANALYSIS_PROFILE_STEP_WORK_H
#define LAYUP_ANALYSIS_PROFILE_STEP_WORK_H
#include "analysis/device/device_work.h"
#include "step_list.h"

/* The steps are one thread's, in order. Each gets its device time, and lasts from the end of the
 * step before until both the host and the devices are done with it. `stream` is the one that
 * computes most, or NO_ID. `devices` must select the whole run. O(the rank's device work). */
bool steps_add_device_work(const struct devices *devices, struct store_reader *reader,
                           struct step *steps, size_t count, uint32_t *stream, struct error *err);
#endif
