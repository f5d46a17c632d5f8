/* The store's queries under a selection's condition. */
#include "layup/analysis/condition.h"

#include "in_view.h"
#include "layup/store/running.h"

enum { BATCH = 256 };

struct sieve {
    struct store *store;
    struct checker checker;
    const struct scan *asked;
    struct scan scan;
    interval_visitor *visit;
    void *context;
};

/* `self` is the whole exclusive time, which a scan that clips does not give at its edges. */
static bool passes(struct sieve *sieve, const struct interval *interval)
{
    struct checker *checker = &sieve->checker;
    const struct scan *scan = &sieve->scan;
    struct interval whole = *interval;
    if (checker->condition->needs_exclusive && scan->exclusive == EXCLUSIVE_IN_WINDOW &&
        (whole.begin < scan->window.from || whole.end > scan->window.to)) {
        struct store_reader *reader = store_take_reader(sieve->store, NULL);
        bool is_found;
        checker->has_failed |= !store_find(reader, scan->thread, interval->index, FORWARD, NULL,
                                           &whole, &is_found, checker->err);
        store_give_back(reader);
    }
    return checker_fits(checker, scan->thread, &whole);
}

static bool sift_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct sieve *sieve = context;
    bool goes_on = true;
    for (size_t next = 0; goes_on && next < count;) {
        struct interval kept[BATCH];
        size_t found = 0;
        for (; next < count && found < BATCH; next++)
            if (passes(sieve, &intervals[next]))
                kept[found++] = intervals[next];
        goes_on =
            !sieve->checker.has_failed && (!found || sieve->visit(sieve->context, kept, found));
    }
    sieve->scan.shortest = MAX(sieve->scan.shortest, sieve->asked->shortest);
    return goes_on;
}

bool scan_where(const struct analysis_request *request, struct store_reader *reader,
                const struct scan *scan, interval_visitor *visit, void *context, struct error *err)
{
    const struct condition *where = request->selection.where;
    if (!where)
        return store_scan(reader, scan, visit, context, err);
    if (!where->threads[scan->thread])
        return true;
    struct sieve sieve = {request->store, {where, reader, .err = err}, scan, *scan, visit, context};
    sieve.scan.kinds = scan->kinds ? scan->kinds : where->kinds;
    sieve.scan.shortest = MAX(scan->shortest, where->shortest);
    if (where->needs_exclusive && scan->exclusive == EXCLUSIVE_UNWANTED)
        sieve.scan.exclusive = EXCLUSIVE_WHOLE;
    bool ok = store_scan(reader, &sieve.scan, sift_intervals, &sieve, err);
    checker_free(&sieve.checker);
    return ok && !sieve.checker.has_failed;
}

bool scan_running_where(const struct analysis_request *request, struct store_reader *reader,
                        uint32_t thread, struct range window, interval_visitor *visit,
                        void *context, struct error *err)
{
    const struct condition *where = request->selection.where;
    uint32_t kind;
    if (!where)
        return store_scan_running(reader, thread, window, visit, context, err);
    if (!store_running_kind(reader, thread, &kind, err))
        return false;
    if (kind == NO_ID || !where->threads[thread] || !where->kinds[kind])
        return true;
    struct scan scan = {.thread = thread};
    struct sieve sieve = {request->store, {where, reader, .err = err}, &scan, scan, visit, context};
    bool ok = store_scan_running(reader, thread, window, sift_intervals, &sieve, err);
    checker_free(&sieve.checker);
    return ok;
}

/* ---- Sums ---- */

struct summing {
    const struct trace *trace;
    const bool *kinds;
    bin_sums_visitor *visit;
    void *context;
    size_t bin, bins;
    struct range time; /* of the bin */
    bool goes_on;
};

static bool sift_sums(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    const struct summing *summing = context;
    for (size_t i = 0; i < count; i++)
        if (summing->kinds[sums[i].kind] && !summing->visit(summing->context, bin, &sums[i], 1))
            return false;
    return true;
}

static bool sum_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct summing *summing = context;
    for (const struct interval *at = intervals; at < intervals + count && summing->goes_on; at++) {
        /* A bin that ends with the run is also given that instant, which belongs to the next. */
        if (at->begin == summing->time.to && summing->bin + 1 < summing->bins)
            continue;
        bool is_running = trace_is_derived(summing->trace, at->kind);
        int64_t part = range_length(part_in_window(at, summing->time));
        struct bin_sums sums = {.kind = at->kind,
                                .exclusive = is_running ? part : at->exclusive,
                                .inclusive = part,
                                .count = !is_running && at->begin >= summing->time.from,
                                .shortest = at->end - at->begin,
                                .longest = at->end - at->begin};
        summing->goes_on = summing->visit(summing->context, summing->bin, &sums, 1);
    }
    return summing->goes_on;
}

bool sums_where(const struct analysis_request *request, struct store_reader *reader,
                uint32_t thread, struct range window, size_t bins, enum running_use running,
                bin_sums_visitor *visit, void *context, struct error *err)
{
    const struct condition *where = request->selection.where;
    struct summing summing = {store_trace(request->store),
                              where ? where->kinds : NULL,
                              visit,
                              context,
                              .bins = bins,
                              .goes_on = true};
    if (where && !where->threads[thread])
        return true;
    if (!where || where->is_by_kind)
        return (running == WITH_RUNNING ? store_sums_with_running : store_bin_sums)(
            reader, thread, window, bins, where ? sift_sums : visit, where ? &summing : context,
            err);

    bool ok = true;
    for (; ok && summing.goes_on && summing.bin < bins; summing.bin++) {
        summing.time = (struct range){range_edge(window, summing.bin, bins),
                                      range_edge(window, summing.bin + 1, bins)};
        struct scan scan = {thread, summing.time, .exclusive = EXCLUSIVE_IN_WINDOW};
        ok =
            scan_where(request, reader, &scan, sum_intervals, &summing, err) &&
            (running == WITHOUT_RUNNING || scan_running_where(request, reader, thread, summing.time,
                                                              sum_intervals, &summing, err));
    }
    return ok;
}

bool refuse_condition(const struct selection *selection, const char *what, struct error *err)
{
    return !selection->where ||
           fail_as(err, ERROR_USAGE,
                   "%s cannot take the condition '%.200s'; drop it, and narrow by time, rows or "
                   "hidden states",
                   what, selection->where->text);
}
