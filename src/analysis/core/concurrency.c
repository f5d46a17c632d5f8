#include "layup/analysis/concurrency.h"

#include "busy_time.h"

#include <pthread.h>

/* Busy time as so many whole bins and a rest, which neither overflows nor depends on the order of
 * adding. */
struct bin_load {
    int64_t length, whole, rest;
};

struct census {
    const struct trace *trace;
    const struct selection *selection;
    const bool *labels;
    size_t bins;
    struct bin_load *loads;
    pthread_mutex_t lock; /* of the loads */
    int64_t *of_cpus;     /* the busy times of all rows, or NULL */
};

static void add_busy_time(struct bin_load *load, int64_t time)
{
    if (time > 0 && time >= load->length - load->rest) {
        load->whole++;
        time -= load->length;
    }
    load->rest += time;
}

static bool count_row(void *context, unsigned worker, struct store_reader *reader, size_t item,
                      struct error *err)
{
    (void)worker;
    struct census *census = context;
    if (!row_in_view(census->selection, item))
        return true;
    int64_t *busy = xcalloc(census->bins, sizeof *busy);
    const struct row *row = &census->trace->rows[census->selection->view].items[item];
    if (census->of_cpus)
        memcpy(busy, census->of_cpus + item * census->bins, census->bins * sizeof *busy);
    bool ok = census->of_cpus || row_busy_time(reader, census->trace, census->selection, row,
                                               census->labels, census->bins, busy, err);
    pthread_mutex_lock(&census->lock);
    for (size_t bin = 0; bin < census->bins; bin++)
        add_busy_time(&census->loads[bin], busy[bin]);
    pthread_mutex_unlock(&census->lock);
    free(busy);
    return ok;
}

bool concurrency_compute(const struct analysis_request *request, const struct classes *classes,
                         size_t bins, double *busy_rows, struct error *err)
{
    if (bins == 0)
        return true;
    struct bin_load *loads = xcalloc(bins, sizeof *loads);
    struct range window = request->selection.window;
    for (size_t bin = 0; bin < bins; bin++)
        loads[bin].length = range_edge(window, bin + 1, bins) - range_edge(window, bin, bins);

    bool *labels =
        classes ? classes_select(classes, store_trace(request->store), CLASS_ANNOTATION) : NULL;
    struct census census = {
        store_trace(request->store),      &request->selection, labels, bins, loads,
        .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t rows = census.trace->rows[request->selection.view].count;
    bool ok = true;
    if (request->selection.view == VIEW_NODE_CPU && rows * bins <= TABLE_CELL_LIMIT) {
        census.of_cpus = cpu_busy_times(request, bins, err);
        ok = census.of_cpus != NULL;
    }
    ok = ok && run_in_view(request, rows, count_row, &census, err);
    free(census.of_cpus);
    for (size_t bin = 0; bin < bins; bin++)
        busy_rows[bin] =
            (double)loads[bin].whole + (double)loads[bin].rest / (double)MAX(loads[bin].length, 1);
    pthread_mutex_destroy(&census.lock);
    free(loads);
    free(labels);
    return ok;
}

bool device_busy_shares(const struct analysis_request *request, const struct classes *classes,
                        uint32_t stream, size_t bins, double *shares, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct range window = request->selection.window;
    ARRAY(uint32_t) streams = {0};
    for (uint32_t i = stream;
         i < trace->thread_count && share_device(&trace->threads[stream], &trace->threads[i]); i++)
        ARRAY_PUSH(&streams, i);
    struct row row = {.cpu = NO_CPU, .threads = streams.items, .thread_count = streams.count};
    bool *labels = classes_select(classes, trace, CLASS_ANNOTATION);
    int64_t *busy = xcalloc(bins, sizeof *busy);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = row_busy_time(reader, trace, &request->selection, &row, labels, bins, busy, err);
    for (size_t bin = 0; bin < bins; bin++)
        shares[bin] = (double)busy[bin] / (double)MAX(1, range_edge(window, bin + 1, bins) -
                                                             range_edge(window, bin, bins));
    store_give_back(reader);
    free(busy);
    free(labels);
    free(streams.items);
    return ok;
}

size_t concurrency_most(const struct analysis_request *request)
{
    size_t shown = 0;
    for (size_t i = 0; i < store_trace(request->store)->rows[request->selection.view].count; i++)
        shown += row_in_view(&request->selection, i);
    return shown;
}
