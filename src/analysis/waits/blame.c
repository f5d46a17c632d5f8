#include "blame.h"

struct wait_table {
    const struct matching *matching;
    const struct selection *selection;
    ARRAY(struct wait_totals) wait_totals;
    struct map by_key;
};

static bool is_worse(const struct wait *a, const struct wait *b)
{
    if (range_length(a->time) != range_length(b->time))
        return range_length(a->time) > range_length(b->time);
    return a->time.from != b->time.from ? a->time.from < b->time.from : a->thread < b->thread;
}

void wait_totals_add(struct wait_totals *sum, const struct wait_totals *part)
{
    for (size_t i = 0; i < WAIT_TYPE_COUNT; i++)
        sum->waited[i] = sum_add(sum->waited[i], part->waited[i]);
    sum->caused = sum_add(sum->caused, part->caused);
    sum->blocked = sum_add(sum->blocked, part->blocked);
    sum->collectives += part->collectives;
    sum->came_last += part->came_last;
    if (is_worse(&part->worst_caused, &sum->worst_caused))
        sum->worst_caused = part->worst_caused;
}

int64_t wait_totals_waited(const struct wait_totals *totals)
{
    int64_t sum = 0;
    for (size_t i = 0; i < WAIT_TYPE_COUNT; i++)
        sum = sum_add(sum, totals->waited[i]);
    return sum;
}

struct label wait_totals_evidence(const struct wait_totals *totals)
{
    const struct wait *worst = &totals->worst_caused;
    return (struct label){"", NO_ID, totals->caused ? worst->cause : NO_ID, worst->time};
}

/* The result lasts until the next call. */
static struct wait_totals *wait_totals_of(struct wait_table *wait_table, uint32_t rank,
                                          uint32_t state)
{
    uint64_t key = (uint64_t)rank << 32 | state;
    uint32_t id = map_get(&wait_table->by_key, key);
    if (id != NO_ID)
        return &wait_table->wait_totals.items[id];
    id = (uint32_t)wait_table->wait_totals.count;
    ARRAY_PUSH(&wait_table->wait_totals, (struct wait_totals){.rank = rank, .state = state});
    map_put(&wait_table->by_key, key, id);
    return &wait_table->wait_totals.items[id];
}

static bool add_call(void *context, const struct logged_call *call)
{
    struct wait_table *wait_table = context;
    const struct trace *trace = wait_table->matching->trace;
    const struct selection *selection = wait_table->selection;
    struct wait wait = call->wait;
    uint32_t state = trace_state_of(trace, call->kind);
    if (selection->hidden_states && selection->hidden_states[state])
        return true;
    struct wait_totals *totals =
        wait_totals_of(wait_table, trace->threads[wait.thread].rank, state);
    if (call->blocks)
        totals->blocked =
            sum_add(totals->blocked,
                    common_length((struct range){wait.time.from, wait.leave}, selection->window));

    wait.time.from = MAX(wait.time.from, selection->window.from);
    wait.time.to = MIN(wait.time.to, selection->window.to);
    int64_t length = range_length(wait.time);
    if (wait.cause == NO_ID || length < 0 ||
        (selection->rows && !selection_includes(trace, selection, wait.thread, call->kind)))
        return true;
    totals->waited[wait.type] = sum_add(totals->waited[wait.type], length);
    if (call->members && wait_table->matching->classes->of_kind[call->kind] & CLASS_EVERYONE) {
        totals->collectives++;
        totals->came_last += wait.cause == wait.thread;
    }
    if (length == 0)
        return true;
    totals = wait_totals_of(wait_table, trace->threads[wait.cause].rank, state);
    totals->caused = sum_add(totals->caused, length);
    if (is_worse(&wait, &totals->worst_caused))
        totals->worst_caused = wait;
    return true;
}

static void add_totals(struct wait_table *wait_table, const struct wait_totals *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wait_totals_add(wait_totals_of(wait_table, parts[i].rank, parts[i].state), &parts[i]);
}

struct booking {
    const struct analysis_request *request;
    const struct wait_log *log;
    struct wait_table of_worker[WORKER_LIMIT];
};

static bool add_thread(void *context, unsigned worker, size_t thread, struct error *err)
{
    struct booking *booking = context;
    struct track_reader reader = {0};
    struct wait_table table = booking->of_worker[worker];
    table.matching = booking->log->matching;
    table.selection = &booking->request->selection;
    wait_log_visit(booking->log, &reader, (uint32_t)thread, table.selection->window, add_call,
                   &table, err);
    booking->of_worker[worker] = table;
    return track_reader_close(&reader) &&
           (!is_cancelled(booking->request->cancel) || fail_cancelled(err));
}

static int compare_wait_totals(const void *a, const void *b)
{
    const struct wait_totals *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->state, y->state);
}

bool blame_compute(const struct analysis_request *request, const struct wait_log *log,
                   struct blame *blame, struct error *err)
{
    const struct trace *trace = log->matching->trace;
    size_t rank_count = trace->rank_count;
    struct booking booking = {.request = request, .log = log};
    bool ok = workers_run(CLAMP(request->jobs, 1, WORKER_LIMIT), trace->thread_count, add_thread,
                          &booking, err);
    struct wait_table *all = booking.of_worker;
    for (struct wait_table *part = all + 1; part < all + WORKER_LIMIT; part++) {
        add_totals(all, part->wait_totals.items, part->wait_totals.count);
        free(part->wait_totals.items);
        map_free(&part->by_key);
    }
    map_free(&all->by_key);
    *blame = (struct blame){xcalloc(rank_count, sizeof *blame->ranks),
                            {all->wait_totals.items, all->wait_totals.count, 0}};
    ARRAY_SORT(&blame->wait_totals, compare_wait_totals);
    for (uint32_t rank = 0; rank < rank_count; rank++)
        blame->ranks[rank] = (struct wait_totals){.rank = rank, .state = NO_ID};
    for (size_t i = 0; i < blame->wait_totals.count; i++)
        wait_totals_add(&blame->ranks[blame->wait_totals.items[i].rank],
                        &blame->wait_totals.items[i]);
    return ok;
}

void blame_free(struct blame *blame)
{
    free(blame->ranks);
    free(blame->wait_totals.items);
}
