/* A thread runs until it needs a peer's call that has not been entered yet, and is parked on that
 * peer. It needs only calls that left before its own leave, so only equal times or wrongly matched
 * collectives can stall all threads; the earliest then goes on without. */
#include "sweep.h"

size_t sweep_history_budget = 1 << 16;
enum { LEAST_HISTORY = 32 };

/* A heap of threads, the earliest first. */
struct timed_thread {
    int64_t time;
    uint32_t thread;
};
typedef ARRAY(struct timed_thread) thread_heap;

/* A collective whose members wait for each other, while they pass through it. */
struct rendezvous {
    uint64_t key;
    uint32_t to_enter, to_leave;
    struct delays delays; /* of the moment at which the last one enters */
    ARRAY(uint32_t) parked;
};

struct runner {
    const struct tape_call *call; /* the one that it has entered; NULL once it has ended */
    uint64_t entered;             /* how many calls */
    uint64_t mask;                /* of the two rings, which hold its latest calls */
    struct call_times {
        int64_t enter, leave;
        uint32_t kind;
    } * times;
    struct delays *entry_delays;
    thread_heap parked; /* on it, until it is in a call that leaves at their times */

    struct tape_reader tape;
    struct delays delays, awaited; /* at its entry; the latest of its peers', from that entry */
    int64_t worked_from;
    size_t next_message;
    uint32_t rendezvous;
    bool is_parked, is_forced;
    struct collective collective;
    struct swept_call swept;
};

struct sweeping {
    const struct sweep *sweep;
    const struct matching *matching;
    struct runner *runners;
    size_t running;
    uint64_t
        *woken; /* a bit for each thread: running them in order keeps neighbours in the cache */
    size_t woken_count, next_word;
    struct call_times *all_times;
    char *all_delays;
    ARRAY(uint32_t) resting; /* those that are too far ahead of the rest */
    int64_t floor;           /* no thread still waits for an earlier moment */
    struct collective_pages pages;
    ARRAY(struct rendezvous) rendezvous;
    ARRAY(uint32_t) spare_rendezvous;
    struct map rendezvous_by_key;
    struct error *err;
};

static bool is_earlier(struct timed_thread a, struct timed_thread b)
{
    return a.time != b.time ? a.time < b.time : a.thread < b.thread;
}

