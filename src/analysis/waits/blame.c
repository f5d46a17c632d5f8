#include "blame.h"

struct ledger {
    const struct matching *matching;
    bool skips_doubtful;
    ARRAY(struct account) accounts;
    struct map by_key;
};

static bool is_worse(const struct waiting *a, const struct waiting *b)
{
    if (range_length(a->time) != range_length(b->time))
        return range_length(a->time) > range_length(b->time);
    return a->time.from != b->time.from ? a->time.from < b->time.from : a->thread < b->thread;
}

void account_add(struct account *sum, const struct account *part)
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

int64_t account_waited(const struct account *account)
{
    int64_t sum = 0;
    for (size_t i = 0; i < WAIT_TYPE_COUNT; i++)
        sum = sum_add(sum, account->waited[i]);
    return sum;
}

struct label account_evidence(const struct account *account)
{
    const struct waiting *worst = &account->worst_caused;
    return (struct label){"", NO_ID, account->caused ? worst->cause : NO_ID, worst->time};
}

/* NULL without memory. It lasts until the next call. */
static struct account *account_of(struct ledger *ledger, uint32_t rank, uint32_t state)
{
    uint64_t key = (uint64_t)rank << 32 | state;
    uint32_t id = map_get(&ledger->by_key, key);
    if (id != NO_ID)
        return &ledger->accounts.items[id];
    id = (uint32_t)ledger->accounts.count;
    bool ok = ARRAY_PUSH(&ledger->accounts, (struct account){.rank = rank, .state = state}) &&
              map_put(&ledger->by_key, key, id);
    return ok ? &ledger->accounts.items[id] : NULL;
}

static bool book(void *context, const struct waiting *whole)
{
    struct ledger *ledger = context;
    const struct trace *trace = ledger->matching->trace;
    const struct selection *selection = &ledger->matching->inquiry->selection;
    struct waiting wait = *whole;
    wait.time.from = MAX(wait.time.from, selection->window.from);
    wait.time.to = MIN(wait.time.to, selection->window.to);
    int64_t length = range_length(wait.time);
    if (length < 0 || !selection_includes(trace, selection, wait.thread, wait.kind) ||
        (ledger->skips_doubtful && wait.needs_clocks && ledger->matching->doubts_clocks))
        return true;

    const struct thread *victim = &trace->threads[wait.thread],
                        *cause = &trace->threads[wait.cause];
    uint32_t state = trace_state_of(trace, wait.kind);
    struct account *account = account_of(ledger, victim->rank, state);
    if (!account)
        return false;
    account->waited[wait.type] = sum_add(account->waited[wait.type], length);
    if (wait.members && ledger->matching->classes->of_kind[wait.kind] & CLASS_EVERYONE) {
        account->collectives++;
        account->came_last += wait.cause == wait.thread;
        account->last_by_chance += 1.0 / wait.members;
    }
    if (length == 0)
        return true;
    account = account_of(ledger, cause->rank, state);
    if (!account)
        return false;
    account->caused = sum_add(account->caused, length);
    account->late_messages += wait.type != WAIT_COLLECTIVE;
    if (is_worse(&wait, &account->worst_caused))
        account->worst_caused = wait;
    return true;
}

struct booking {
    struct ledger all;
    pthread_mutex_t lock;
};

static bool book_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                      struct error *err)
{
    (void)worker;
    struct booking *booking = context;
    struct ledger own = {.matching = booking->all.matching,
                         .skips_doubtful = booking->all.skips_doubtful};
    bool ok = waits_of_rank(own.matching, reader, (uint32_t)rank, book, &own, err);
    pthread_mutex_lock(&booking->lock);
    for (size_t i = 0; ok && i < own.accounts.count; i++) {
        const struct account *part = &own.accounts.items[i];
        struct account *sum = account_of(&booking->all, part->rank, part->state);
        if (sum)
            account_add(sum, part);
        else
            ok = fail_memory(err);
    }
    pthread_mutex_unlock(&booking->lock);
    free(own.accounts.items);
    map_free(&own.by_key);
    return ok;
}

static int compare_accounts(const void *a, const void *b)
{
    const struct account *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->state, y->state);
}

bool blame_compute(const struct matching *matching, bool skips_doubtful, struct blame *blame,
                   struct error *err)
{
    const struct inquiry *inquiry = matching->inquiry;
    size_t rank_count = matching->trace->rank_count;
    *blame = (struct blame){.ranks = allocate(rank_count, sizeof *blame->ranks)};
    if (!blame->ranks)
        return fail_memory(err);
    struct booking booking = {.all = {.matching = matching, .skips_doubtful = skips_doubtful}};
    pthread_mutex_init(&booking.lock, NULL);
    bool ok = store_run(inquiry->store, inquiry->jobs, inquiry->cancel, rank_count, book_rank,
                        &booking, err);
    pthread_mutex_destroy(&booking.lock);
    map_free(&booking.all.by_key);
    blame->accounts.items = booking.all.accounts.items;
    blame->accounts.count = booking.all.accounts.count;
    ARRAY_SORT(&blame->accounts, compare_accounts);
    for (uint32_t rank = 0; rank < rank_count; rank++)
        blame->ranks[rank] = (struct account){.rank = rank, .state = NO_ID};
    for (size_t i = 0; i < blame->accounts.count; i++)
        account_add(&blame->ranks[blame->accounts.items[i].rank], &blame->accounts.items[i]);
    return ok;
}

void blame_free(struct blame *blame)
{
    free(blame->ranks);
    free(blame->accounts.items);
}
