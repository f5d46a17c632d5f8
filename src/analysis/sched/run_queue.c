/* Waits for a cpu, from the attributes of stays. */
#include "layup/analysis/run_queue.h"

#include "layup/trace/attributes.h"

struct open_wait {
    struct cpu_wait wait; /* without its parts */
    struct text earlier;
};

struct run_queue {
    const struct trace *trace;
    struct store_reader *reader;
    struct error *err;
    ARRAY(struct open_wait) open;
    struct map open_of_waiter;
    size_t waiter_count;
    ARRAY(struct queue_part) parts;
    struct arena arena;
};

/* Where a format also holds other intervals on cpus, stays are told by having their thread's name.
 */
bool trace_may_have_run_queue(const struct trace *trace)
{
    const struct rows *cpus = &trace->rows[VIEW_NODE_CPU];
    for (size_t i = 0; cpus->count && i < trace->source_count; i++)
        if (source_has(&trace->sources[i], TRAIT_SCHEDULER))
            return true;
    const struct thread *first = cpus->count ? &trace->threads[cpus->items->threads[0]] : NULL;
    return first && source_has(&trace->sources[first->source], TRAIT_RUN_QUEUE) &&
           trace_find_state(trace, first->name) != NO_ID;
}

static bool may_wait(const struct trace *trace, uint32_t id)
{
    const struct thread *thread = &trace->threads[id];
    return thread->cpu_count && source_has(&trace->sources[thread->source], TRAIT_RUN_QUEUE);
}

/* -1 unless it is there, and from 0 to the limit. */
static int64_t amount(struct text members, const char *name, int64_t limit)
{
    int64_t number;
    bool is_number = parse_integer(attributes_find(members, name), &number);
    return is_number && number >= 0 && number <= limit ? number : -1;
}

static bool next_object(struct text *list, struct text *members)
{
    if (!attributes_next_item(list, members) || !text_starts(*members, "{") ||
        !text_ends(*members, "}"))
        return false;
    *members = (struct text){members->data + 1, members->size - 2};
    return true;
}

static bool read_wait(struct text members, int64_t end, struct cpu_wait *wait)
{
    int64_t delay = amount(members, "delay_ns", TIME_LIMIT / 4);
    if (delay < 0)
        return false;
    wait->time = (struct range){end - delay, end};
    wait->is_preempted = text_is(attributes_find(members, "delay_after"), "preemption");
    return true;
}

static void set_parts(struct run_queue *queue, struct cpu_wait *wait, struct text earlier)
{
    int64_t from = wait->time.from;
    queue->parts.count = 0;
    for (struct text item; next_object(&earlier, &item);) {
        int64_t length = amount(item, "ns", wait->time.to - from);
        if (length < 0)
            break;
        ARRAY_PUSH(&queue->parts, (struct queue_part){(int32_t)amount(item, "cpu", CPU_LIMIT),
                                                      {from, from + length}});
        from += length;
    }
    ARRAY_PUSH(&queue->parts, (struct queue_part){wait->cpu, {from, wait->time.to}});
    wait->parts = queue->parts.items;
    wait->part_count = queue->parts.count;
}

/* A walk through a thread's stays. */
struct walk {
    struct run_queue *queue;
    uint32_t thread;
    void (*take)(struct walk *walk, const struct interval *stay, struct text attributes);
    bool has_failed;

    struct map threads_by_label; /* of the rank, once an open wait needs it */

    struct range window;
    cpu_wait_visitor *visit;
    void *context;
};

static bool visit_stays(void *context, const struct interval *stays, size_t count)
{
    struct walk *walk = context;
    const struct run_queue *queue = walk->queue;
    for (const struct interval *stay = stays; stay < stays + count && !walk->has_failed; stay++) {
        struct detail detail;
        if (!stay->detail || queue->trace->kinds[stay->kind].cpu == NO_CPU)
            continue;
        if (store_detail(queue->reader, walk->thread, stay->detail, &detail, queue->err))
            walk->take(walk, stay, detail.attributes);
        else
            walk->has_failed = true;
    }
    return !walk->has_failed;
}

static bool walk_through(struct walk *walk, struct range window)
{
    return store_scan(walk->queue->reader, &(struct scan){walk->thread, .window = window},
                      visit_stays, walk, walk->queue->err) &&
           !walk->has_failed;
}

/* ---- Waits that the trace's end cuts off ---- */

static uint32_t thread_labelled(struct walk *walk, struct text label)
{
    const struct trace *trace = walk->queue->trace;
    const struct rank *rank = &trace->ranks[trace->threads[walk->thread].rank];
    struct map *map = &walk->threads_by_label;
    if (map->count == 0)
        for (uint32_t i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++)
            map_put(map, text_hash(text_of(trace->threads[i].label), 0), i);
    return map_get(map, text_hash(label, 0));
}

