#include "layup/analysis/row_times.h"

#include "layup/analysis/condition.h"

struct adding {
    const struct analysis_request *request;
    const struct trace *trace;
    const struct selection *selection;
    const uint8_t *column_of_state;
    size_t columns;
    int64_t *times; /* of all rows, or of the one in hand */
    int32_t cpu;
};

static bool add_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    (void)bin;
    const struct adding *adding = context;
    const bool *hidden = adding->selection->hidden_states;
    for (size_t i = 0; i < count; i++) {
        const struct kind *kind = &adding->trace->kinds[all_sums[i].kind];
        size_t column = adding->column_of_state[kind->state];
        if (column < adding->columns && !(hidden && hidden[kind->state]) &&
            (adding->cpu == NO_CPU || adding->cpu == kind->cpu))
            adding->times[column] = sum_add(adding->times[column], all_sums[i].exclusive);
    }
    return true;
}

static bool add_row(void *context, unsigned worker, struct store_reader *reader, size_t item,
                    struct error *err)
{
    (void)worker;
    struct adding adding = *(const struct adding *)context;
    const struct selection *selection = adding.selection;
    if (selection->rows && !selection->rows[item])
        return true;
    const struct row *row = &adding.trace->rows[selection->view].items[item];
    adding.times += item * adding.columns;
    adding.cpu = row->cpu;
    for (size_t i = 0; i < row->thread_count; i++)
        if (!sums_where(adding.request, reader, row->threads[i], selection->window, 1, WITH_RUNNING,
                        add_bin_sums, &adding, err))
            return false;
    return true;
}

int64_t *row_times(const struct analysis_request *request, const uint8_t *column_of_state,
                   size_t columns, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    size_t count = trace->rows[request->selection.view].count;
    struct adding adding = {
        request,         trace,   &request->selection,
        column_of_state, columns, .times = xcalloc(count * columns, sizeof *adding.times)};
    if (store_run(request->store, request->jobs, request->cancel, count, add_row, &adding, err))
        return adding.times;
    free(adding.times);
    return NULL;
}
