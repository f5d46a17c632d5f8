#include "latencies.h"

#include <pthread.h>

enum { PAIR_BUDGET = 1 << 18, LEAST_PAIRS_OF_RANK = 8 };

static uint64_t pair_key(uint32_t from, uint32_t to)
{
    return (uint64_t)from << 32 | to;
}

const struct min_latency *latencies_find(const struct min_latencies *latencies, uint32_t from,
                                         uint32_t to)
{
    uint32_t id = map_get(&latencies->by_pair, pair_key(from, to));
    return id == NO_ID ? NULL : &latencies->items.items[id];
}

void latencies_keep_least(struct min_latencies *latencies, struct min_latency latency)
{
    uint64_t key = pair_key(latency.from, latency.to);
    uint32_t id = map_get(&latencies->by_pair, key);
    if (id >= latencies->items.count) {
        id = (uint32_t)latencies->items.count;
        struct min_latency first = {.from = latency.from, .to = latency.to, .least = latency.least};
        ARRAY_PUSH(&latencies->items, first);
        map_put(&latencies->by_pair, key, id);
    }
    struct min_latency *kept = &latencies->items.items[id];
    kept->least = MIN(kept->least, latency.least);
    if (latencies->keeps_hulls)
        hull_add(&kept->hull, &latency.hull);
}

int latencies_compare(const void *a, const void *b)
{
    const struct min_latency *x = a, *y = b;
    return x->from != y->from ? COMPARE(x->from, y->from) : COMPARE(x->to, y->to);
}

void latencies_free(struct min_latencies *latencies)
{
    for (size_t i = 0; i < latencies->items.count; i++)
        free(latencies->items.items[i].hull.signals.items);
    free(latencies->items.items);
    map_free(&latencies->by_pair);
}

struct measuring {
    const atomic_bool *cancel;
    const struct matching *matching;
    struct collective_pages pages[WORKER_LIMIT];
    const struct clock_lead *leads;
    struct min_latencies *all;
    pthread_mutex_t lock;
};

struct rank_walk {
    const struct measuring *measuring;
    struct min_latencies own;
    struct collective_pages *pages;
};

static void note_worst(struct min_latencies *latencies, int64_t time, struct label evidence)
{
    if (time < latencies->worst ||
        (time < 0 && time == latencies->worst && evidence.thread < latencies->evidence.thread)) {
        latencies->worst = time;
        latencies->evidence = evidence;
    }
}

static void see(struct rank_walk *walk, uint32_t sender, int64_t sent, uint32_t receiver,
                struct range received)
{
    const struct trace *trace = walk->measuring->matching->trace;
    const struct clock_lead *leads = walk->measuring->leads;
    struct min_latency latency = {.from = trace->threads[sender].rank,
                                  .to = trace->threads[receiver].rank};
    if (latency.from == latency.to)
        return;
    struct signal signal = {sent, CLAMP(received.to - sent, -CORRECTION_LIMIT, CORRECTION_LIMIT)};
    if (leads)
        signal = (struct signal){without_lead(&leads[latency.from], sent),
                                 signal_length(signal, &leads[latency.from], &leads[latency.to])};
    latency.least = signal.length;
    latency.hull = (struct hull){.signals = {&signal, 1, 1}};
    walk->own.count++;
    walk->own.backward += latency.least < 0;
    note_worst(&walk->own, latency.least, (struct label){"", NO_ID, receiver, received});
    const struct min_latencies *all = walk->measuring->all;
    if (all->sort && !all->sort(all->context, signal, &latency))
        return;
    bool is_full = !all->sort &&
                   walk->own.items.count >= PAIR_BUDGET / trace->rank_count + LEAST_PAIRS_OF_RANK;
    if (!is_full || latencies_find(&walk->own, latency.from, latency.to))
        latencies_keep_least(&walk->own, latency);
}

/* In MPI_Alltoallv and its like, a rank need not wait for one that sends it nothing. */
static bool waits_for_everyone(const struct matching *matching, uint32_t kind)
{
    const struct trace *trace = matching->trace;
    struct text name = text_of(trace->states[trace_state_of(trace, kind)].name);
    return matching->classes->of_kind[kind] & CLASS_ALL_TO_ALL && !text_ends(name, "Alltoallv") &&
           !text_ends(name, "Alltoallw") && !text_ends(name, "Allgatherv");
}

static void see_call(struct rank_walk *walk, uint32_t thread, const struct tape_call *call)
{
    struct range time = {call->enter, call->leave};
    for (size_t i = 0; i < call->message_count; i++)
        if (call->messages[i].role == MESSAGE_RECEIVED)
            see(walk, call->messages[i].peer, call->messages[i].time, thread, time);
    const struct collective *collective = collective_of(walk->pages, call);
    if (collective && waits_for_everyone(walk->measuring->matching, call->kind)) {
        see(walk, thread, call->enter, collective->shortest_thread, collective->shortest);
        see(walk, collective->shortest_thread, collective->shortest.from, thread, time);
    }
}

static bool measure_rank(void *context, unsigned worker, size_t item, struct error *err)
{
    struct measuring *measuring = context;
    const struct matching *matching = measuring->matching;
    const struct rank *rank = &matching->trace->ranks[item];
    struct rank_walk walk = {
        measuring, {.keeps_hulls = measuring->all->keeps_hulls}, &measuring->pages[worker]};
    struct tape_reader tape = {0};
    walk.pages->matching = matching;
    walk.pages->err = err;
    for (uint32_t i = 0; i < rank->thread_count; i++) {
        matching_seek(matching, &tape, rank->first_thread + i, INT64_MIN, err);
        for (const struct tape_call *call;
             !is_cancelled(measuring->cancel) && (call = tape_next(&tape));)
            see_call(&walk, tape.thread, call);
    }

    pthread_mutex_lock(&measuring->lock);
    measuring->all->count += walk.own.count;
    measuring->all->backward += walk.own.backward;
    note_worst(measuring->all, walk.own.worst, walk.own.evidence);
    for (size_t i = 0; i < walk.own.items.count; i++)
        latencies_keep_least(measuring->all, walk.own.items.items[i]);
    pthread_mutex_unlock(&measuring->lock);
    latencies_free(&walk.own);
    return tape_close(&tape) && !walk.pages->has_failed &&
           (!is_cancelled(measuring->cancel) || fail_cancelled(err));
}

bool latencies_measure(const struct analysis_request *request, const struct matching *matching,
                       const struct clock_lead *leads, struct min_latencies *latencies,
                       struct error *err)
{
    struct measuring measuring = {
        .cancel = request->cancel, .matching = matching, .leads = leads, .all = latencies};
    pthread_mutex_init(&measuring.lock, NULL);
    bool ok = workers_run(CLAMP(request->jobs, 1, WORKER_LIMIT), matching->trace->rank_count,
                          measure_rank, &measuring, err);
    for (size_t i = 0; i < WORKER_LIMIT; i++)
        collective_pages_close(&measuring.pages[i]);
    pthread_mutex_destroy(&measuring.lock);
    return ok;
}
