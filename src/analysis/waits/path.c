#include "path.h"

#include "waits.h"

/* A thread's waits that have a length, in order of time. */
struct releases {
    bool takes_part;
    ARRAY(int64_t) ends;
    ARRAY(uint32_t) causes;
};

struct gathering {
    const struct matching *matching;
    struct releases *threads;
};

static bool keep_wait(void *context, const struct wait *wait)
{
    struct releases *releases = &((struct releases *)context)[wait->thread];
    releases->takes_part = true;
    return range_length(wait->time) == 0 || (ARRAY_PUSH(&releases->ends, wait->time.to) &&
                                             ARRAY_PUSH(&releases->causes, wait->cause));
}

static bool gather_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                        struct error *err)
{
    (void)worker;
    const struct gathering *gathering = context;
    return waits_of_rank(gathering->matching, reader, (uint32_t)rank, keep_wait, gathering->threads,
                         err);
}

/* The last to end among the threads that wait or are waited for; if none does, among all. */
static uint32_t last_thread(const struct trace *trace, struct releases *threads)
{
    for (size_t thread = 0; thread < trace->thread_count; thread++)
        for (size_t i = 0; i < threads[thread].causes.count; i++)
            threads[threads[thread].causes.items[i]].takes_part = true;
    uint32_t last = 0;
    for (uint32_t thread = 1; thread < trace->thread_count; thread++) {
        int order = COMPARE(threads[thread].takes_part, threads[last].takes_part);
        if (order > 0 ||
            (order == 0 && trace->threads[thread].life.to > trace->threads[last].life.to))
            last = thread;
    }
    return last;
}

static bool walk_back(const struct matching *matching, struct releases *threads,
                      stretch_visitor *visit, void *context)
{
    const struct trace *trace = matching->trace;
    struct range window = matching->inquiry->selection.window;
    uint32_t thread = last_thread(trace, threads);
    for (int64_t time = trace->threads[thread].life.to; time > window.from;) {
        struct releases *releases = &threads[thread];
        while (releases->ends.count && releases->ends.items[releases->ends.count - 1] > time)
            releases->ends.count--;
        bool has_waited = releases->ends.count > 0;
        int64_t from = has_waited ? releases->ends.items[--releases->ends.count]
                                  : trace->threads[thread].life.from;
        struct range part = {MAX(from, window.from), MIN(time, window.to)};
        if (part.from < part.to && !visit(context, (struct path_stretch){thread, part}))
            return false;
        if (!has_waited)
            break;
        thread = releases->causes.items[releases->ends.count];
        time = from;
    }
    return true;
}

bool path_walk(const struct matching *matching, stretch_visitor *visit, void *context,
               struct error *err)
{
    const struct trace *trace = matching->trace;
    const struct inquiry *inquiry = matching->inquiry;
    struct releases *threads = allocate(trace->thread_count, sizeof *threads);
    if (!threads)
        return fail_memory(err);
    bool ok = store_run(inquiry->store, inquiry->jobs, inquiry->cancel, trace->rank_count,
                        gather_rank, &(struct gathering){matching, threads}, err) &&
              (walk_back(matching, threads, visit, context) || fail_memory(err));
    for (size_t i = 0; i < trace->thread_count; i++) {
        free(threads[i].ends.items);
        free(threads[i].causes.items);
    }
    free(threads);
    return ok;
}

struct merging {
    path_stretches *path;
    int64_t grain;
    int64_t longest; /* among those merged into the latest stretch */
};

static bool merge_stretch(void *context, struct path_stretch stretch)
{
    struct merging *merging = context;
    path_stretches *path = merging->path;
    struct path_stretch *latest = path->count ? &path->items[path->count - 1] : NULL;
    int64_t length = range_length(stretch.time);
    if (!latest || length >= merging->grain || range_length(latest->time) >= merging->grain) {
        merging->longest = length;
        return ARRAY_PUSH(path, stretch);
    }
    latest->time.from = stretch.time.from;
    if (length > merging->longest) {
        merging->longest = length;
        latest->thread = stretch.thread;
    }
    return true;
}

bool critical_path_find(const struct inquiry *inquiry, int64_t grain, path_stretches *path,
                        struct error *err)
{
    struct classes *classes = classes_new(store_trace(inquiry->store), err);
    struct matching *matching = classes ? matching_new(inquiry, classes, err) : NULL;
    path->count = 0;
    bool ok =
        matching && (matching_lack(matching) ||
                     path_walk(matching, merge_stretch, &(struct merging){path, grain, 0}, err));
    for (size_t i = 0; i < path->count / 2; i++) {
        struct path_stretch later = path->items[i];
        path->items[i] = path->items[path->count - 1 - i];
        path->items[path->count - 1 - i] = later;
    }
    matching_free(matching);
    classes_free(classes);
    return ok;
}
