/* The part of the waits report that tells call sites apart. */
#ifndef LAYUP_ANALYSIS_REPORTS_WAIT_SITES_H
#define LAYUP_ANALYSIS_REPORTS_WAIT_SITES_H
#include "layup/analysis/report.h"

/* Adds nothing unless a call that waited has a site. O(calls in the window). */
bool add_wait_sites(const struct analysis_request *request, table_list *tables, struct error *err);
#endif
