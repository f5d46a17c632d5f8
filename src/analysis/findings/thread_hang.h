/* A recording that ends while every thread of a rank is blocked, and one of them on a lock. */
#ifndef LAYUP_ANALYSIS_FINDINGS_THREAD_HANG_H
#define LAYUP_ANALYSIS_FINDINGS_THREAD_HANG_H
#include "layup/analysis/findings.h"

/* Names the first such rank. O(threads * log n). */
bool find_thread_hang(const struct analysis_request *request, struct findings *findings,
                      struct error *err);
#endif
