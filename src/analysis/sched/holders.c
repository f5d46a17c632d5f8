/* Who held a cpu while a thread waited for it. */
#include "layup/analysis/run_queue.h"

void holders_add(struct holders *holders, struct holder more)
{
    uint32_t place = map_get(&holders->places, more.thread);
    if (place == NO_ID) {
        map_put(&holders->places, more.thread, (uint32_t)holders->list.count);
        ARRAY_PUSH(&holders->list, more);
        return;
    }
    struct holder *holder = &holders->list.items[place];
    holder->time = sum_add(holder->time, more.time);
    if (range_length(more.longest) > range_length(holder->longest))
        holder->longest = more.longest;
}

static int most_time_first(const void *left, const void *right)
{
    const struct holder *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->thread, b->thread);
}

void holders_rank(struct holders *holders)
{
    ARRAY_SORT(&holders->list, most_time_first);
}

void holders_free(struct holders *holders)
{
    free(holders->list.items);
    map_free(&holders->places);
    *holders = (struct holders){0};
}

const char *holder_name(const struct trace *trace, uint32_t thread, struct arena *arena)
{
    return thread == NO_ID ? NO_HOLDER
                           : arena_printf(arena, "%s (%s)", trace->threads[thread].name,
                                          trace->threads[thread].label);
}

struct stay {
    uint32_t rank, thread; /* a machine is one rank */
    int32_t cpu;
    struct range time;
};

struct cpu_stays {
    const struct trace *trace;
    struct range window;
    uint32_t thread; /* that is being read */
    ARRAY(struct stay) list;
};

static bool add_stays(void *context, const struct interval *intervals, size_t count)
{
    struct cpu_stays *stays = context;
    for (const struct interval *at = intervals; at < intervals + count; at++) {
        struct stay stay = {stays->trace->threads[stays->thread].rank,
                            stays->thread,
                            stays->trace->kinds[at->kind].cpu,
                            {at->begin, at->end}};
        if (stay.cpu != NO_CPU && at->end > at->begin)
            ARRAY_PUSH(&stays->list, stay);
    }
    return true;
}

static int compare_stays(const void *left, const void *right)
{
    const struct stay *a = left, *b = right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) : COMPARE(a->time.to, b->time.to);
}

struct cpu_stays *cpu_stays_new(struct store *store, struct range window, const atomic_bool *cancel,
                                struct error *err)
{
    const struct trace *trace = store_trace(store);
    struct cpu_stays *stays = xcalloc(1, sizeof *stays);
    *stays = (struct cpu_stays){trace, .window = window};
    struct store_reader *reader = store_take_reader(store, cancel);
    bool ok = true;
    for (; ok && stays->thread < trace->thread_count; stays->thread++) {
        const struct thread *thread = &trace->threads[stays->thread];
        if (thread->cpu_count && thread->life.from < window.to && thread->life.to > window.from)
            ok = store_scan(reader, &(struct scan){stays->thread, .window = window}, add_stays,
                            stays, err);
    }
    store_give_back(reader);
    ARRAY_SORT(&stays->list, compare_stays);
    if (ok)
        return stays;
    cpu_stays_free(stays);
    return NULL;
}

void cpu_stays_free(struct cpu_stays *stays)
{
    if (stays)
        free(stays->list.items);
    free(stays);
}

static size_t first_after(const struct cpu_stays *stays, struct stay key)
{
    size_t low = 0, high = stays->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_stays(&stays->list.items[middle], &key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives the thread what is left up to `until`. */
static void charge(struct holders *holders, uint32_t thread, struct range *left, int64_t until)
{
    struct range time = {left->from, MIN(until, left->to)};
    if (time.to > time.from) {
        holders_add(holders, (struct holder){thread, range_length(time), time});
        left->from = time.to;
    }
}

void cpu_stays_blame(const struct cpu_stays *stays, const struct cpu_wait *wait,
                     struct holders *holders)
{
    uint32_t rank = stays->trace->threads[wait->stay_thread].rank;
    for (const struct queue_part *part = wait->parts; part < wait->parts + wait->part_count;
         part++) {
        struct range left = {MAX(part->time.from, stays->window.from),
                             MIN(part->time.to, stays->window.to)};
        size_t at = first_after(stays, (struct stay){rank, .cpu = part->cpu, .time.to = left.from});
        for (; at < stays->list.count && left.from < left.to; at++) {
            const struct stay *stay = &stays->list.items[at];
            if (stay->rank != rank || stay->cpu != part->cpu)
                break;
            charge(holders, NO_ID, &left, stay->time.from);
            charge(holders, stay->thread, &left, stay->time.to);
        }
        charge(holders, NO_ID, &left, left.to);
    }
}

struct telling {
    struct store *store;
    int64_t time;
    const atomic_bool *cancel;
    struct wait_story *story;
    struct error *err;
    bool has_failed;
};

static void tell(void *context, const struct cpu_wait *wait)
{
    struct telling *telling = context;
    struct wait_story *story = telling->story;
    if (story->is_found || range_length(wait->time) == 0)
        return;
    struct cpu_stays *stays =
        cpu_stays_new(telling->store, wait->time, telling->cancel, telling->err);
    telling->has_failed |= !stays;
    if (!stays)
        return;
    *story = (struct wait_story){true, wait->is_preempted, wait->is_open, wait->thread,
                                 .time = wait->time};
    for (size_t i = 0; i < wait->part_count && wait->parts[i].time.from <= telling->time; i++)
        story->cpu = wait->parts[i].cpu;
    cpu_stays_blame(stays, wait, &story->holders);
    holders_rank(&story->holders);
    cpu_stays_free(stays);
}

bool wait_story_at(struct store *store, uint32_t thread, int64_t time, const atomic_bool *cancel,
                   struct wait_story *story, struct error *err)
{
    const struct trace *trace = store_trace(store);
    *story = (struct wait_story){0};
    if (thread >= trace->thread_count || !trace_may_have_run_queue(trace))
        return true;
    struct telling telling = {store, time, cancel, story, .err = err};
    struct run_queue *queue = run_queue_new(store, cancel, err);
    bool ok =
        queue && run_queue_scan(queue, thread, (struct range){time, time + 1}, tell, &telling);
    run_queue_free(queue);
    return ok && !telling.has_failed;
}
