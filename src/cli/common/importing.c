#include "importing.h"

#include "console.h"
#include "interruption.h"
#include "progress.h"

#include "layup/analysis/clocks.h"
#include "layup/base/workers.h"

#include <unistd.h>

static void show_progress(void *context, const struct import_progress *progress)
{
    (void)context;
    progress_show(progress);
}

static void show_notice(void *context, const char *message)
{
    (void)context;
    progress_erase();
    console_warning("%s", message);
}

/* The recorder notes only each node's wall clock, so recordings are aligned without being asked. */
static bool measure_clocks(struct store *store, const struct import_request *request,
                           struct corrections *corrections, struct error *err)
{
    const struct trace *trace = store_trace(store);
    bool is_asked = request->alignment == ALIGN_MESSAGES, is_recording = trace->node_count > 1;
    for (size_t i = 0; i < trace->source_count; i++)
        is_recording &=
            !*trace->sources[i].format || source_has(&trace->sources[i], TRAIT_NODE_CLOCKS);
    return !(is_asked || is_recording) ||
           clocks_measure(store, !is_asked, request->jobs, request->cancel, corrections, err);
}

struct import_request import_request_from(const struct options *options)
{
    return (struct import_request){
        .paths = options->paths.items,
        .path_count = options->paths.count,
        .reading = options->reading,
        .alignment = options->alignment,
        .jobs = options->jobs,
        .refresh = options->refresh,
        .byte_budget = options->byte_budget,
        .measure_clocks = measure_clocks,
    };
}

struct store *open_aligned(const struct import_request *request, struct error *err)
{
    struct store *store = import_open(request, err);
    unsigned jobs = request->jobs ? request->jobs : workers_default();
    if (!store || request->alignment != ALIGN_MESSAGES ||
        clocks_align(store, jobs, request->cancel, err))
        return store;
    store_close(store);
    return NULL;
}

struct import_request importing_begin(const struct options *options)
{
    struct import_request request = import_request_from(options);
    request.cancel = interruption_defer();
    request.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    request.notice = show_notice;
    return request;
}

void importing_end(void)
{
    progress_erase();
    interruption_allow();
}
