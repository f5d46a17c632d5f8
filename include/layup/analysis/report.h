/* Reports: named analyses of a selection, each of which yields tables. docs/analysis.md defines
 * every figure. A row's label leads to its evidence by its thread, state and time. What the trace
 * cannot support is no failure, but VALUE_NONE with a note that says why. */
#ifndef LAYUP_ANALYSIS_REPORT_H
#define LAYUP_ANALYSIS_REPORT_H
#include "layup/analysis/selection.h"

/* It owns them. Zeroed, it is empty. */
typedef ARRAY(struct table *) table_list;

/* Takes the table over. Returns false for NULL, so that a failure passes through. */
bool table_list_add(table_list *tables, struct table *table);
void table_list_free(table_list *tables);

struct report {
    const char *name;
    const char *summary;
    /* Appends its tables, the most telling first. Their titles are NAME or NAME/PART. */
    bool (*compute)(const struct analysis_request *request, table_list *tables, struct error *err);

    /* Whether it can have anything to say about a trace, whose states have these classes between
     * them; NULL for always. The viewer offers only those that do, and asks on every frame. */
    bool (*applies)(const struct trace *trace, unsigned classes);
    bool takes_condition; /* it heeds the selection's `where`; the others are refused one */
};

/* Common answers for `applies`. */
bool applies_to_cpus(const struct trace *trace, unsigned classes);
bool applies_to_devices(const struct trace *trace, unsigned classes);
bool applies_to_messages(const struct trace *trace, unsigned classes);
bool applies_to_waits(const struct trace *trace, unsigned classes); /* between ranks */

bool report_applies(const struct report *report, const struct analysis_request *request);

const struct report *report_at(size_t index);        /* NULL past the last */
const struct report *report_named(const char *name); /* or NULL */

/* Calls the report's compute(), with the request's digits; or n/a for a file that has no timeline.
 */
bool report_compute(const struct report *report, const struct analysis_request *request,
                    table_list *tables, struct error *err);

/* Appends a table without rows, whose note is "n/a: REASON". */
bool report_unavailable(table_list *tables, const char *title, const char *reason,
                        struct error *err);

/* A table with these column labels, which end with NULL and must be literals. */
struct table *report_table(const char *title, size_t rows, const char *const *columns,
                           struct error *err);

static inline struct value time_value(int64_t ns)
{
    return (struct value){.type = ns == SUM_OVERFLOW ? VALUE_NONE : VALUE_TIME, .integer = ns};
}

static inline struct value count_value(int64_t count)
{
    return (struct value){.type = count == SUM_OVERFLOW ? VALUE_NONE : VALUE_COUNT,
                          .integer = count};
}

static inline struct value share_value(double part, double whole)
{
    return whole > 0 ? (struct value){.type = VALUE_SHARE, .real = part / whole}
                     : (struct value){0};
}

static inline struct value real_value(double number)
{
    return (struct value){.type = VALUE_REAL, .real = number};
}

static inline struct value text_value(struct table *table, const char *text)
{
    return (struct value){.type = VALUE_TEXT, .text = arena_copy(&table->arena, text_of(text))};
}
#endif