static void heap_push(thread_heap *heap, struct timed_thread item)
{
    size_t at = heap->count;
    ARRAY_PUSH(heap, item);
    for (; at > 0 && is_earlier(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static uint32_t heap_pop(thread_heap *heap)
{
    uint32_t top = heap->items[0].thread;
    struct timed_thread moved = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && is_earlier(heap->items[child + 1], heap->items[child]);
        if (!is_earlier(heap->items[child], moved))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = moved;
    return top;
}

static void schedule(struct sweeping *sweeping, uint32_t thread)
{
    sweeping->woken[thread / 64] |= UINT64_C(1) << thread % 64;
    sweeping->woken_count++;
}

static void wake(struct sweeping *sweeping, uint32_t thread)
{
    if (sweeping->runners[thread].is_parked)
        schedule(sweeping, thread);
    sweeping->runners[thread].is_parked = false;
}

static uint32_t take_woken(struct sweeping *sweeping)
{
    size_t words = sweeping->matching->trace->thread_count / 64 + 1;
    while (!sweeping->woken[sweeping->next_word])
        sweeping->next_word = sweeping->next_word + 1 < words ? sweeping->next_word + 1 : 0;
    uint64_t *word = &sweeping->woken[sweeping->next_word];
    uint32_t thread = (uint32_t)(64 * sweeping->next_word) + (uint32_t)__builtin_ctzll(*word);
    *word &= *word - 1;
    sweeping->woken_count--;
    return thread;
}

static void keep_later(struct delays *latest, const struct delays *other, int64_t offset)
{
    for (size_t i = 0; i < SCENARIO_LIMIT; i++) {
        double delay = other->of[i] + (double)offset;
        latest->of[i] = delay > latest->of[i] ? delay : latest->of[i];
    }
}

/* ---- Collectives ---- */

static void find_collective_wait(const struct matching *matching, struct swept_call *swept)
{
    const struct tape_call *call = swept->call;
    const struct collective *collective = swept->collective;
    unsigned classes = call_classes(matching, call);
    struct wait *wait = &swept->wait;
    wait->type = WAIT_COLLECTIVE;
    wait->cause = collective->awaited_thread;
    wait->time.to = CLAMP(collective->awaited_entry, call->enter, call->leave);
    if (classes & CLASS_EVERYONE && matching->facts.doubts_clocks) {
        wait->cause = collective->shortest_thread;
        wait->time.to = call->leave - range_length(collective->shortest);
    } else if (classes & CLASS_REDUCE && !call->is_root) {
        wait->time.to = call->enter;
    }
}

/* Whether a replay can wait for all members. Otherwise it waits only for the one that came last. */
static bool all_meet(const struct sweeping *sweeping, const struct swept_call *swept)
{
    const struct collective *collective = swept->collective;
    struct range window = sweeping->sweep->window;
    unsigned classes = call_classes(sweeping->matching, swept->call);
    bool doubts = sweeping->matching->facts.doubts_clocks;
    if (collective->first_leave < window.from || collective->awaited_entry > window.to)
        return false;
    if (classes & CLASS_EVERYONE)
        return doubts || collective->first_leave >= collective->awaited_entry;
    return classes & CLASS_REDUCE && !doubts;
}

static uint32_t rendezvous_of(struct sweeping *sweeping, const struct tape_call *call)
{
    uint64_t key = hash_number(call->number, call->group);
    uint32_t id = map_get(&sweeping->rendezvous_by_key, key);
    if (id != NO_ID)
        return id;
    if (!sweeping->spare_rendezvous.count) {
        ARRAY_PUSH(&sweeping->spare_rendezvous, (uint32_t)sweeping->rendezvous.count);
        ARRAY_PUSH(&sweeping->rendezvous, (struct rendezvous){0});
    }
    id = sweeping->spare_rendezvous.items[--sweeping->spare_rendezvous.count];
    struct rendezvous *rendezvous = &sweeping->rendezvous.items[id];
    rendezvous->key = key;
    rendezvous->to_enter = rendezvous->to_leave =
        sweeping->matching->group.items[call->group].members;
    for (size_t i = 0; i < SCENARIO_LIMIT; i++)
        rendezvous->delays.of[i] = -(double)TIME_LIMIT;
    map_put(&sweeping->rendezvous_by_key, key, id);
    return id;
}

/* When the last member entered, by this thread's clock. */
static int64_t meeting_time(const struct sweeping *sweeping, const struct swept_call *swept)
{
    return MAX(sweeping->sweep->window.from, sweeping->matching->facts.doubts_clocks
                                                 ? swept->wait.time.to
                                                 : swept->collective->awaited_entry);
}

static void enter_rendezvous(struct sweeping *sweeping, struct runner *runner)
{
    runner->rendezvous = rendezvous_of(sweeping, runner->call);
    struct rendezvous *rendezvous = &sweeping->rendezvous.items[runner->rendezvous];
    int64_t early = runner->swept.ready - meeting_time(sweeping, &runner->swept);
    if (early <= 0) /* a reduction's root may come after the last sender */
        keep_later(&rendezvous->delays, &runner->delays, early);
    if (--rendezvous->to_enter > 0)
        return;
    while (rendezvous->parked.count)
        wake(sweeping, rendezvous->parked.items[--rendezvous->parked.count]);
}

/* ---- Dependencies: each is false if the thread had to be parked ---- */

/* The call that a peer was in at some moment. */
struct peer_call {
    int64_t enter; /* the moment itself, if it was in none */
    uint32_t kind;
    const struct delays *delays;
};

/* A call that the peer no longer remembers gets the delays of the oldest one that it does. */
static bool find_peer_call(struct sweeping *sweeping, struct runner *runner, uint32_t thread,
                           int64_t time, bool is_at_entry, struct peer_call *found)
{
    struct runner *peer = &sweeping->runners[thread];
    const struct call_times *times = peer->times;
    uint64_t mask = peer->mask, end = peer->entered;
    const struct tape_call *latest = peer->call;
    bool is_in_next = latest && is_at_entry && latest->touches_next && latest->leave == time &&
                      latest->enter < time;
    int64_t needed = MIN(time, runner->call->leave);
    if (latest && !runner->is_forced &&
        (latest->leave < needed || (is_in_next && needed == time))) {
        heap_push(&peer->parked, (struct timed_thread){needed, runner->swept.thread});
        return false;
    }
    runner->is_forced = false;
    uint64_t at = end, oldest = end > mask ? end - mask - 1 : 0;
    uint64_t step = 1;
    for (; at >= oldest + step && times[(at - step) & mask].leave >= time; step *= 2)
        at -= step;
    for (step /= 2; step > 0; step /= 2)
        if (at >= oldest + step && times[(at - step) & mask].leave >= time)
            at -= step;
    if (is_at_entry && at + 1 < end && times[at & mask].enter < time &&
        times[(at + 1) & mask].enter <= time)
        at++;
    bool is_in_call = !is_in_next && at < end && times[at & mask].enter <= time;
    *found = (struct peer_call){
        .enter = is_in_call ? times[at & mask].enter : time,
        .kind = is_in_call ? times[at & mask].kind : NO_ID,
        .delays = at < end && peer->entry_delays ? &peer->entry_delays[at & mask] : &peer->delays,
    };
    return true;
}

/* One that lies beyond the call's leave is an error of the clocks. */
static void depend(const struct sweeping *sweeping, struct runner *runner, int64_t time,
                   const struct delays *delays)
{
    int64_t from = sweeping->sweep->window.from;
    if (time > runner->call->leave || time <= from)
        return;
    runner->swept.ready = MAX(runner->swept.ready, time);
    if (sweeping->sweep->work)
        keep_later(&runner->awaited, delays, time - MAX(runner->call->enter, from));
}

/* A late sender counts before any late receiver, and then the latest, on the lowest thread. */
static void offer_wait(struct wait *wait, enum wait_type type, uint32_t cause, int64_t until)
{
    if (until <= wait->time.from)
        return;
    int order = wait->cause == NO_ID ? 1 : COMPARE(wait->type, type);
    order = order ? order : COMPARE(until, wait->time.to);
    if (order > 0 || (order == 0 && cause < wait->cause)) {
        wait->type = type;
        wait->cause = cause;
        wait->time.to = until;
    }
}

static bool follow_message(struct sweeping *sweeping, struct runner *runner,
                           const struct tape_message *message)
{
    const struct matching *matching = sweeping->matching;
    const struct tape_call *call = runner->call;
    bool waits = call_waits_for_messages(matching, call);
    bool is_received = message->role == MESSAGE_RECEIVED;
    bool is_unposted = message->role == MESSAGE_SENT_UNPOSTED;
    struct peer_call peer;
    if ((!is_received || !sweeping->sweep->work) && (!waits || message->time <= call->enter))
        return true;
    if (!find_peer_call(sweeping, runner, message->peer, message->time, !is_unposted, &peer))
        return false;
    /* What ends in an MPI_Wait was posted at some earlier time. */
    if (is_unposted &&
        (peer.kind == NO_ID || matching->classes->of_kind[peer.kind] & CLASS_COMPLETION))
        return true;
    if (!is_received && (peer.enter <= call->enter || peer.enter >= call->leave))
        return true;
    if (waits)
        offer_wait(&runner->swept.wait, is_received ? WAIT_LATE_SENDER : WAIT_LATE_RECEIVER,
                   message->peer, MIN(peer.enter, call->leave));
    runner->swept.is_explained &= peer.enter <= call->leave;
    depend(sweeping, runner, peer.enter, peer.delays);
    return true;
}

static bool follow_member(struct sweeping *sweeping, struct runner *runner, uint32_t thread,
                          int64_t entry)
{
    thread = sweeping->matching->tapes[thread].holder;
    struct peer_call peer;
    if (entry > runner->call->leave || thread == runner->swept.thread)
        return true;
    if (!find_peer_call(sweeping, runner, thread, entry, true, &peer))
        return false;
    depend(sweeping, runner, entry, peer.delays);
    return true;
}

/* Data passes through a tree, so a member of a broadcast or a reduction that was still in its call
 * when the last one came has as a rule waited for that one too. */
static bool follow_collective(struct sweeping *sweeping, struct runner *runner)
{
    const struct collective *collective = runner->swept.collective;
    const struct tape_call *call = runner->call;
    unsigned classes = call_classes(sweeping->matching, call);
    bool waits = call->is_root || !(classes & CLASS_REDUCE);
    if (sweeping->matching->facts.doubts_clocks && runner->rendezvous == NO_ID) {
        runner->swept.is_explained = false;
        return true;
    }
    if (!(classes & CLASS_EVERYONE) && collective->last_entry > call->enter &&
        !follow_member(sweeping, runner, collective->last_thread, collective->last_entry))
        return false;
    if (runner->rendezvous == NO_ID)
        return !waits || follow_member(sweeping, runner, collective->awaited_thread,
                                       collective->awaited_entry);
    struct rendezvous *rendezvous = &sweeping->rendezvous.items[runner->rendezvous];
    int64_t time = meeting_time(sweeping, &runner->swept);
    if (waits && time <= call->leave && rendezvous->to_enter && !runner->is_forced) {
        ARRAY_PUSH(&rendezvous->parked, runner->swept.thread);
        return false;
    }
    if (waits && !rendezvous->to_enter)
        depend(sweeping, runner, time, &rendezvous->delays);
    else if (waits)
        depend(sweeping, runner, time, &runner->delays);
    runner->is_forced = false;
    if (--rendezvous->to_leave == 0) {
        map_remove(&sweeping->rendezvous_by_key, rendezvous->key);
        ARRAY_PUSH(&sweeping->spare_rendezvous, runner->rendezvous);
    }
    return true;
}

static bool follow_dependencies(struct sweeping *sweeping, struct runner *runner)
{
    const struct tape_call *call = runner->call;
    bool replays = sweeping->sweep->work != NULL;
    if (runner->swept.collective)
        return !replays || follow_collective(sweeping, runner);
    /* By clocks that disagree, a message says nothing of who waited. */
    if (replays && sweeping->matching->facts.doubts_clocks) {
        runner->swept.is_explained = false;
        return true;
    }
    for (; runner->next_message < call->message_count; runner->next_message++)
        if (!follow_message(sweeping, runner, &call->messages[runner->next_message]))
            return false;
    return true;
}

/* ---- Running ---- */

static void begin_call(struct sweeping *sweeping, struct runner *runner)
{
    const struct sweep *sweep = sweeping->sweep;
    const struct tape_call *call = runner->call;
    struct swept_call *swept = &runner->swept;
    uint64_t at = runner->entered++ & runner->mask;
    runner->times[at] = (struct call_times){call->enter, call->leave, call->kind};
    if (sweep->work)
        runner->entry_delays[at] = runner->awaited = runner->delays;
    runner->next_message = 0;
    runner->rendezvous = NO_ID;
    swept->call = call;
    swept->wait =
        (struct wait){.thread = swept->thread, .cause = NO_ID, .time = {call->enter, call->enter}};
    swept->ready = MAX(call->enter, sweep->window.from);
    swept->collective = call->group == NO_ID ? NULL : collective_of(&sweeping->pages, call);
    swept->is_explained = swept->collective || call->message_count;
    if (!swept->collective)
        return;
    runner->collective = *swept->collective;
    swept->collective = &runner->collective;
    find_collective_wait(sweeping->matching, swept);
    if (sweep->work && all_meet(sweeping, swept))
        enter_rendezvous(sweeping, runner);
}

/* In a replay, what a thread still waits for when the window or the trace ends takes no time. */
static bool is_last_call(const struct sweeping *sweeping, const struct tape_call *call)
{
    const struct matching *matching = sweeping->matching;
    return sweeping->sweep->work && call->kind != NO_ID &&
           (call->leave > sweeping->sweep->window.to ||
            matching->traits[call->kind] & TRAIT_FINALIZE ||
            matching->trace->kinds[call->kind].flags & KIND_UNFINISHED);
}

static void enter_next_call(struct sweeping *sweeping, struct runner *runner)
{
    const struct sweep *sweep = sweeping->sweep;
    uint32_t thread = runner->swept.thread;
    const struct tape_call *call = tape_next(&runner->tape);
    runner->call = call = call && call->enter <= sweep->window.to ? call : NULL;
    int64_t until =
        call ? call->enter : MIN(tape_life(sweeping->matching, thread).to, sweep->window.to);
    until = MAX(until, runner->worked_from);
    if (sweep->work)
        sweep->work(sweep->context, thread, runner->worked_from, until, &runner->delays);
    if (call)
        begin_call(sweeping, runner);
    if (!call || is_last_call(sweeping, call)) {
        runner->call = NULL;
        sweeping->running--;
        if (sweep->end)
            sweep->end(sweep->context, thread, until, &runner->delays);
    }
    while (runner->parked.count &&
           (!runner->call || runner->parked.items->time <= runner->call->leave))
        wake(sweeping, heap_pop(&runner->parked));
}

static bool leave_call(struct sweeping *sweeping, struct runner *runner)
{
    const struct sweep *sweep = sweeping->sweep;
    double waited = (double)(runner->swept.ready - MAX(runner->call->enter, sweep->window.from));
    for (size_t i = 0; i < SCENARIO_LIMIT; i++)
        runner->delays.of[i] = runner->awaited.of[i] - waited;
    runner->worked_from = MAX(runner->worked_from, runner->call->leave);
    return sweep->call(sweep->context, &runner->swept, &runner->delays, sweeping->err);
}

/* Half of what a thread remembers lies before the floor: its peers then find every call that they
 * wait for, and the sends of most messages that have arrived already. */
static bool is_ahead(const struct sweeping *sweeping, const struct runner *runner)
{
    uint64_t half = runner->mask / 2;
    return runner->entered > half && runner->call->enter > sweeping->floor &&
           runner->times[(runner->entered - half) & runner->mask].leave >= sweeping->floor;
}

/* The compiler would drop a function that only prefetches. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

ALWAYS_INLINE void prefetch(const void *from, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(struct delays))
        __builtin_prefetch((const char *)from + at);
}

ALWAYS_INLINE void prefetch_history(const struct runner *runner, uint64_t first, uint64_t end)
{
    for (uint64_t at = first; runner->mask && at != end; at++) {
        __builtin_prefetch(&runner->times[at & runner->mask]);
        if (runner->entry_delays)
            __builtin_prefetch(&runner->entry_delays[at & runner->mask]);
    }
}

/* Thousands of threads do not fit in the processor's caches, but they run in order. Each stage
 * reads what the one before it has fetched. */
ALWAYS_INLINE void prefetch_ahead(const struct sweeping *sweeping, size_t thread)
{
    enum { STAGES = 4, CALLS = 14, MESSAGES = 8, MANY_THREADS = 128 };
    size_t count = sweeping->matching->trace->thread_count;
    if (count < MANY_THREADS || thread + STAGES >= count)
        return;
    const struct runner *runners = sweeping->runners, *next = &runners[thread + 1];
    prefetch(&next[3], sizeof *next);
    prefetch(next[2].tape.track.cursor.at, 2 * sizeof(struct delays));
    prefetch(next[2].tape.messages.items, MESSAGES * sizeof(struct tape_message));
    for (size_t i = 0; next[1].call && i < MIN(next[1].call->message_count, MESSAGES); i++)
        prefetch(&runners[next[1].call->messages[i].peer], 2 * sizeof(struct delays));
    for (size_t i = 0; next->call && i < MIN(next->call->message_count, MESSAGES); i++) {
        const struct runner *peer = &runners[next->call->messages[i].peer];
        prefetch_history(peer, peer->entered - MESSAGES - 1, peer->entered);
    }
    if (next->call)
        prefetch_history(next, next->entered,
                         next->entered + (next->call->message_count ? 2 : CALLS));
}

static bool run_thread(struct sweeping *sweeping, struct runner *runner)
{
    prefetch_ahead(sweeping, runner->swept.thread);
    while (runner->call) {
        if (is_ahead(sweeping, runner)) {
            ARRAY_PUSH(&sweeping->resting, runner->swept.thread);
            break;
        }
        runner->is_parked = !follow_dependencies(sweeping, runner);
        if (runner->is_parked)
            break;
        if (!leave_call(sweeping, runner))
            return false;
        enter_next_call(sweeping, runner);
    }
    return !runner->tape.track.has_failed && !sweeping->pages.has_failed;
}

static void raise_floor(struct sweeping *sweeping)
{
    uint32_t *resting = sweeping->resting.items;
    size_t count = sweeping->resting.count;
    sweeping->floor = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        sweeping->floor = MIN(sweeping->floor, sweeping->runners[resting[i]].call->enter);
    sweeping->resting.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_ahead(sweeping, &sweeping->runners[resting[i]]))
            resting[sweeping->resting.count++] = resting[i];
        else
            schedule(sweeping, resting[i]);
    }
}

static void force_earliest(struct sweeping *sweeping)
{
    size_t count = sweeping->matching->trace->thread_count;
    struct runner *runners = sweeping->runners;
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        earliest = runners[i].call ? MIN(earliest, runners[i].call->leave) : earliest;
    for (uint32_t i = 0; i < count; i++) {
        if (runners[i].call && runners[i].call->leave == earliest) {
            runners[i].is_forced = true;
            wake(sweeping, i);
        }
    }
}

/* The busier a thread is, the more calls it remembers. Gives the sum. */
static size_t size_histories(struct sweeping *sweeping)
{
    const struct matching *matching = sweeping->matching;
    struct range window = sweeping->sweep->window;
    uint64_t all_calls = 1;
    for (size_t i = 0; i < matching->trace->thread_count; i++)
        all_calls += matching->tapes[i].calls;
    double share = MIN(1, (double)sweep_history_budget / (double)all_calls);
    size_t sum = 0;
    for (size_t i = 0; i < matching->trace->thread_count; i++) {
        struct range life = tape_life(matching, (uint32_t)i);
        if (!matching->tapes[i].index.size || life.to < window.from || life.from > window.to)
            continue;
        size_t size = LEAST_HISTORY;
        while ((double)size < share * (double)matching->tapes[i].calls)
            size *= 2;
        sweeping->runners[i].mask = size - 1;
        sum += size;
    }
    return sum;
}

static void start_runners(struct sweeping *sweeping)
{
    const struct matching *matching = sweeping->matching;
    const struct sweep *sweep = sweeping->sweep;
    size_t size = size_histories(sweeping), used = 0;
    sweeping->all_times = xcalloc_scattered(size * sizeof *sweeping->all_times);
    sweeping->all_delays = xcalloc_scattered((sweep->work ? size + 1 : 1) * sizeof(struct delays));
    /* Each then lies in one line of the cache. */
    void *aligned =
        sweeping->all_delays + (0 - (uintptr_t)sweeping->all_delays) % sizeof(struct delays);
    for (uint32_t i = 0; i < matching->trace->thread_count; i++) {
        struct runner *runner = &sweeping->runners[i];
        if (!runner->mask)
            continue;
        runner->times = sweeping->all_times + used;
        runner->entry_delays = sweep->work ? (struct delays *)aligned + used : NULL;
        used += runner->mask + 1;
        runner->swept.thread = i;
        runner->worked_from = MAX(tape_life(matching, i).from, sweep->window.from);
        matching_seek(matching, &runner->tape, i, sweep->window.from, sweeping->err);
        sweeping->running++;
        enter_next_call(sweeping, runner);
        schedule(sweeping, i);
    }
}

bool sweep_run(const struct sweep *sweep, struct error *err)
{
    size_t count = sweep->matching->trace->thread_count;
    struct sweeping sweeping = {.sweep = sweep,
                                .matching = sweep->matching,
                                .runners = xcalloc_scattered(count * sizeof *sweeping.runners),
                                .woken = xcalloc(count / 64 + 1, sizeof *sweeping.woken),
                                .floor = sweep->window.from,
                                .pages = {.matching = sweep->matching, .err = err},
                                .err = err};
    start_runners(&sweeping);
    bool ok = true;
    while (ok && sweeping.running) {
        if (is_cancelled(sweep->cancel))
            ok = fail_cancelled(err);
        else if (sweeping.woken_count)
            ok = run_thread(&sweeping, &sweeping.runners[take_woken(&sweeping)]);
        else if (sweeping.resting.count)
            raise_floor(&sweeping);
        else
            force_earliest(&sweeping);
    }
    for (size_t i = 0; i < count; i++) {
        ok &= tape_close(&sweeping.runners[i].tape);
        free(sweeping.runners[i].parked.items);
    }
    for (size_t i = 0; i < sweeping.rendezvous.count; i++)
        free(sweeping.rendezvous.items[i].parked.items);
    free(sweeping.rendezvous.items);
    free(sweeping.spare_rendezvous.items);
    map_free(&sweeping.rendezvous_by_key);
    free(sweeping.runners);
    free(sweeping.woken);
    free(sweeping.all_times);
    free(sweeping.all_delays);
    free(sweeping.resting.items);
    return collective_pages_close(&sweeping.pages) && ok;
}
