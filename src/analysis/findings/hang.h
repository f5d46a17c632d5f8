/* A run that ended while ranks were still waiting. */
#ifndef LAYUP_ANALYSIS_FINDINGS_HANG_H
#define LAYUP_ANALYSIS_FINDINGS_HANG_H
#include "analysis/waits/matching.h"

#include "layup/analysis/findings.h"

/* Adds a finding if the unfinished calls took at least `least_cost`. */
bool find_hang(const struct matching *matching, double least_cost, struct findings *findings,
               struct error *err);
#endif
