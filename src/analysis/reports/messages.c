/* Messages from rank to rank, by size, and the slowest. */
#include "analysis/context/shared.h"
#include "analysis/waits/messaging.h"

#include "layup/analysis/matrix.h"
#include "layup/analysis/report.h"

static struct value bytes_value(struct traffic traffic)
{
    return traffic.sized < traffic.count ? (struct value){0} : count_value(traffic.bytes);
}

static struct table *matrix_table(const struct messaging *messaging, bool of_bytes,
                                  struct error *err)
{
    const struct trace *trace = messaging->trace;
    enum view view = messaging->request->selection.view;
    size_t side = messaging->side, step = messaging->members_per_line;
    struct table *table = table_new(of_bytes ? "messages/bytes" : "messages", side, side, err);
    if (!table)
        return NULL;
    for (size_t line = 0; line < side; line++) {
        table->rows[line] = table->columns[line] =
            matrix_label(trace, view, line * step,
                         MIN((line + 1) * step, matrix_members(trace, view)), &table->arena);
        if (messaging->firsts[line].thread != NO_ID) {
            table->rows[line].thread = messaging->firsts[line].thread;
            table->rows[line].time = messaging->firsts[line].time;
        }
    }
    bool lacks_sizes = false;
    for (size_t i = 0; i < side * side; i++) {
        struct traffic cell = messaging->cells[i];
        lacks_sizes |= of_bytes && cell.sized < cell.count;
        table->values[i] = of_bytes ? bytes_value(cell) : count_value(cell.count);
    }
    bool has_nodes =
        view != VIEW_NODE && trace->node_count > 1 && trace->node_count < trace->rank_count;
    table_add_note(table, "%s sent in the window, from the row's %s to the column's.%s",
                   of_bytes ? "Bytes" : "Messages", view == VIEW_NODE ? "node" : "rank",
                   has_nodes ? " The view node adds them up by node." : "");
    if (lacks_sizes)
        table_add_note(table, "n/a: where the trace does not give every message's size");
    return table;
}

/* A message that arrives before it is sent shows that clocks are a little off. */
static struct value clocked(const struct messaging *messaging, struct value value)
{
    value.is_estimate =
        value.type != VALUE_NONE && messaging->matching->facts.backward_messages > 0;
    return value;
}

static struct value rate_value(int64_t bytes, int64_t ns)
{
    return bytes > 0 && ns > 0 ? real_value((double)bytes * 1000 / (double)ns) : (struct value){0};
}

static struct label place_of(const struct trace *trace, const struct slow_message *message,
                             const char *text)
{
    struct range time = {MIN(message->time.from, message->time.to - 1), message->time.to};
    return (struct label){text, trace_state_of(trace, message->kind), message->arrow.head.thread,
                          time};
}

static void add_time_notes(const struct messaging *messaging, struct table *table)
{
    table_add_note(table, "time: from when no rank was late any more until the arrival. MB/s: only "
                          "of messages that the receiver was waiting for.");
    if (messaging->matching->facts.backward_messages)
        table_add_note(
            table, "~: some messages arrive before they are sent, so the clocks differ a little.");
}

static const char *power_of_two(size_t bits, struct arena *arena)
{
    return arena_printf(arena, "%d%.*s", 1 << bits % 10, bits >= 10, &" KMGTPE"[bits / 10]);
}

static const char *size_name(size_t bits, struct arena *arena)
{
    if (bits == UNKNOWN_SIZE || bits < 2)
        return bits == UNKNOWN_SIZE ? "unknown" : bits ? "1" : "0";
    return arena_printf(arena, "%s to <%s", power_of_two(bits - 1, arena),
                        power_of_two(bits, arena));
}

