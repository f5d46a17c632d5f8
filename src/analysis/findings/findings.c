#include "analysis/core/in_view.h"
#include "detectors.h"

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

static int compare_costliest_first(const void *a, const void *b)
{
    const struct finding *x = a, *y = b;
    return x->cost != y->cost ? COMPARE(y->cost, x->cost) : strcmp(x->text, y->text);
}

bool findings_compute(const struct analysis_request *request, struct findings *findings,
                      struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    if (trace->interval_count == 0) {
        findings_note(findings, "n/a: the file holds tables, and no timeline");
        return true;
    }
    const struct classes *classes =
        check_total_time(request, err) ? analysis_classes(request, err) : NULL;
    bool ok = classes != NULL;
    for (size_t i = 0; ok && i < COUNT_OF(kinds); i++)
        if (i == 0 || kinds[i].detect != kinds[i - 1].detect)
            ok = kinds[i].detect(request, classes, findings, err);
    for (struct text rest = ok ? buffer_text(&classes->problems) : TEXT(""); rest.size;)
        findings_note(findings, arena_copy(&findings->arena, text_split(&rest, '\n')));

    ARRAY_SORT(&findings->items, compare_costliest_first);
    findings->items.count = MIN(findings->items.count, FINDING_LIMIT);
    /* Idle time, as after a rank's end, is no thread's time, so it may still be too much. */
    if (ok && findings->items.count > 0 && findings->items.items[0].cost == SUM_OVERFLOW)
        return fail(err, TOO_MUCH_TIME);
    return ok;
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
        snprintf(heading.text + size, sizeof heading.text - (size_t)size, ", costing %s%s",
                 finding->is_estimate ? "an estimated " : "", format_duration(finding->cost).text);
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
    static const char *const columns[] = {"rank", "cost", "text", NULL};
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
    }
    for (size_t i = 0; i < findings->notes.count; i++)
        table_add_note(table, "%s", findings->notes.items[i]);
    return table;
}
