#include "queues.h"

#include "layup/trace/attributes.h"

#include <inttypes.h>

enum { TASK_NAME_SIZE = 16 };
enum { WAKING_NS = 50000 }; /* a move that soon after sched_waking is its choice of a cpu */

struct waiter {
    int64_t pid;
    enum { NOT_KNOWN_TO_WAIT, RUNNING, WAKING, WOKEN, PREEMPTED } state;
    bool is_half_woken; /* a sched_wakeup may yet follow its sched_waking */
    uint64_t losses;    /* as of joining its queue */
    int64_t since;
    /* Where it runs or waits, or NO_CPU. While WAKING, only where it ran last. */
    int32_t cpu;
    int64_t on_cpu_since;
    struct buffer earlier; /* the queues that it was moved from, as the items of a list */
    char name[TASK_NAME_SIZE];
};

struct queue {
    uint64_t loss;         /* its last */
    struct buffer listing; /* who waits at the end */
};

static struct waiter *known_waiter(const struct queues *queues, int64_t pid)
{
    uint32_t place = map_get(&queues->waiter_places, (uint64_t)pid);
    return place == NO_ID ? NULL : &queues->waiters.items[place];
}

/* NULL for idle. It lasts until the next call. */
static struct waiter *find_waiter(struct queues *queues, int64_t pid)
{
    struct waiter *waiter = known_waiter(queues, pid);
    if (waiter || pid <= 0)
        return waiter;
    map_put(&queues->waiter_places, (uint64_t)pid, (uint32_t)queues->waiters.count);
    ARRAY_PUSH(&queues->waiters, (struct waiter){.pid = pid});
    return &queues->waiters.items[queues->waiters.count - 1];
}

/* NULL for a cpu that has had no event, on which anything may have happened. */
static struct queue *queue_of(const struct queues *queues, int64_t cpu)
{
    uint32_t place = map_get(&queues->cpu_places, (uint64_t)cpu);
    return place == NO_ID ? NULL : &queues->cpus.items[place];
}

static int32_t as_cpu(int64_t number)
{
    return number >= 0 && number < CPU_LIMIT ? (int32_t)number : NO_CPU;
}

static bool is_waiting(const struct queues *queues, const struct waiter *waiter)
{
    if (!waiter || waiter->state < WAKING)
        return false;
    const struct queue *queue = queue_of(queues, waiter->cpu);
    return waiter->losses >= MAX(queues->general_loss, queue ? queue->loss : 0);
}

static void begin_wait(const struct queues *queues, struct waiter *waiter, struct text name,
                       int32_t cpu, int64_t time)
{
    waiter->losses = queues->losses;
    waiter->since = waiter->on_cpu_since = time;
    waiter->cpu = cpu;
    buffer_clear(&waiter->earlier);
    if (name.size) {
        memset(waiter->name, 0, TASK_NAME_SIZE);
        memcpy(waiter->name, name.data, MIN(name.size, TASK_NAME_SIZE - 1));
    }
}

static void change_queue(const struct queues *queues, struct waiter *waiter, int32_t cpu,
                         int64_t time)
{
    if (waiter->state == WAKING) {
        waiter->state = WOKEN;
    } else if (waiter->cpu != cpu && waiter->cpu != NO_CPU && time > waiter->on_cpu_since) {
        buffer_printf(&waiter->earlier, "%s{\"cpu\":%d,\"ns\":%" PRId64 "}",
                      waiter->earlier.size ? "," : "", waiter->cpu, time - waiter->on_cpu_since);
        waiter->on_cpu_since = time;
    }
    waiter->cpu = cpu;
    waiter->losses = queues->losses;
}

static void add_list(struct buffer *attributes, struct text name, const struct buffer *items)
{
    if (items->size == 0)
        return;
    attributes_add_json(attributes, name, TEXT("["));
    buffer_add_text(attributes, buffer_text(items));
    buffer_add_byte(attributes, ']');
}

static void describe(const struct waiter *waiter, int64_t until, struct buffer *attributes)
{
    attributes_add_integer(attributes, TEXT("delay_ns"), until - waiter->since);
    attributes_add_text(attributes, TEXT("delay_after"),
                        waiter->state == PREEMPTED ? TEXT("preemption") : TEXT("wakeup"));
    add_list(attributes, TEXT("earlier_queues"), &waiter->earlier);
}

void queues_see(struct queues *queues, int64_t cpu, int64_t pid, int64_t time)
{
    queues->last_time = MAX(queues->last_time, time);
    if (as_cpu(cpu) != NO_CPU && !queue_of(queues, cpu)) {
        map_put(&queues->cpu_places, (uint64_t)cpu, (uint32_t)queues->cpus.count);
        ARRAY_PUSH(&queues->cpus, (struct queue){0});
    }
    struct waiter *waiter = known_waiter(queues, pid);
    if (is_waiting(queues, waiter))
        waiter->state = NOT_KNOWN_TO_WAIT;
}

/* A thread can be preempted on its way to sleep, and then be woken where it is. Otherwise only one
 * that sleeps is woken, so an earlier wait has ended unseen. */
