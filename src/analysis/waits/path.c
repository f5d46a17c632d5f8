#include "path.h"

#include "waits.h"

/* A stack of a thread's waits that have a length. Each is the step from the end of the one before,
 * and then its cause. */
struct releases {
    atomic_bool takes_part;
    int64_t end; /* of the top one */
    ARRAY(uint8_t) bytes;
};

/* 7 bits a byte, low ones first. Only the first byte lacks the high bit, so it reads backward. */
static void push_number(struct releases *releases, uint64_t number)
{
    ARRAY_PUSH(&releases->bytes, number & 0x7f);
    for (number >>= 7; number; number >>= 7)
        ARRAY_PUSH(&releases->bytes, (uint8_t)(number | 0x80));
}

static uint64_t pop_number(struct releases *releases)
{
    uint64_t number = 0;
    for (uint8_t byte = 0x80; byte & 0x80 && releases->bytes.count;) {
        byte = releases->bytes.items[--releases->bytes.count];
        number = number << 7 | (byte & 0x7f);
    }
    return number;
}

/* Gives its cause. */
static uint32_t pop_release(struct releases *releases)
{
    uint32_t cause = (uint32_t)pop_number(releases);
    releases->end -= (int64_t)pop_number(releases);
    return cause;
}

struct gathering {
    const struct matching *matching;
    struct releases *threads;
};

static bool keep_wait(void *context, const struct waiting *wait)
{
    struct releases *threads = context, *releases = &threads[wait->thread];
    if (!releases->takes_part)
        releases->takes_part = true;
    if (range_length(wait->time) == 0)
        return true;
    if (!threads[wait->cause].takes_part)
        threads[wait->cause].takes_part = true;
    int64_t step = wait->time.to - releases->end;
    releases->end = wait->time.to;
    push_number(releases, (uint64_t)step);
    push_number(releases, wait->cause);
    return true;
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
    struct range window = matching->request->selection.window;
    uint32_t thread = last_thread(trace, threads);
    for (int64_t time = trace->threads[thread].life.to; time > window.from;) {
        struct releases *releases = &threads[thread];
        while (releases->bytes.count && releases->end > time)
            pop_release(releases);
        bool has_waited = releases->bytes.count > 0;
        int64_t from = has_waited ? releases->end : trace->threads[thread].life.from;
        struct range part = {MAX(from, window.from), MIN(time, window.to)};
        if (part.from < part.to && !visit(context, (struct path_stretch){thread, part}))
            return false;
        if (!has_waited)
            break;
        thread = pop_release(releases);
        time = from;
    }
    return true;
}

bool path_walk(const struct matching *matching, stretch_visitor *visit, void *context,
               struct error *err)
{
    const struct trace *trace = matching->trace;
    const struct analysis_request *request = matching->request;
    struct releases *threads = xcalloc(trace->thread_count, sizeof *threads);
    bool ok = store_run(request->store, request->jobs, request->cancel, trace->rank_count,
                        gather_rank, &(struct gathering){matching, threads}, err) &&
              walk_back(matching, threads, visit, context);
    for (size_t i = 0; i < trace->thread_count; i++)
        free(threads[i].bytes.items);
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
        ARRAY_PUSH(path, stretch);
        return true;
    }
    latest->time.from = stretch.time.from;
    if (length > merging->longest) {
        merging->longest = length;
        latest->thread = stretch.thread;
    }
    return true;
}

bool critical_path_find(const struct analysis_request *request, int64_t grain, path_stretches *path,
                        struct error *err)
{
    struct classes *classes = classes_new(store_trace(request->store), err);
    struct matching *matching = classes ? matching_new(request, classes, err) : NULL;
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
