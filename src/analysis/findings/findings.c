#include "analysis/core/in_view.h"
#include "saved_findings.h"
#include "thread_hang.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/report.h"

#include <stdio.h>

enum { FINDING_LIMIT = 10 };

#define KIND_ENTRY(constant, name, function) {name, function},
static const struct {
    const char *name;
    detector *detect;
} kinds[] = {FINDING_KINDS(KIND_ENTRY)};

const char *finding_kind_name(enum finding_kind kind)
{
    return kinds[kind].name;
}

void findings_add(struct findings *findings, struct finding finding)
{
    ARRAY_PUSH(&findings->items, finding);
}

void findings_note(struct findings *findings, const char *note)
{
    ARRAY_PUSH(&findings->notes, note);
}

/* Without a prediction, the cost shared among the ranks stands in for the gain. Idle time of no
 * known cause may be beyond cure, and counts half. */
static int64_t weight_of(const struct finding *finding, const struct trace *trace)
{
    if (finding->kind == FINDING_HANG)
        return INT64_MAX;
    int64_t share = finding->cost / (int64_t)MAX(trace->rank_count, 1);
    return finding->gain ? finding->gain : finding->kind == FINDING_IDLE_GPU ? share / 2 : share;
}

static int compare_weightiest_first(const void *a, const void *b, void *trace)
{
    const struct finding *x = a, *y = b;
    int order = COMPARE(weight_of(y, trace), weight_of(x, trace));
    return order ? order : strcmp(x->text, y->text);
}

static bool detect(const struct analysis_request *request, const struct classes *classes,
                   struct findings *findings, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((i == 0 || kinds[i].detect != kinds[i - 1].detect) &&
            !kinds[i].detect(request, classes, findings, err))
            return false;
    /* Idle time, as after a rank's end, is no thread's time, so it may still be too much. */
    for (size_t i = 0; i < findings->items.count; i++)
        if (findings->items.items[i].cost == SUM_OVERFLOW)
            return fail(err, TOO_MUCH_TIME);
    if (findings->items.count > 1)
        qsort_r(findings->items.items, findings->items.count, sizeof *findings->items.items,
                compare_weightiest_first, (void *)store_trace(request->store));
    findings->items.count = MIN(findings->items.count, FINDING_LIMIT);
    findings_save(request, classes, findings);
    return true;
}

bool findings_compute(const struct analysis_request *request, struct findings *findings,
                      struct error *err)
{
    findings->all_clear = "Nothing stands out.";
    if (store_trace(request->store)->interval_count == 0) {
        findings_note(findings, "n/a: the file holds tables, and no timeline");
        return true;
    }
    if (!refuse_condition(&request->selection, "findings", err))
        return false;
    if (store_trace(request->store)->partial_bytes)
        return fail(err, "findings must wait until the whole trace has been read");
    const struct classes *classes =
        check_total_time(request, err) ? analysis_classes(request, err) : NULL;
    if (!classes ||
        !(findings_load(request, classes, findings) || detect(request, classes, findings, err)))
        return false;
    for (struct text rest = buffer_text(&classes->problems); rest.size;)
        findings_note(findings, arena_copy(&findings->arena, text_split(&rest, '\n')));
    return true;
}

bool findings_of_hang(const struct analysis_request *request, struct findings *findings,
                      struct error *err)
{
    const struct classes *classes = analysis_classes(request, err);
    return classes && find_hang(request, classes, findings, err) &&
           find_thread_hang(request, findings, err);
}

void findings_free(struct findings *findings)
{
    free(findings->items.items);
    free(findings->notes.items);
    arena_free(&findings->arena);
    *findings = (struct findings){0};
}

struct finding_heading finding_heading(const struct finding *finding, size_t index)
{
    struct finding_heading heading;
    int size = snprintf(heading.text, sizeof heading.text, "%zu. %s", index + 1,
                        finding_kind_name(finding->kind));
    if (finding->cost)
        size += snprintf(heading.text + size, sizeof heading.text - (size_t)size, ", costing %s%s",
                         finding->is_estimate ? "an estimated " : "",
                         format_duration(finding->cost).text);
    if (finding->gain)
        snprintf(heading.text + size, sizeof heading.text - (size_t)size,
                 "; a cure would save about %s", format_duration(finding->gain).text);
    return heading;
}

void finding_write_command(const struct finding *finding, struct shell_command line,
                           struct buffer *out)
{
    line.command = "stats";
    line.report = finding->report;
    line.table = finding->table;
    if (finding->view && !line.rows) /* a pattern for rows means other rows in another view */
        line.view = finding->view;
    shell_command_write(&line, out);
}

struct table *findings_table(const struct findings *findings, const struct trace *trace,
                             struct error *err)
{
    static const char *const columns[] = {"rank", "cost", "text", "gain", NULL};
    struct table *table = report_table("findings", findings->items.count, columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < findings->items.count; i++) {
        const struct finding *finding = &findings->items.items[i];
        table->rows[i] = finding->evidence;
        table->rows[i].text = finding_kind_name(finding->kind);
        if (finding->rank != NO_ID)
            *table_at(table, i, 0) = text_value(table, trace->ranks[finding->rank].label);
        *table_at(table, i, 1) = time_value(finding->cost);
        table_at(table, i, 1)->is_estimate = finding->is_estimate;
        *table_at(table, i, 2) = text_value(table, finding->text);
        if (finding->gain) {
            *table_at(table, i, 3) = time_value(finding->gain);
            table_at(table, i, 3)->is_estimate = true;
        }
    }
    if (findings->summary)
        table_add_note(table, "%s", findings->summary);
    for (size_t i = 0; i < findings->notes.count; i++)
        table_add_note(table, "%s", findings->notes.items[i]);
    return table;
}
