/* What the viewer asks about waits. */
#include "shared.h"

#include "analysis/waits/path.h"

struct forwarding {
    struct range window;
    wait_visitor *visit;
    void *context;
    bool goes_on;
};

static bool forward_wait(void *context, const struct logged_call *call)
{
    struct forwarding *forwarding = context;
    if (common_length(call->wait.time, forwarding->window) > 0)
        forwarding->goes_on = forwarding->visit(forwarding->context, &call->wait);
    return forwarding->goes_on;
}

bool waits_visit(const struct analysis_request *request, const uint32_t *threads, size_t count,
                 wait_visitor *visit, void *context, struct error *err)
{
    const struct wait_log *log = analysis_wait_log(request, err);
    struct forwarding forwarding = {request->selection.window, visit, context, true};
    struct track_reader reader = {0};
    bool ok = log != NULL;
    for (size_t i = 0; ok && forwarding.goes_on && i < count; i++) {
        if (threads[i] < log->matching->trace->thread_count)
            wait_log_visit(log, &reader, threads[i], forwarding.window, forward_wait, &forwarding,
                           err);
        ok = !is_cancelled(request->cancel) || fail_cancelled(err);
    }
    return track_reader_close(&reader) && ok;
}

/* Of two calls that touch the moment, the later one counts. */
static bool keep_arrival(void *context, const struct logged_call *call)
{
    struct last_arrival *last = context;
    *last = (struct last_arrival){call->members ? call->wait.cause : NO_ID, call->cause_entry,
                                  call->members};
    return true;
}

bool collective_last_arrival(const struct analysis_request *request, uint32_t thread, int64_t time,
                             struct last_arrival *last, struct error *err)
{
    const struct wait_log *log = analysis_wait_log(request, err);
    struct track_reader reader = {0};
    *last = (struct last_arrival){.thread = NO_ID};
    if (log && thread < log->matching->trace->thread_count)
        wait_log_visit(log, &reader, thread, (struct range){time, time}, keep_arrival, last, err);
    return track_reader_close(&reader) && log;
}

struct merging {
    path_stretches *path;
    int64_t grain;
    int64_t longest; /* among those merged into the latest stretch */
};

static void merge_stretch(void *context, struct path_stretch stretch)
{
    struct merging *merging = context;
    path_stretches *path = merging->path;
    struct path_stretch *latest = path->count ? &path->items[path->count - 1] : NULL;
    int64_t length = range_length(stretch.time);
    if (!latest || length >= merging->grain || range_length(latest->time) >= merging->grain) {
        merging->longest = length;
        ARRAY_PUSH(path, stretch);
        return;
    }
    latest->time.from = stretch.time.from;
    if (length > merging->longest) {
        merging->longest = length;
        latest->thread = stretch.thread;
    }
}

bool critical_path_find(const struct analysis_request *request, int64_t grain, path_stretches *path,
                        struct error *err)
{
    const struct wait_log *log = analysis_wait_log(request, err);
    path->count = 0;
    bool ok = log && (matching_lack(log->matching) ||
                      path_visit(log, request->selection.window, merge_stretch,
                                 &(struct merging){path, grain, 0}, err));
    for (size_t i = 0; i < path->count / 2; i++) {
        struct path_stretch later = path->items[i];
        path->items[i] = path->items[path->count - 1 - i];
        path->items[path->count - 1 - i] = later;
    }
    return ok;
}
