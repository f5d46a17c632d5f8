/* What the reports on matched calls share. */
#ifndef LAYUP_ANALYSIS_REPORTS_MATCHED_REPORT_H
#define LAYUP_ANALYSIS_REPORTS_MATCHED_REPORT_H
#include "analysis/context/shared.h"

#include "layup/analysis/report.h"

/* Matches the trace and has `fill` append the tables, or else says why the report is n/a. */
typedef bool matched_tables(const struct analysis_request *request, const struct wait_log *log,
                            table_list *tables, struct error *err);
bool matched_report(const struct analysis_request *request, const char *title, matched_tables *fill,
                    table_list *tables, struct error *err);

/* A time that is an estimate where the matching is one. */
struct value matched_time(const struct matching *matching, int64_t ns);
#endif
