/* For each collective and group: its transfer, its wait and its bandwidth. */
#include "matched_report.h"

#include <inttypes.h>

struct tally {
    const char *name;
    enum operation operation;
    uint32_t size;
    bool has_lengths, has_waits;
    int64_t calls, transfer, wait;
    double bytes, measured; /* and the transfer of the calls that give their bytes */
    struct label evidence;
    int64_t costliest;
};

struct tallies {
    struct names names;
    ARRAY(struct tally) items;
};

/* Groups that differ only in the kernel that NCCL chose, or in its stream, share a row. */
static struct tally *tally_of(struct tallies *tallies, const struct matching *matching,
                              const struct collective_group *group)
{
    const struct trace *trace = matching->trace;
    uint32_t size = MAX(group->size, group->members);
    bool has_lengths = group->matched || group->members == 1;
    bool is_mpi = matching->classes->of_kind[group->kind] & CLASS_MPI;
    struct buffer name = {0};
    buffer_add_string(&name, is_mpi || !group->operation
                                 ? trace->states[trace_state_of(trace, group->kind)].name
                                 : operation_name(group->operation));
    if (*group->name)
        buffer_printf(&name, ", group %s", group->name);
    else if (group->has_communicator && group->communicator)
        buffer_printf(&name, ", communicator %" PRId64, group->communicator);
    if (!has_lengths)
        buffer_add_string(&name, ", unmatched");
    uint32_t row = names_add(&tallies->names, buffer_text(&name));
    buffer_free(&name);
    if (row == tallies->items.count)
        ARRAY_PUSH(&tallies->items, (struct tally){tallies->names.texts.items[row].data,
                                                   group->operation, .has_lengths = has_lengths});
    struct tally *tally = &tallies->items.items[row];
    tally->size = MAX(tally->size, size);
    tally->has_waits |= group->matched > 0;
    return tally;
}

static void add_group(struct tallies *tallies, const struct analysis_request *request,
                      struct collective_pages *pages, uint32_t id)
{
    const struct matching *matching = pages->matching;
    const struct collective_group *group = &matching->group.items[id];
    const struct selection *selection = &request->selection;
    uint32_t state = trace_state_of(matching->trace, group->kind);
    struct tally *tally = NULL;
    if (selection->hidden_states && selection->hidden_states[state])
        return;
    for (uint64_t i = 0; i < (group->matched ? group->matched : group->most); i++) {
        const struct collective *one = collective_at(pages, id, i);
        if (one->shortest.to < selection->window.from || one->shortest.from >= selection->window.to)
            continue;
        tally = tally ? tally : tally_of(tallies, matching, group);
        int64_t transfer = range_length(one->shortest);
        int64_t wait = one->total == SUM_OVERFLOW ? SUM_OVERFLOW
                                                  : one->total - transfer * (int64_t)one->members;
        if (tally->calls++ == 0 || one->total > tally->costliest) {
            tally->costliest = one->total;
            tally->evidence = (struct label){"", NO_ID, one->shortest_thread, one->shortest};
        }
        tally->transfer = sum_add(tally->transfer, transfer);
        tally->wait = sum_add(tally->wait, wait);
        if (one->bytes > 0) {
            tally->bytes +=
                (double)one->bytes *
                operation_size_factor(group->operation, MAX(group->size, group->members));
            tally->measured += (double)transfer;
        }
    }
}

static int compare_costliest_first(const void *a, const void *b)
{
    const struct tally *x = a, *y = b;
    int order = COMPARE(y->has_lengths, x->has_lengths);
    order = order ? order : COMPARE(sum_add(y->transfer, y->wait), sum_add(x->transfer, x->wait));
    return order ? order : natural_compare(x->name, y->name);
}

static struct value whole_value(double number)
{
    return number > 0 && number < (double)TIME_LIMIT ? count_value((int64_t)(number + 0.5))
                                                     : (struct value){0};
}

static struct table *table_of(const struct tallies *tallies, const struct matching *matching,
                              struct error *err)
{
    static const char *const columns[] = {"transfer", "wait",  "calls", "ranks",
                                          "bytes",    "algbw", "busbw", NULL};
    struct table *table = report_table("collectives", tallies->items.count, columns, err);
    if (!table)
        return NULL;
    bool is_partial = false;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct tally *tally = &tallies->items.items[i];
        table->rows[i] = tally->evidence;
        table->rows[i].text = arena_copy(&table->arena, text_of(tally->name));
        struct value *cells = table_at(table, i, 0);
        cells[2] = count_value(tally->calls);
        if (tally->size > 1 || tally->has_waits)
            cells[3] = count_value(tally->size);
        cells[4] = whole_value(tally->bytes);
        if (!tally->has_lengths)
            continue;
        cells[0] = time_value(tally->transfer);
        if (tally->has_waits)
            cells[1] = time_value(tally->wait);
        double rate =
            tally->measured > 0 ? tally->bytes / tally->measured * (double)NS_PER_SECOND : 0;
        cells[5] = whole_value(rate);
        cells[6] = whole_value(rate * operation_bus_factor(tally->operation, tally->size));
        is_partial |= !tally->has_waits;
        cells[0].is_estimate = !tally->has_waits;
        /* A member of a rooted collective may leave as soon as it has handed over its bytes. */
        cells[5].is_estimate = cells[6].is_estimate =
            !tally->has_waits || tally->operation >= OPERATION_BROADCAST;
    }
    table_add_note(
        table, "Over all ranks, shown or not. transfer: the shortest member's length. wait: the "
               "others' excess. algbw: bytes a second of transfer. busbw: the same for one "
               "link, as nccl-tests defines it.");
    if (is_partial)
        table_add_note(table,
                       "Estimates: with only one member in the trace, transfer includes its waits. "
                       "Open the files of all ranks together.");
    matching_add_notes(matching, table);
    return table;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct matching *matching = analysis_matching(request, err);
    if (!matching)
        return false;
    struct tallies tallies = {0};
    struct collective_pages pages = {.matching = matching, .err = err};
    for (uint32_t id = 0; id < matching->group.count; id++)
        add_group(&tallies, request, &pages, id);
    ARRAY_SORT(&tallies.items, compare_costliest_first);
    bool ok = collective_pages_close(&pages) &&
              (tallies.items.count ? table_list_add(tables, table_of(&tallies, matching, err))
                                   : report_unavailable(tables, "collectives",
                                                        "no collective lies in the window", err));
    names_free(&tallies.names);
    free(tallies.items.items);
    return ok;
}

static bool applies(const struct trace *trace, unsigned classes)
{
    (void)trace;
    return classes & (CLASS_ALL_TO_ALL | CLASS_BROADCAST | CLASS_REDUCE | CLASS_EXCHANGE);
}

const struct report collectives_report = {
    "collectives", "each collective's transfer, wait and bandwidth", compute, .applies = applies};