static void take_queue(struct walk *walk, const struct interval *stay, struct text attributes)
{
    struct run_queue *queue = walk->queue;
    struct text list = attributes_find(attributes, "still_queued");
    struct buffer name = {0};
    for (struct text item; next_object(&list, &item);) {
        struct text label = attributes_find(item, "thread");
        struct cpu_wait wait = {.cpu = queue->trace->kinds[stay->kind].cpu,
                                .is_open = true,
                                .thread = thread_labelled(walk, label),
                                .stay_thread = walk->thread};
        int64_t unseen = amount(item, "unseen_ns", TIME_LIMIT / 4);
        if (!read_wait(item, stay->end - MAX(unseen, 0), &wait))
            continue;
        buffer_clear(&name);
        json_unescape(attributes_find(item, "name"), &name);
        wait.label = arena_copy(&queue->arena, label);
        wait.name = wait.thread == NO_ID ? arena_copy(&queue->arena, buffer_text(&name))
                                         : queue->trace->threads[wait.thread].name;
        wait.state = trace_find_state(queue->trace, wait.name);
        map_put(&queue->open_of_waiter, wait.thread == NO_ID ? queue->waiter_count++ : wait.thread,
                (uint32_t)queue->open.count);
        struct text earlier = attributes_find(item, "earlier_queues");
        ARRAY_PUSH(&queue->open,
                   (struct open_wait){wait, text_of(arena_copy(&queue->arena, earlier))});
    }
    buffer_free(&name);
}

/* A machine is one rank, and the last stays on its cpus end together. */
static bool find_open_waits(struct run_queue *queue, const struct rank *rank)
{
    const struct thread *threads = queue->trace->threads;
    uint32_t first = rank->first_thread, past = first + rank->thread_count;
    int64_t end = INT64_MIN;
    for (uint32_t i = first; i < past; i++)
        end = threads[i].cpu_count ? MAX(end, threads[i].life.to) : end;
    struct walk walk = {queue, first, .take = take_queue};
    bool ok = true;
    for (; ok && walk.thread < past; walk.thread++)
        if (threads[walk.thread].life.to == end && may_wait(queue->trace, walk.thread))
            ok = walk_through(&walk, (struct range){end - 1, end + 1});
    map_free(&walk.threads_by_label);
    return ok;
}

struct run_queue *run_queue_new(struct store *store, const atomic_bool *cancel, struct error *err)
{
    const struct trace *trace = store_trace(store);
    struct run_queue *queue = xcalloc(1, sizeof *queue);
    *queue = (struct run_queue){trace, store_take_reader(store, cancel), err,
                                .waiter_count = trace->thread_count};
    for (size_t i = 0; i < trace->rank_count; i++) {
        if (!find_open_waits(queue, &trace->ranks[i])) {
            run_queue_free(queue);
            return NULL;
        }
    }
    return queue;
}

void run_queue_free(struct run_queue *queue)
{
    if (!queue)
        return;
    store_give_back(queue->reader);
    free(queue->open.items);
    free(queue->parts.items);
    map_free(&queue->open_of_waiter);
    arena_free(&queue->arena);
    free(queue);
}

size_t run_queue_waiter_count(const struct run_queue *queue)
{
    return queue->waiter_count;
}

/* ---- Queries ---- */

static void offer(const struct walk *walk, struct cpu_wait wait, struct text earlier)
{
    struct range window = walk->window;
    int64_t past = window.to + (window.to == walk->queue->trace->span && !range_length(wait.time));
    if (wait.time.from < past && (wait.time.to > window.from || wait.time.from >= window.from)) {
        set_parts(walk->queue, &wait, earlier);
        walk->visit(walk->context, &wait);
    }
}

static void take_wait(struct walk *walk, const struct interval *stay, struct text attributes)
{
    const struct trace *trace = walk->queue->trace;
    struct cpu_wait wait = {.cpu = trace->kinds[stay->kind].cpu,
                            .thread = walk->thread,
                            .stay_thread = walk->thread,
                            .state = trace_state_of(trace, stay->kind),
                            .label = trace->threads[walk->thread].label,
                            .name = trace->threads[walk->thread].name};
    if (read_wait(attributes, stay->begin, &wait))
        offer(walk, wait, attributes_find(attributes, "earlier_queues"));
}

/* The last wait in the window may be told by the first stay after it. */
static bool scan_stays(struct walk *walk)
{
    struct run_queue *queue = walk->queue;
    uint64_t index;
    struct interval next;
    bool has_next;
    if (!store_index_at(queue->reader, walk->thread, walk->window.to, &index, queue->err) ||
        !store_find(queue->reader, walk->thread, index, FORWARD, NULL, &next, &has_next,
                    queue->err))
        return false;
    return walk_through(
        walk, (struct range){walk->window.from, has_next ? next.begin + 1 : walk->window.to});
}

bool run_queue_scan(struct run_queue *queue, uint32_t waiter, struct range window,
                    cpu_wait_visitor *visit, void *context)
{
    struct walk walk = {queue, waiter, take_wait, .window = window, visit, context};
    if (waiter < queue->trace->thread_count && may_wait(queue->trace, waiter) && !scan_stays(&walk))
        return false;
    uint32_t place = map_get(&queue->open_of_waiter, waiter);
    if (place != NO_ID)
        offer(&walk, queue->open.items[place].wait, queue->open.items[place].earlier);
    return true;
}
