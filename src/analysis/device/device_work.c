#include "device_work.h"

enum { WORK_HELD_LIMIT = 1 << 17, SMALLEST_BATCH = 8, LARGEST_BATCH = 1 << 14 };

static int compare_devices(const struct thread *a, const struct thread *b)
{
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return strverscmp(a->device, b->device);
}

static int compare_streams(const void *a, const void *b, void *threads)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    const struct thread *all = threads;
    int order = compare_devices(&all[x], &all[y]);
    return order ? order : COMPARE(x, y);
}

void devices_find(struct devices *devices, const struct analysis_request *request,
                  const struct classes *classes)
{
    const struct trace *trace = store_trace(request->store);
    *devices = (struct devices){.request = request, .trace = trace, .classes = classes};
    for (uint32_t thread = 0; thread < trace->thread_count; thread++)
        if (*trace->threads[thread].device)
            ARRAY_PUSH(&devices->streams, thread);
    uint32_t *streams = devices->streams.items;
    if (!streams)
        return;
    qsort_r(streams, devices->streams.count, sizeof *streams, compare_streams,
            (void *)trace->threads);
    for (size_t i = 0; i < devices->streams.count; i++) {
        if (i > 0 && !compare_devices(&trace->threads[streams[i - 1]], &trace->threads[streams[i]]))
            devices->all.items[devices->all.count - 1].stream_count++;
        else
            ARRAY_PUSH(&devices->all, (struct device){streams + i, 1});
    }

    devices->host_life = xcalloc(trace->source_count, sizeof *devices->host_life);
    for (size_t i = 0; i < trace->source_count; i++)
        devices->host_life[i] = (struct range){INT64_MAX, INT64_MIN};
    for (const struct thread *own = trace->threads; own < trace->threads + trace->thread_count;
         own++) {
        struct range *life = &devices->host_life[own->source];
        if (!*own->device)
            *life = (struct range){MIN(life->from, own->life.from), MAX(life->to, own->life.to)};
    }
    devices->is_work = xcalloc(trace->kind_count, sizeof *devices->is_work);
    devices->is_shown_work = xcalloc(trace->kind_count, sizeof *devices->is_shown_work);
    const bool *hidden = request->selection.hidden_states;
    for (size_t kind = 0; kind < trace->kind_count; kind++) {
        unsigned has = classes->of_kind[kind];
        devices->is_work[kind] =
            !(has & CLASS_ANNOTATION) && (!(has & CLASS_WAIT) || has & CLASS_COMMUNICATION);
        devices->is_shown_work[kind] =
            devices->is_work[kind] && !(hidden && hidden[trace->kinds[kind].state]);
    }
}

void devices_free(struct devices *devices)
{
    free(devices->all.items);
    free(devices->streams.items);
    free(devices->host_life);
    free(devices->is_work);
    free(devices->is_shown_work);
    *devices = (struct devices){0};
}

const char *device_name(const struct trace *trace, uint32_t stream, struct arena *arena)
{
    const struct thread *thread = &trace->threads[stream];
    return trace->rank_count > 1
               ? arena_printf(arena, "rank %s %s", trace->ranks[thread->rank].label, thread->device)
               : arena_copy(arena, text_of(thread->device));
}

/* ---- One stream's work, a batch at a time ---- */

struct feed {
    uint32_t stream;
    struct range window;
    ARRAY(struct work) batch;
    size_t batch_limit, at;
    uint64_t next_index; /* of the first interval that no batch has had */
    bool has_more, has_visited;
    int64_t latest_end;
};

static bool keep_work(void *context, const struct interval *intervals, size_t count)
{
    struct feed *feed = context;
    for (const struct interval *next = intervals; next < intervals + count; next++) {
        if (next->index < feed->next_index)
            continue;
        feed->has_more = feed->batch.count == feed->batch_limit;
        if (feed->has_more)
            return false;
        feed->batch.items[feed->batch.count++] = (struct work){.time = {next->begin, next->end},
                                                               .stream = feed->stream,
                                                               .kind = next->kind,
                                                               .detail = next->detail,
                                                               .launcher = NO_ID};
        feed->next_index = next->index + 1;
    }
    return true;
}

/* Arrows come in order of time, so `at` only moves on: to the first work not begun before one. */
static bool tie_launch(void *context, const struct arrow *arrow, bool at_head)
{
    struct feed *feed = context;
    if (!at_head || arrow->type != ARROW_LAUNCH)
        return true;
    struct work *batch = feed->batch.items, *work = NULL;
    int64_t time = arrow->head.time;
    while (feed->at < feed->batch.count &&
           (batch[feed->at].time.from < time ||
            (batch[feed->at].time.from == time && batch[feed->at].launcher != NO_ID)))
        feed->at++;
    if (feed->at < feed->batch.count &&
        (arrow->head.binds_next || batch[feed->at].time.from == time))
        work = &batch[feed->at];
    else if (feed->at > 0 && !arrow->head.binds_next && time < batch[feed->at - 1].time.to)
        work = &batch[feed->at - 1];
    if (work && work->launcher == NO_ID) {
        work->launcher = arrow->tail.thread;
        work->launched = arrow->tail.time;
    }
    return true;
}

