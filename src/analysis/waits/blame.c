#include "blame.h"

struct wait_table {
    const struct matching *matching;
    bool skips_doubtful;
    ARRAY(struct wait_totals) wait_totals;
    struct map by_key;
};

static bool is_worse(const struct waiting *a, const struct waiting *b)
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
    sum->late_messages += part->late_messages;
    sum->collectives += part->collectives;
    sum->came_last += part->came_last;
    sum->last_by_chance += part->last_by_chance;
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
    const struct waiting *worst = &totals->worst_caused;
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

static bool add_wait(void *context, const struct waiting *whole)
{
    struct wait_table *wait_table = context;
    const struct trace *trace = wait_table->matching->trace;
    const struct selection *selection = &wait_table->matching->request->selection;
    struct waiting wait = *whole;
    wait.time.from = MAX(wait.time.from, selection->window.from);
    wait.time.to = MIN(wait.time.to, selection->window.to);
    int64_t length = range_length(wait.time);
    if (length < 0 || !selection_includes(trace, selection, wait.thread, wait.kind) ||
        (wait_table->skips_doubtful && wait.needs_clocks && wait_table->matching->doubts_clocks))
        return true;

    const struct thread *victim = &trace->threads[wait.thread],
                        *cause = &trace->threads[wait.cause];
    uint32_t state = trace_state_of(trace, wait.kind);
    struct wait_totals *totals = wait_totals_of(wait_table, victim->rank, state);
    totals->waited[wait.type] = sum_add(totals->waited[wait.type], length);
    if (wait.members && wait_table->matching->classes->of_kind[wait.kind] & CLASS_EVERYONE) {
        totals->collectives++;
        totals->came_last += wait.cause == wait.thread;
        totals->last_by_chance += 1.0 / wait.members;
    }
    if (length == 0)
        return true;
    totals = wait_totals_of(wait_table, cause->rank, state);
    totals->caused = sum_add(totals->caused, length);
    totals->late_messages += wait.type != WAIT_COLLECTIVE;
    if (is_worse(&wait, &totals->worst_caused))
        totals->worst_caused = wait;
    return true;
}

struct booking {
    struct wait_table all;
    pthread_mutex_t lock;
};

static bool add_rank_waits(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                           struct error *err)
{
    (void)worker;
    struct booking *booking = context;
    struct wait_table own = {.matching = booking->all.matching,
                             .skips_doubtful = booking->all.skips_doubtful};
    bool ok = waits_of_rank(own.matching, reader, (uint32_t)rank, add_wait, &own, err);
    pthread_mutex_lock(&booking->lock);
    for (size_t i = 0; ok && i < own.wait_totals.count; i++) {
        const struct wait_totals *part = &own.wait_totals.items[i];
        struct wait_totals *sum = wait_totals_of(&booking->all, part->rank, part->state);
        wait_totals_add(sum, part);
    }
    pthread_mutex_unlock(&booking->lock);
    free(own.wait_totals.items);
    map_free(&own.by_key);
    return ok;
}

static int compare_wait_totals(const void *a, const void *b)
{
    const struct wait_totals *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->state, y->state);
}

bool blame_compute(const struct matching *matching, bool skips_doubtful, struct blame *blame,
                   struct error *err)
{
    const struct analysis_request *request = matching->request;
    size_t rank_count = matching->trace->rank_count;
    *blame = (struct blame){.ranks = xcalloc(rank_count, sizeof *blame->ranks)};
    struct booking booking = {.all = {.matching = matching, .skips_doubtful = skips_doubtful}};
    pthread_mutex_init(&booking.lock, NULL);
    bool ok = store_run(request->store, request->jobs, request->cancel, rank_count, add_rank_waits,
                        &booking, err);
    pthread_mutex_destroy(&booking.lock);
    map_free(&booking.all.by_key);
    blame->wait_totals.items = booking.all.wait_totals.items;
    blame->wait_totals.count = booking.all.wait_totals.count;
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
