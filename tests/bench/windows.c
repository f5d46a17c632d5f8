/* Times the panes that rest on matching, for new windows of a trace that has been analysed once.
 * Prints "NAME_DIVISOR MILLISECONDS": the median for windows of 1 / DIVISOR of the run. */
#include "layup/analysis/context.h"
#include "layup/analysis/findings.h"
#include "layup/analysis/report.h"
#include "layup/base/workers.h"
#include "layup/import/import.h"

#include <stdio.h>

enum { PLACES = 5 };

static bool compute(const char *name, const struct analysis_request *request, struct error *err)
{
    struct findings findings = {0};
    table_list tables = {0};
    bool ok = report_named(name) ? report_compute(report_named(name), request, &tables, err)
                                 : findings_compute(request, &findings, err);
    findings_free(&findings);
    table_list_free(&tables);
    return ok;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static bool time_windows(const char *name, int64_t divisor, struct analysis_request request,
                         struct error *err)
{
    int64_t span = store_trace(request.store)->span, length = span / divisor, times[PLACES];
    for (size_t i = 0; i < PLACES; i++) {
        int64_t from = range_edge((struct range){0, span - length}, 2 * i + 1, 2 * PLACES);
        request.selection.window = (struct range){from, from + length};
        int64_t start = monotonic_ns();
        if (!compute(name, &request, err))
            return false;
        times[i] = monotonic_ns() - start;
    }
    qsort(times, PLACES, sizeof *times, compare_times);
    int64_t median = times[PLACES / 2];
    printf("%s_%d %.0f\n", name, (int)divisor, (double)median / 1e6);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc % 2) {
        fputs("usage: bench-windows TRACE REPORT|findings DIVISOR...\n", stderr);
        return 2;
    }
    struct error err;
    const char *path = argv[1];
    struct store *store =
        import_open(&(struct import_request){.paths = &path, .path_count = 1}, &err);
    struct analysis_request request = {.store = store,
                                       .jobs = workers_default(),
                                       .digits = -1,
                                       .context = store ? analysis_context_new(store) : NULL};
    bool ok = store != NULL;
    for (int i = 2; ok && i < argc; i += 2)
        ok = time_windows(argv[i], MAX(1, strtol(argv[i + 1], NULL, 10)), request, &err);
    if (!ok)
        fprintf(stderr, "bench-windows: %s\n", err.message);
    analysis_context_free(request.context);
    store_close(store);
    return !ok;
}
