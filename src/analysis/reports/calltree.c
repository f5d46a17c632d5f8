/* Time and count for each call path. */
#include "analysis/core/in_view.h"
#include "analysis/waits/rank_times.h"

#include "layup/analysis/calltree.h"
#include "layup/analysis/report.h"

enum { PATH_LIMIT = 1000, NAMES_IN_LABEL = 64, FINEST_PART = 50 };

static void add_notes(struct table *table, const struct analysis_request *request, bool has_lumps)
{
    if (request->state)
        table_add_note(table, "A path reads from the state out to its callers, and the figures are "
                              "the state's. A recursive call belongs to the outermost one.");
    else
        table_add_note(table, "Times are clipped to the window and added up over threads.");
    if (has_lumps)
        table_add_note(table,
                       "At most the %d largest paths are listed; (others) holds the rest. Narrow "
                       "the window or the rows to see them.",
                       PATH_LIMIT);
}

static struct table *table_of(const struct analysis_request *request, const struct calltree *tree,
                              struct error *err)
{
    static const char *const columns[] = {"inclusive", "exclusive", "count", NULL};
    struct table *table = report_table(request->state ? "calltree/callers" : "calltree",
                                       tree->nodes.count, columns, err);
    if (!table)
        return NULL;
    table->digits = digits_to_show(request, range_length(request->selection.window) / FINEST_PART);
    struct buffer path = {0};
    uint32_t root_state = NO_ID;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        root_state = node->depth == 0 ? node->state : root_state;
        buffer_clear(&path);
        calltree_add_path(tree, store_trace(request->store), i, NAMES_IN_LABEL, &path);
        table->rows[i] =
            (struct label){arena_copy(&table->arena, buffer_text(&path)),
                           request->state ? root_state : node->state, node->thread, node->instance};
        *table_at(table, i, 0) = time_value(node->inclusive);
        *table_at(table, i, 1) = time_value(node->exclusive);
        *table_at(table, i, 2) = count_value(node->count);
        if (node->state != NO_ID && state_is_sampled(store_trace(request->store), node->state)) {
            table_at(table, i, 0)->is_estimate = table_at(table, i, 1)->is_estimate = true;
            *table_at(table, i, 2) = (struct value){0}; /* samples do not count calls */
        }
    }
    add_notes(table, request, tree->has_lumps);
    buffer_free(&path);
    return table;
}

/* ---- Two ranks side by side ---- */

struct difference {
    uint32_t state;
    int64_t times[2];
};

static int compare_largest_first(const void *a, const void *b)
{
    const struct difference *x = a, *y = b;
    int order = COMPARE(llabs(y->times[0] - y->times[1]), llabs(x->times[0] - x->times[1]));
    return order ? order : COMPARE(x->state, y->state);
}

static struct table *difference_table(const struct trace *trace,
                                      struct state_spread *const *spreads, struct error *err)
{
    static const char *const columns[] = {"first", "second", "difference", NULL};
    ARRAY(struct difference) rows = {0};
    for (uint32_t state = 0; state < trace->state_count; state++)
        if (spreads[0][state].sum || spreads[1][state].sum)
            ARRAY_PUSH(&rows,
                       (struct difference){state, {spreads[0][state].sum, spreads[1][state].sum}});
    ARRAY_SORT(&rows, compare_largest_first);
    struct table *table = report_table("calltree/difference", rows.count, columns, err);
    for (size_t i = 0; table && i < rows.count; i++) {
        const struct difference *row = &rows.items[i];
        table->rows[i].text = arena_copy(&table->arena, text_of(trace->states[row->state].name));
        table->rows[i].state = row->state;
        for (size_t k = 0; k < table->column_count; k++) {
            *table_at(table, i, k) =
                time_value(k < 2 ? row->times[k] : row->times[0] - row->times[1]);
            table_at(table, i, k)->is_estimate = state_is_sampled(trace, row->state);
        }
    }
    free(rows.items);
    return table;
}

static bool add_difference(const struct analysis_request *request, table_list *tables,
                           struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    bool has_samples = false;
    for (uint32_t state = 0; state < trace->state_count; state++)
        has_samples |= state_is_sampled(trace, state);
    if (request->state || !has_samples || shown_rank_count(trace, &request->selection) != 2)
        return true;
    struct state_spread *spreads[2] = {NULL, NULL};
    const char *labels[2] = {"", ""};
    bool ok = check_total_time(request, err);
    for (uint32_t rank = 0, side = 0; ok && rank < trace->rank_count && side < 2; rank++)
        if (rank_is_shown(trace, &request->selection, rank)) {
            labels[side] = trace->ranks[rank].label;
            ok = (spreads[side++] = spread_of_states(request, rank, rank + 1, NULL, err)) != NULL;
        }
    struct table *table = ok && spreads[1] ? difference_table(trace, spreads, err) : NULL;
    if (table)
        table_add_note(table, "Exclusive time on rank %s, and on rank %s.", labels[0], labels[1]);
    free(spreads[0]);
    free(spreads[1]);
    return table_list_add(tables, table);
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    struct calltree tree;
    bool ok = calltree_compute(request, PATH_LIMIT, &tree, err);
    if (ok && tree.nodes.count == 0)
        ok = report_unavailable(tables, "calltree",
                                request->state ? "no shown interval in the window has that state"
                                               : "no shown interval lies in the window",
                                err);
    else if (ok)
        ok = table_list_add(tables, table_of(request, &tree, err)) &&
             add_difference(request, tables, err);
    calltree_free(&tree);
    return ok;
}

const struct report calltree_report = {
    "calltree", "time and count for each call path, or for a state's callers", .compute = compute};
