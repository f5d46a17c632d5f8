#include "matched_report.h"
#include "analysis/core/in_view.h"

bool matched_report(const struct analysis_request *request, const char *title, matched_tables *fill,
                    table_list *tables, struct error *err)
{
    if (!check_total_time(request, err))
        return false;
    struct classes *classes = classes_new(store_trace(request->store), err);
    struct matching *matching = classes ? matching_new(request, classes, err) : NULL;
    const char *lack = matching ? matching_lack(matching) : NULL;
    bool ok = matching &&
              (lack ? report_unavailable(tables, title, lack, err) : fill(matching, tables, err));
    matching_free(matching);
    classes_free(classes);
    return ok;
}

struct value matched_time(const struct matching *matching, int64_t ns)
{
    struct value value = time_value(ns);
    value.is_estimate = matching_estimates(matching);
    return value;
}