/* Leaves the batch empty at the stream's end. */
static bool refill(struct feed *feed, const struct devices *devices, struct store_reader *reader,
                   struct error *err)
{
    struct scan scan = {feed->stream, feed->window, devices->is_work,
                        .exclusive = EXCLUSIVE_UNWANTED};
    struct interval before = {.begin = devices->trace->extent.from - 1};
    bool is_first_batch = feed->batch.count == 0, is_found, has_more = feed->has_more;
    if (!is_first_batch) {
        before.begin = feed->batch.items[feed->batch.count - 1].time.from;
        scan.window.from = MAX(scan.window.from, before.begin);
    }
    feed->batch.count = feed->at = 0;
    feed->has_more = false;
    if (has_more && !store_scan(reader, &scan, keep_work, feed, err))
        return false;
    if (feed->batch.count == 0)
        return true;

    /* An arrow may point ahead to the first work from anywhere after the work before it. */
    struct range first = feed->batch.items[0].time;
    struct range last = feed->batch.items[feed->batch.count - 1].time;
    uint64_t index = 0;
    if (is_first_batch && !store_index_at(reader, feed->stream, first.from, &index, err))
        return false;
    struct interval earlier;
    if (index > 0) {
        if (!store_find(reader, feed->stream, index - 1, BACKWARD, devices->is_work, &earlier,
                        &is_found, err))
            return false;
        before = is_found ? earlier : before;
        feed->latest_end = before.end;
    }
    struct range heads = {MIN(before.begin + 1, first.from), last.to + 1};
    bool ok = store_arrows(reader, feed->stream, heads, tie_launch, feed, err);
    feed->at = 0;
    return ok;
}

static bool include_neighbours(struct feed *feed, const struct devices *devices,
                               struct store_reader *reader, struct error *err)
{
    uint64_t first, end, count = devices->trace->threads[feed->stream].interval_count;
    struct interval before, after;
    bool has_before = false, has_after = false;
    if (!store_index_at(reader, feed->stream, feed->window.from, &first, err) ||
        !store_index_at(reader, feed->stream, feed->window.to, &end, err) ||
        (first > 0 && !store_find(reader, feed->stream, first - 1, BACKWARD, devices->is_shown_work,
                                  &before, &has_before, err)) ||
        (end < count && !store_find(reader, feed->stream, end, FORWARD, devices->is_shown_work,
                                    &after, &has_after, err)))
        return false;
    if (has_before)
        feed->window.from = before.begin;
    if (has_after)
        feed->window.to = after.begin + 1;
    return true;
}

/* ---- All streams, through a heap ---- */

static bool is_earlier(const struct feed *a, const struct feed *b)
{
    if (a->batch.count == 0 || b->batch.count == 0)
        return a->batch.count > 0;
    int64_t x = a->batch.items[a->at].time.from, y = b->batch.items[b->at].time.from;
    return x != y ? x < y : a->stream < b->stream;
}

static void sift_down(struct feed *heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &heap[at]))
            return;
        struct feed parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static bool visit_next(struct feed *feed, const struct devices *devices, work_visitor *visit,
                       void *context, struct error *err)
{
    struct work *work = &feed->batch.items[feed->at++];
    if (!selection_includes(devices->trace, &devices->request->selection, work->stream, work->kind))
        return true;
    work->is_first = !feed->has_visited;
    work->previous_end = feed->latest_end;
    feed->has_visited = true;
    feed->latest_end = MAX(feed->latest_end, work->time.to);
    return visit(context, work, err);
}

bool device_walk(const struct devices *devices, const struct device *device,
                 enum walk_extent extent, struct store_reader *reader, work_visitor *visit,
                 void *context, struct error *err)
{
    size_t count = device->stream_count;
    size_t limit = CLAMP(WORK_HELD_LIMIT / count, SMALLEST_BATCH, LARGEST_BATCH);
    struct feed *heap = xcalloc(count, sizeof *heap);
    bool ok = true;
    for (size_t i = count; ok && i-- > 0;) {
        struct feed *feed = &heap[i];
        feed->stream = device->streams[i];
        feed->batch_limit = MIN(limit, devices->trace->threads[feed->stream].interval_count);
        feed->has_more = true;
        feed->window = devices->request->selection.window;
        ARRAY_RESERVE(&feed->batch, feed->batch_limit);
        ok = (extent == WALK_WINDOW || include_neighbours(feed, devices, reader, err)) &&
             refill(feed, devices, reader, err);
        sift_down(heap, count, i);
    }
    while (ok && heap->batch.count > 0) {
        ok = visit_next(heap, devices, visit, context, err) &&
             (heap->at < heap->batch.count || refill(heap, devices, reader, err));
        if (ok)
            sift_down(heap, count, 0);
    }
    for (size_t i = 0; i < count; i++)
        free(heap[i].batch.items);
    free(heap);
    return ok;
}
