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

struct import_request import_request_from(const struct options *options)
{
    return (struct import_request){
        .paths = options->paths.items,
        .path_count = options->paths.count,
        .reading = options->reading,
        .alignment = options->alignment,
        .jobs = options->jobs,
        .refresh = options->refresh,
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
