/* Counts and bytes from rank to rank. */
#include "analysis/core/in_view.h"
#include "analysis/waits/rank_times.h"

#include "layup/analysis/report.h"

/* Past this many ranks, neighbours share a row and a column. */
enum { SIDE_LIMIT = 512 };

struct traffic {
    int64_t count, bytes, sized; /* the last: how many gave their size */
};

struct matrix {
    const struct analysis_request *request;
    const struct trace *trace;
    size_t side, ranks_per_line;
    struct traffic *cells;
    struct label *firsts; /* each line's first message */
};

static bool count_message(void *context, const struct arrow *arrow, bool at_head)
{
    struct matrix *matrix = context;
    uint32_t receiver = matrix->trace->threads[arrow->head.thread].rank;
    if (at_head || arrow->type != ARROW_MESSAGE || receiver == NO_ID)
        return true;
    size_t line = matrix->trace->threads[arrow->tail.thread].rank / matrix->ranks_per_line;
    struct traffic *cell = &matrix->cells[line * matrix->side + receiver / matrix->ranks_per_line];
    cell->count++;
    if (detail_has(&arrow->detail, FIELD_BYTES) && arrow->detail.fields[FIELD_BYTES] >= 0) {
        cell->sized++;
        cell->bytes = sum_add(cell->bytes, arrow->detail.fields[FIELD_BYTES]);
    }
    if (matrix->firsts[line].thread == NO_ID)
        matrix->firsts[line] =
            (struct label){"", NO_ID, arrow->tail.thread, {arrow->tail.time, arrow->tail.time + 1}};
    return true;
}

static bool count_line(void *context, unsigned worker, struct store_reader *reader, size_t line,
                       struct error *err)
{
    (void)worker;
    struct matrix *matrix = context;
    const struct trace *trace = matrix->trace;
    const struct selection *selection = &matrix->request->selection;
    matrix->firsts[line] = (struct label){"", NO_ID, NO_ID, {0, 0}};
    for (uint32_t thread = 0; thread < trace->all_thread_count; thread++) {
        const struct thread *about = &trace->threads[thread];
        if (!about->arrow_end_count || about->rank == NO_ID ||
            about->rank / matrix->ranks_per_line != line)
            continue;
        if (thread_is_shown(trace, selection, thread) &&
            !store_arrows(reader, thread, selection->window, count_message, matrix, err))
            return false;
    }
    return true;
}

static struct label line_label(const struct matrix *matrix, size_t line, struct arena *arena)
{
    const struct rank *first = &matrix->trace->ranks[line * matrix->ranks_per_line];
    const struct rank *last =
        &matrix->trace
             ->ranks[MIN((line + 1) * matrix->ranks_per_line, matrix->trace->rank_count) - 1];
    const char *text = first == last ? arena_copy(arena, text_of(first->label))
                                     : arena_printf(arena, "%s-%s", first->label, last->label);
    return (struct label){text, NO_ID, first->first_thread, {0, 0}};
}

static struct table *matrix_table(const struct matrix *matrix, bool of_bytes, struct error *err)
{
    struct table *table =
        table_new(of_bytes ? "messages/bytes" : "messages", matrix->side, matrix->side, err);
    if (!table)
        return NULL;
    for (size_t line = 0; line < matrix->side; line++) {
        table->rows[line] = table->columns[line] = line_label(matrix, line, &table->arena);
        if (matrix->firsts[line].thread != NO_ID) {
            table->rows[line].thread = matrix->firsts[line].thread;
            table->rows[line].time = matrix->firsts[line].time;
        }
    }
    bool lacks_sizes = false;
    for (size_t i = 0; i < matrix->side * matrix->side; i++) {
        const struct traffic *cell = &matrix->cells[i];
        if (of_bytes && cell->sized < cell->count)
            lacks_sizes = true;
        else
            table->values[i] = count_value(of_bytes ? cell->bytes : cell->count);
    }
    table_add_note(table, "%s sent in the window, from the row's rank to the column's.",
                   of_bytes ? "Bytes" : "Messages");
    if (lacks_sizes)
        table_add_note(table, "n/a: where the trace does not give every message's size");
    return table;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    if (!trace->arrow_count || !trace->rank_count)
        return report_unavailable(tables, "messages", "the trace has no messages", err);
    struct matrix matrix = {.request = request,
                            .trace = trace,
                            .ranks_per_line = (trace->rank_count + SIDE_LIMIT - 1) / SIDE_LIMIT};
    matrix.side = (trace->rank_count + matrix.ranks_per_line - 1) / matrix.ranks_per_line;
    matrix.cells = xcalloc(matrix.side * matrix.side, sizeof *matrix.cells);
    matrix.firsts = xcalloc(matrix.side, sizeof *matrix.firsts);
    bool ok = store_run(request->store, request->jobs, request->cancel, matrix.side, count_line,
                        &matrix, err);
    bool has_any = false;
    for (size_t line = 0; ok && line < matrix.side; line++)
        has_any |= matrix.firsts[line].thread != NO_ID;
    if (has_any)
        ok = table_list_add(tables, matrix_table(&matrix, false, err)) &&
             table_list_add(tables, matrix_table(&matrix, true, err));
    else if (ok)
        ok = report_unavailable(tables, "messages", "no message was sent in the window", err);
    free(matrix.cells);
    free(matrix.firsts);
    return ok;
}

const struct report messages_report = {"messages", "counts and bytes from rank to rank", compute,
                                       .applies = applies_to_messages};
