/* A list of single intervals. */
#include "layup/analysis/instances.h"

#include "analysis/core/in_view.h"
#include "layup/analysis/condition.h"
#include "layup/analysis/report.h"

static bool choose_order(const struct analysis_request *request, struct instance_order *order,
                         struct error *err)
{
    const char *name = request->sort ? request->sort : instance_columns[INSTANCE_DURATION];
    for (order->column = 0; order->column < INSTANCE_COLUMN_COUNT; order->column++) {
        order->falls = instance_column_falls(order->column) != request->is_reversed;
        if (strcmp(name, instance_columns[order->column]) == 0)
            return true;
    }
    return fail_as(err, ERROR_USAGE, "instances have no column '%s'", name);
}

static struct value value_of(struct table *table, const struct trace *trace,
                             enum instance_column column, int64_t figure)
{
    if (figure == NO_FIGURE)
        return (struct value){0};
    if (column == INSTANCE_STATE)
        return text_value(table, trace->states[figure].name);
    if (column == INSTANCE_NODE)
        return text_value(table, trace->nodes[figure].label);
    bool is_time =
        column == INSTANCE_DURATION || column == INSTANCE_BEGIN || column == INSTANCE_SELF;
    return is_time ? time_value(figure) : count_value(figure);
}

static int compare_places(const void *left, const void *right, void *hits)
{
    const struct hit *a = (struct hit *)hits + *(const size_t *)left;
    const struct hit *b = (struct hit *)hits + *(const size_t *)right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
                                  : COMPARE(a->interval.index, b->interval.index);
}

static bool fill_row(struct table *table, size_t row, struct hit hit, const struct trace *trace,
                     struct store_reader *reader, struct error *err)
{
    if (!trace_is_derived(trace, hit.interval.kind) &&
        !store_find(reader, hit.thread, hit.interval.index, FORWARD, NULL, &hit.interval,
                    &hit.is_found, err))
        return false;
    uint32_t state = trace_state_of(trace, hit.interval.kind);
    table->rows[row] = (struct label){arena_printf(&table->arena, "%zu", row + 1),
                                      state,
                                      hit.thread,
                                      {hit.interval.begin, hit.interval.end}};
    for (enum instance_column column = 0; column < INSTANCE_COLUMN_COUNT; column++) {
        int64_t figure;
        if (!instance_figure(trace, reader, &hit, column, &figure, err))
            return false;
        *table_at(table, row, column) = value_of(table, trace, column, figure);
    }
    table_at(table, row, INSTANCE_DURATION)->is_estimate = state_is_sampled(trace, state);
    table_at(table, row, INSTANCE_SELF)->is_estimate = state_is_sampled(trace, state);
    return true;
}

/* By thread and time, so that neighbours share what is unpacked. */
static bool fill_rows(const struct analysis_request *request, struct table *table, struct hit *hits,
                      struct error *err)
{
    size_t *rows = xcalloc(table->row_count, sizeof *rows), unfinished = 0;
    int64_t shortest = INT64_MAX;
    const struct trace *trace = store_trace(request->store);
    for (size_t i = 0; i < table->row_count; i++) {
        rows[i] = i;
        shortest = MIN(shortest, hits[i].interval.end - hits[i].interval.begin);
        unfinished += (trace->kinds[hits[i].interval.kind].flags & KIND_UNFINISHED) != 0;
    }
    table->digits = digits_to_show(request, shortest);
    if (unfinished)
        table_add_note(table, "%s of these never ended, and count until the last sign of life.",
                       format_count(unfinished).text);
    qsort_r(rows, table->row_count, sizeof *rows, compare_places, hits);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = true;
    for (size_t i = 0; ok && i < table->row_count; i++)
        ok = fill_row(table, rows[i], hits[rows[i]], trace, reader, err);
    store_give_back(reader);
    free(rows);
    return ok;
}

static bool report_none(const struct analysis_request *request, table_list *tables,
                        struct error *err)
{
    const struct condition *where = request->selection.where;
    struct buffer reason = {0};
    if (where && where->fault)
        buffer_add_string(&reason, where->fault);
    else
        buffer_printf(&reason, "no shown interval in the window%s",
                      where || request->state ? " matches" : "");
    if (where)
        condition_advise(where, &reason);
    struct table *table = report_table("instances", 0, instance_columns, err);
    if (table)
        table_add_note(table, "n/a: %s", buffer_string(&reason));
    buffer_free(&reason);
    return table_list_add(tables, table);
}

static bool add_list(const struct analysis_request *request, struct instance_order order,
                     hit_list *hits, size_t limit, table_list *tables, struct error *err)
{
    struct table *table = report_table("instances", MIN(hits->count, limit), instance_columns, err);
    if (!table_list_add(tables, table))
        return false;
    table_add_note(table, "%s %s, by %s %s.", hits->count > limit ? "Only the first" : "All",
                   format_count(table->row_count).text, order.falls ? "falling" : "rising",
                   instance_columns[order.column]);
    return fill_rows(request, table, hits->items, err);
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    size_t limit = request->limit ? request->limit : USUAL_INSTANCES;
    struct instance_order order;
    hit_list hits = {0};
    bool ok = choose_order(request, &order, err) &&
              instances_find(request, order, limit + 1, &hits, err) &&
              (hits.count ? add_list(request, order, &hits, limit, tables, err)
                          : report_none(request, tables, err));
    free(hits.items);
    return ok;
}

const struct report instances_report = {"instances", "single intervals, longest first", compute,
                                        .takes_condition = true};
