#include "matched_report.h"
#include "analysis/core/in_view.h"

bool matched_report(const struct analysis_request *request, const char *title, matched_tables *fill,
                    table_list *tables, struct error *err)
{
    const struct matching *matching =
        check_total_time(request, err) ? analysis_matching(request, err) : NULL;
    if (matching && matching_lack(matching))
        return report_unavailable(tables, title, matching_lack(matching), err);
    const struct wait_log *log = matching ? analysis_wait_log(request, err) : NULL;
    return log && fill(request, log, tables, err);
}

struct value matched_time(const struct matching *matching, int64_t ns)
{
    struct value value = time_value(ns);
    value.is_estimate = matching_estimates(matching);
    return value;
}