static struct table *sizes_table(const struct messaging *messaging, struct error *err)
{
    static const char *const columns[] = {"count",   "bytes", "time",  "mean",
                                          "longest", "MB/s",  "timed", NULL};
    const struct size_class *classes = messaging->tallies->classes;
    size_t count = 0;
    for (size_t i = 0; i <= UNKNOWN_SIZE; i++)
        count += classes[i].traffic.count > 0;
    struct table *table = report_table("messages/sizes", count, columns, err);
    if (!table)
        return NULL;
    table->digits = 9;
    for (size_t i = 0, row = 0; i <= UNKNOWN_SIZE; i++) {
        const struct size_class *class = &classes[i];
        if (!class->traffic.count)
            continue;
        struct label *label = &table->rows[row];
        struct value *cells = table_at(table, row++, 0);
        label->text = size_name(i, &table->arena);
        cells[0] = count_value(class->traffic.count);
        cells[1] = bytes_value(class->traffic);
        cells[6] = count_value(class->timed);
        if (!class->timed)
            continue;
        *label = place_of(messaging->trace, &class->longest, label->text);
        cells[2] = clocked(messaging, time_value(class->time));
        cells[3] = clocked(
            messaging,
            time_value(class->time == SUM_OVERFLOW ? SUM_OVERFLOW : class->time / class->timed));
        cells[4] = clocked(messaging, time_value(range_length(class->longest.time)));
        cells[5] = clocked(messaging, rate_value(class->awaited_bytes, class->awaited_time));
    }
    if (lack_of_times(messaging->matching))
        table_add_note(table, "n/a: %s", lack_of_times(messaging->matching));
    else
        add_time_notes(messaging, table);
    return table;
}

static bool add_slowest(const struct messaging *messaging, table_list *tables, struct error *err)
{
    static const char *const columns[] = {"time", "bytes", "MB/s", "tag", "sent at", "call", NULL};
    const struct trace *trace = messaging->trace;
    const struct tally *whole = messaging->tallies;
    const char *lack = lack_of_times(messaging->matching);
    if (!whole->slow_count)
        return report_unavailable(tables, "messages/slowest",
                                  lack ? lack : "no message arrives within an MPI call", err);
    struct table *table = report_table("messages/slowest", whole->slow_count, columns, err);
    if (!table)
        return false;
    table->digits = 9;
    for (size_t i = 0; i < whole->slow_count; i++) {
        const struct slow_message *message = &whole->slowest[i];
        const struct arrow *arrow = &message->arrow;
        table->rows[i] =
            place_of(trace, message,
                     arena_printf(&table->arena, "%s to %s",
                                  trace->ranks[trace->threads[arrow->tail.thread].rank].label,
                                  trace->ranks[trace->threads[arrow->head.thread].rank].label));
        struct value *cells = table_at(table, i, 0);
        cells[0] = clocked(messaging, time_value(range_length(message->time)));
        if (message_bytes(arrow) >= 0)
            cells[1] = count_value(message_bytes(arrow));
        if (message->is_awaited)
            cells[2] =
                clocked(messaging, rate_value(message_bytes(arrow), range_length(message->time)));
        if (detail_has(&arrow->detail, FIELD_TAG))
            cells[3] = count_value(arrow->detail.fields[FIELD_TAG]);
        cells[4] = time_value(arrow->tail.time);
        cells[5] = text_value(table, trace->states[table->rows[i].state].name);
    }
    add_time_notes(messaging, table);
    return table_list_add(tables, table);
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    if (!trace->arrow_count || !trace->rank_count)
        return report_unavailable(tables, "messages", "the trace has no messages", err);
    struct messaging messaging = {request, trace, .matching = analysis_matching(request, err)};
    bool ok = messaging.matching && messaging_compute(&messaging, err);
    if (ok && messaging.has_any)
        ok = table_list_add(tables, matrix_table(&messaging, false, err)) &&
             table_list_add(tables, matrix_table(&messaging, true, err)) &&
             table_list_add(tables, sizes_table(&messaging, err)) &&
             add_slowest(&messaging, tables, err);
    else if (ok)
        ok = report_unavailable(tables, "messages", "no message was sent in the window", err);
    messaging_free(&messaging);
    return ok;
}

const struct report messages_report = {"messages", "rank to rank, by size, and the slowest",
                                       compute, .applies = applies_to_messages};
