/* Each device's peak of memory, and the operators that hold the highest. */
#include "analysis/device/memory_use.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

#include <inttypes.h>

static const char *place_name(const struct trace *trace, const struct memory_use *use,
                              struct arena *arena)
{
    const char *name = use->device < 0 ? "host" : arena_printf(arena, "GPU %" PRId64, use->device);
    return trace->rank_count > 1
               ? arena_printf(arena, "rank %s %s", trace->ranks[use->rank].label, name)
               : name;
}

static struct table *peaks_table(const struct trace *trace, const memory_use_list *uses,
                                 struct error *err)
{
    static const char *const columns[] = {"peak",     "reserved", "at end", "peak at",
                                          "operator", "module",   NULL};
    struct table *table = report_table("memory", uses->count, columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < uses->count; i++) {
        const struct memory_use *use = &uses->items[i];
        table->rows[i] = use->at;
        table->rows[i].text = place_name(trace, use, &table->arena);
        struct value *cells = table_at(table, i, 0);
        cells[0] = count_value(use->peak);
        if (use->reserved)
            cells[1] = count_value(use->reserved);
        cells[2] = count_value(use->last);
        cells[3] = time_value(use->time);
        if (use->at.state != NO_ID)
            cells[4] = text_value(table, trace->states[use->at.state].name);
        if (use->module != NO_ID)
            cells[5] = text_value(table, module_name(trace->states[use->module].name));
    }
    table_add_note(table,
                   "Bytes. peak: the most in tensors. reserved: the most that the allocator took "
                   "from the device. The host's count only from the start of the profile.");
    return table;
}

static struct table *holdings_table(const struct trace *trace, const struct memory_use *use,
                                    const holding_list *holdings, struct error *err)
{
    static const char *const columns[] = {"bytes", "share", "blocks", NULL};
    int64_t earlier = use->peak;
    for (size_t i = 0; i < holdings->count; i++)
        earlier -= MIN(earlier, holdings->items[i].bytes);
    struct table *table =
        report_table("memory/peak", holdings->count + (earlier > 0), columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct holding *holding = i < holdings->count ? &holdings->items[i] : NULL;
        int64_t bytes = holding ? holding->bytes : earlier;
        *table_at(table, i, 0) = count_value(bytes);
        *table_at(table, i, 1) = share_value((double)bytes, (double)use->peak);
        table->rows[i].text = "(before the profile)";
        if (!holding)
            continue;
        *table_at(table, i, 2) = count_value(holding->blocks);
        table->rows[i] = holding->evidence;
        table->rows[i].text =
            holding->state == NO_ID
                ? "(no operator)"
                : arena_copy(&table->arena, text_of(trace->states[holding->state].name));
    }
    table_add_note(table, "The operators that allocated what %s held at its peak of %s.",
                   place_name(trace, use, &table->arena),
                   format_size((uint64_t)MAX(use->peak, 0)).text);
    return table;
}

static bool add_tables(const struct analysis_request *request, const struct classes *classes,
                       const memory_use_list *uses, table_list *tables, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    const struct memory_use *highest = uses->items;
    for (const struct memory_use *use = highest; use < uses->items + uses->count; use++) {
        int order = COMPARE(use->device >= 0, highest->device >= 0);
        highest = order > 0 || (order == 0 && use->peak > highest->peak) ? use : highest;
    }
    holding_list holdings = {0};
    bool ok = table_list_add(tables, peaks_table(trace, uses, err)) &&
              memory_holdings(request, classes, highest, &holdings, err) &&
              table_list_add(tables, holdings_table(trace, highest, &holdings, err));
    free(holdings.items);
    return ok;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct classes *classes = analysis_classes(request, err);
    memory_use_list uses = {0};
    bool ok = classes && memory_uses_compute(request, classes, &uses, err) &&
              (uses.count ? add_tables(request, classes, &uses, tables, err)
                          : report_unavailable(tables, "memory",
                                               "no allocation is recorded; PyTorch's profiler "
                                               "records them with profile_memory=True",
                                               err));
    free(uses.items);
    return ok;
}

static bool applies(const struct trace *trace, unsigned classes)
{
    (void)classes;
    return trace_find_state(trace, "[memory]") != NO_ID;
}

const struct report memory_report = {"memory",
                                     "each GPU's peak of memory, and the operators that hold it",
                                     compute, .applies = applies};