void queues_wake(struct queues *queues, const struct sched_wakeup *wakeup, int64_t time)
{
    struct waiter *waiter = find_waiter(queues, wakeup->task.pid);
    int32_t cpu = as_cpu(wakeup->cpu);
    if (!waiter || waiter->state == RUNNING)
        return;
    bool waits = is_waiting(queues, waiter);
    if (waits && waiter->state == PREEMPTED && (cpu == waiter->cpu || cpu == NO_CPU))
        return;
    if (waits && waiter->is_half_woken && !wakeup->is_waking) {
        change_queue(queues, waiter, cpu, time);
    } else {
        begin_wait(queues, waiter, wakeup->task.name, cpu, time);
        waiter->state = wakeup->is_waking ? WAKING : WOKEN;
    }
    waiter->is_half_woken = wakeup->is_waking;
}

void queues_move(struct queues *queues, int64_t pid, int64_t from_cpu, int64_t to_cpu, int64_t time)
{
    struct waiter *waiter = known_waiter(queues, pid);
    queues->has_moves = true;
    if (!is_waiting(queues, waiter))
        return;
    if (waiter->state == WAKING && time - waiter->since > WAKING_NS)
        waiter->state = WOKEN;
    if (waiter->cpu == from_cpu || waiter->cpu == NO_CPU)
        change_queue(queues, waiter, as_cpu(to_cpu), time);
    else if (waiter->cpu != to_cpu) /* it got there unseen */
        waiter->state = NOT_KNOWN_TO_WAIT;
}

/* As a number, the state is 0 or the mark of preemption, whose bit varies with the kernel. */
static bool is_runnable(struct text state)
{
    enum { LOWEST_MARK = 256, ONCE_PARKED = 512 };
    int64_t bits;
    if (parse_integer(state, &bits))
        return bits % LOWEST_MARK == 0 && bits != ONCE_PARKED;
    return text_is(state, "R") || text_is(state, "R+");
}

void queues_leave(struct queues *queues, const struct task_mention *task, struct text state,
                  int32_t cpu, int64_t time)
{
    struct waiter *waiter = find_waiter(queues, task->pid);
    if (!waiter)
        return;
    begin_wait(queues, waiter, task->name, cpu, time);
    waiter->state = is_runnable(state) ? PREEMPTED : NOT_KNOWN_TO_WAIT;
}

void queues_run(struct queues *queues, int64_t pid, int32_t cpu, int64_t time,
                struct buffer *attributes)
{
    struct waiter *waiter = find_waiter(queues, pid);
    if (!waiter)
        return;
    if (waiter->state == RUNNING)
        queues_forget(queues, waiter->cpu);
    if (is_waiting(queues, waiter) && time >= waiter->on_cpu_since) {
        /* It may have run where it was queued, if events of that cpu are missing. */
        bool is_in_doubt = waiter->cpu != cpu && waiter->cpu != NO_CPU &&
                           (queues->has_moves || !queue_of(queues, waiter->cpu));
        change_queue(queues, waiter, cpu, time);
        if (!is_in_doubt)
            describe(waiter, time, attributes);
    }
    waiter->state = RUNNING;
    waiter->cpu = cpu;
}

/* Without events of moves, any thread may have been in that cpu's queue. */
void queues_forget(struct queues *queues, int32_t cpu)
{
    struct queue *queue = queues->has_moves ? queue_of(queues, cpu) : NULL;
    *(queue ? &queue->loss : &queues->general_loss) = ++queues->losses;
}

void queues_list(struct queues *queues, int64_t end)
{
    for (size_t i = 0; i < queues->cpus.count; i++)
        buffer_clear(&queues->cpus.items[i].listing);
    struct buffer members = {0};
    for (size_t i = 0; i < queues->waiters.count; i++) {
        const struct waiter *waiter = &queues->waiters.items[i];
        struct queue *queue = queue_of(queues, waiter->cpu);
        if (!queue || !is_waiting(queues, waiter) || waiter->since >= queues->last_time)
            continue;
        buffer_clear(&members);
        attributes_add_integer(&members, TEXT("thread"), waiter->pid);
        attributes_add_text(&members, TEXT("name"), text_of(waiter->name));
        describe(waiter, queues->last_time, &members);
        if (end > queues->last_time)
            attributes_add_integer(&members, TEXT("unseen_ns"), end - queues->last_time);
        buffer_printf(&queue->listing, "%s{%s}", queue->listing.size ? "," : "",
                      buffer_string(&members));
    }
    buffer_free(&members);
}

void queues_add_listing(const struct queues *queues, int32_t cpu, struct buffer *attributes)
{
    const struct queue *queue = queue_of(queues, cpu);
    if (queue)
        add_list(attributes, TEXT("still_queued"), &queue->listing);
}

void queues_free(struct queues *queues)
{
    for (size_t i = 0; i < queues->waiters.count; i++)
        buffer_free(&queues->waiters.items[i].earlier);
    for (size_t i = 0; i < queues->cpus.count; i++)
        buffer_free(&queues->cpus.items[i].listing);
    free(queues->waiters.items);
    free(queues->cpus.items);
    map_free(&queues->waiter_places);
    map_free(&queues->cpu_places);
}
