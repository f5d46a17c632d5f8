/* The findings on the whole of a large trace are kept in its cache. */
#ifndef LAYUP_ANALYSIS_SAVED_FINDINGS_H
#define LAYUP_ANALYSIS_SAVED_FINDINGS_H

#include "detectors.h"

/* False, with the list still empty, if there are none for this request. */
bool findings_load(const struct analysis_request *request, const struct classes *classes,
                   struct findings *findings);
void findings_save(const struct analysis_request *request, const struct classes *classes,
                   const struct findings *findings); /* if it can */

#endif
