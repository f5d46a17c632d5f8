#include "last_calls.h"

#include "analysis/core/in_view.h"

enum { RECENT_CALLS = 1024 }; /* of a thread's sends and receives; older ones count as complete */

bool call_is(const struct trace *trace, uint32_t kind, const char *ending)
{
    struct text name = text_of(trace->states[trace_state_of(trace, kind)].name);
    return text_is_any_case(text_after(name, name.size - MIN(name.size, strlen(ending))), ending);
}

static enum call_role role_of(const struct trace *trace, uint32_t kind, unsigned classes)
{
    const char *name = trace->states[trace_state_of(trace, kind)].name;
    if (strcasestr(name, "test") || call_is(trace, kind, "iprobe") ||
        call_is(trace, kind, "improbe"))
        return CALL_POLL;
    if (call_is(trace, kind, "send"))
        return CALL_SEND;
    if (strcasestr(name, "recv") || strcasestr(name, "probe"))
        return call_is(trace, kind, "_init") ? CALL_OTHER : CALL_RECEIVE;
    if (classes & CLASS_COMPLETION)
        return CALL_COMPLETION;
    bool is_collective = classes & (CLASS_ALL_TO_ALL | CLASS_BROADCAST | CLASS_REDUCE) ||
                         strcasestr(name, "MPI_Comm_") || call_is(trace, kind, "scan") ||
                         call_is(trace, kind, "fence");
    return is_collective && !call_is(trace, kind, "free") ? CALL_COLLECTIVE : CALL_OTHER;
}

static int64_t field_of(const struct detail *detail, enum field field)
{
    return detail_has(detail, field) ? detail->fields[field] : UNKNOWN_FIELD;
}

static bool read_call(const struct last_calls *calls, struct store_reader *reader, uint32_t thread,
                      const struct interval *interval, struct mpi_call *call, struct error *err)
{
    struct detail detail = {0};
    if (interval->detail && !store_detail(reader, thread, interval->detail, &detail, err))
        return false;
    *call = (struct mpi_call){
        .kind = interval->kind,
        .role = calls->roles[interval->kind],
        .peer = trace_find_rank(calls->trace, field_of(&detail, FIELD_PEER)),
        .root = trace_find_rank(calls->trace, field_of(&detail, FIELD_ROOT)),
        .communicator = field_of(&detail, FIELD_COMMUNICATOR),
        .tag = field_of(&detail, FIELD_TAG),
        .time = {interval->begin, interval->end},
    };
    return true;
}

/* A poll that found something has the fields of what it found. */
static bool is_empty_poll(const struct mpi_call *call)
{
    return call->role == CALL_POLL && call->peer == NO_ID && call->communicator == UNKNOWN_FIELD;
}

static bool is_unfinished(const struct last_calls *calls, uint32_t kind)
{
    return calls->trace->kinds[kind].flags & KIND_UNFINISHED;
}

/* ---- The last calls ---- */

struct search {
    struct last_calls *calls;
    bool *is_start, *is_usual, *is_no_poll; /* subsets of the calls' kinds */
    int64_t longest_call[WORKER_LIMIT], longest_start[WORKER_LIMIT];
};

/* One pass over a thread's calls. */
struct walk {
    const struct last_calls *calls;
    struct store_reader *reader;
    uint32_t thread;
    struct last_call *rank;
    struct error *err;
    bool has_failed;
    int64_t previous_end;          /* of a call other than an empty poll */
    struct range polls;            /* the empty ones since then */
    const struct map *awaited;     /* the communicators that some rank waits on */
    ARRAY(struct mpi_call) recent; /* sends and posted receives */
};

static bool extend_polls(void *context, const struct interval *intervals, size_t count)
{
    struct walk *walk = context;
    for (size_t i = 0; i < count; i++) {
        struct mpi_call call;
        if (!read_call(walk->calls, walk->reader, walk->thread, &intervals[i], &call, walk->err))
            return !(walk->has_failed = true);
        if (!is_empty_poll(&call))
            walk->previous_end = MAX(walk->previous_end, call.time.to);
        else if (walk->polls.from < walk->previous_end)
            walk->polls = call.time;
        else
            walk->polls.to = call.time.to;
    }
    return true;
}

static bool walk_calls(struct walk *walk, int64_t from, interval_visitor *visit)
{
    struct scan scan = {.thread = walk->thread,
                        .window = {from, walk->calls->trace->span},
                        .kinds = walk->calls->is_call};
    return store_scan(walk->reader, &scan, visit, walk, walk->err) && !walk->has_failed;
}

/* A rank that stopped polling long before the end is outside MPI. */
static bool find_polling(const struct search *search, struct store_reader *reader, uint64_t index,
                         struct last_call *last, struct error *err)
{
    struct interval before = {0};
    bool is_found;
    if (!store_find(reader, last->thread, index, BACKWARD, search->is_no_poll, &before, &is_found,
                    err))
        return false;
    struct walk walk = {search->calls,
                        reader,
                        last->thread,
                        last,
                        err,
                        .previous_end = is_found ? before.end : 0,
                        .polls = {-1, -1}};
    if (!walk_calls(&walk, walk.previous_end, extend_polls))
        return false;
    int64_t end = search->calls->trace->span;
    if (walk.polls.from >= 0 && end - walk.polls.to < range_length(walk.polls)) {
        last->standing = STANDING_POLLING;
        last->is_waiting = true;
        last->progress = walk.polls.from;
        last->call.time = (struct range){walk.polls.from, end};
    }
    return true;
}

static bool examine_thread(const struct search *search, struct store_reader *reader,
                           uint32_t thread, struct last_call *last, struct error *err)
{
    const struct last_calls *calls = search->calls;
    const struct thread *about = &calls->trace->threads[thread];
    struct interval call;
    bool is_found;
    if (!store_find(reader, thread, about->interval_count - 1, BACKWARD, calls->is_call, &call,
                    &is_found, err))
        return false;
    if (!is_found)
        return true;
    last->thread = thread;
    last->is_waiting = is_unfinished(calls, call.kind);
    last->progress = last->is_waiting ? call.begin : call.end;
    if (!read_call(calls, reader, thread, &call, &last->call, err))
        return false;
    if (call_is(calls->trace, call.kind, "finalize"))
        last->standing = STANDING_FINALISED;
    else if (call_is(calls->trace, call.kind, "abort"))
        last->standing = STANDING_ABORTED;
    else if (is_empty_poll(&last->call))
        return find_polling(search, reader, call.index, last, err);
    else if (last->is_waiting)
        last->standing = STANDING_BLOCKED;
    return true;
}

static bool raise_to_longest(struct store_reader *reader, uint32_t thread, struct range run,
                             const bool *kinds, int64_t *length, struct error *err)
{
    struct interval longest;
    bool is_found;
    if (!store_longest(reader, thread, run, kinds, &longest, &is_found, err))
        return false;
    *length = MAX(*length, is_found ? longest.end - longest.begin : 0);
    return true;
}

/* A rank goes by the thread that called last: another may well wait for ever by design. */
static bool examine_rank(void *context, unsigned worker, struct store_reader *reader, size_t item,
                         struct error *err)
{
    struct search *search = context;
    const struct trace *trace = search->calls->trace;
    const struct rank *about = &trace->ranks[item];
    struct last_call *rank = &search->calls->ranks[item];
    struct range run = {0, trace->span};
    rank->thread = NO_ID;
    for (uint32_t i = 0; i < about->thread_count; i++) {
        uint32_t thread = about->first_thread + i;
        struct last_call last = {.thread = NO_ID};
        if (!examine_thread(search, reader, thread, &last, err) ||
            !raise_to_longest(reader, thread, run, search->is_usual, &search->longest_call[worker],
                              err) ||
            !raise_to_longest(reader, thread, run, search->is_start, &search->longest_start[worker],
                              err))
            return false;
        if (last.thread != NO_ID && (rank->thread == NO_ID || last.progress > rank->progress))
            *rank = last;
    }
    return true;
}

/* Returns whether any rank can be waiting. */
static bool classify_kinds(struct search *search)
{
    struct last_calls *calls = search->calls;
    const struct trace *trace = calls->trace;
    bool has_unfinished = false, has_polls = false;
    uint64_t finalised = 0;
    for (uint32_t kind = 0; kind < trace->kind_count; kind++) {
        if (!calls->is_call[kind] || !trace->kind_intervals[kind])
            continue;
        calls->roles[kind] = role_of(trace, kind, calls->classes->of_kind[kind]);
        bool is_start = call_is(trace, kind, "MPI_Init") || call_is(trace, kind, "MPI_Init_thread");
        bool is_end = call_is(trace, kind, "finalize");
        search->is_no_poll[kind] = calls->roles[kind] != CALL_POLL;
        search->is_start[kind] = is_start && !is_unfinished(calls, kind);
        search->is_usual[kind] =
            !is_start && !is_end && search->is_no_poll[kind] && !is_unfinished(calls, kind);
        has_unfinished |= is_unfinished(calls, kind);
        has_polls |= !search->is_no_poll[kind];
        finalised += is_end ? trace->kind_intervals[kind] : 0;
    }
    return has_unfinished || (has_polls && finalised < trace->rank_count);
}

bool last_calls_find(struct last_calls *calls, const struct analysis_request *request,
                     const struct classes *classes, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    size_t kinds = trace->kind_count;
    *calls = (struct last_calls){
        .request = request,
        .classes = classes,
        .trace = trace,
        .is_call = classes_select(classes, trace,
                                  CLASS_MPI | CLASS_ALL_TO_ALL | CLASS_BROADCAST | CLASS_REDUCE),
        .roles = xcalloc(kinds, sizeof *calls->roles),
    };
    for (size_t i = 0; i < trace->source_count; i++)
        calls->failure = MAX(calls->failure, trace->sources[i].failure);
    bool *subsets = xcalloc(kinds, 3 * sizeof *subsets), ok = true;
    struct search search = {.calls = calls,
                            .is_start = subsets,
                            .is_usual = subsets + kinds,
                            .is_no_poll = subsets + 2 * kinds};
    if (classify_kinds(&search)) {
        calls->ranks = xcalloc(trace->rank_count, sizeof *calls->ranks);
        ok = run_in_view(request, trace->rank_count, examine_rank, &search, err);
    }
    for (size_t i = 0; i < WORKER_LIMIT; i++) {
        calls->longest_call = MAX(calls->longest_call, search.longest_call[i]);
        calls->longest_start = MAX(calls->longest_start, search.longest_start[i]);
    }
    free(subsets);
    return ok;
}

/* ---- What came before ---- */

static void remember(struct walk *walk, const struct mpi_call *call)
{
    if (walk->recent.count == 2 * RECENT_CALLS) {
        memcpy(walk->recent.items, walk->recent.items + RECENT_CALLS, RECENT_CALLS * sizeof *call);
        walk->recent.count = RECENT_CALLS;
    }
    ARRAY_PUSH(&walk->recent, *call);
}

static bool add_history(void *context, const struct interval *intervals, size_t count)
{
    struct walk *walk = context;
    struct last_call *rank = walk->rank;
    for (size_t i = 0; i < count; i++) {
        struct mpi_call call;
        if (!read_call(walk->calls, walk->reader, walk->thread, &intervals[i], &call, walk->err))
            return !(walk->has_failed = true);
        if (is_empty_poll(&call))
            continue;
        if (walk->previous_end >= 0)
            rank->longest_pause = MAX(rank->longest_pause, call.time.from - walk->previous_end);
        walk->previous_end = MAX(walk->previous_end, call.time.to);

        uint64_t communicator = (uint64_t)call.communicator;
        if (map_get(walk->awaited, communicator) != NO_ID) {
            uint32_t before = map_get(&rank->collectives, communicator);
            map_put(&rank->collectives, communicator,
                    ((before == NO_ID ? 0 : before) + (call.role == CALL_COLLECTIVE)) % NO_ID);
        }
        if (call.peer != NO_ID &&
            (call.role == CALL_SEND || call_is(walk->calls->trace, call.kind, "irecv")))
            remember(walk, &call);
    }
    return true;
}

/* Marks the call that sent or posted the message as complete, by taking its peer away. */
static bool complete_call(void *context, const struct arrow *arrow, bool at_head)
{
    struct walk *walk = context;
    int64_t time = at_head ? arrow->posted : arrow->tail.time;
    size_t low = 0, high = walk->recent.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (walk->recent.items[middle].time.to < time)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < walk->recent.count && walk->recent.items[low].time.from <= time; low++) {
        struct mpi_call *call = &walk->recent.items[low];
        if (call->peer != NO_ID && (call->role == CALL_RECEIVE) == at_head) {
            call->peer = NO_ID;
            break;
        }
    }
    return true;
}

struct tracing {
    struct last_calls *calls;
    struct map awaited;
};

static bool trace_rank_back(void *context, unsigned worker, struct store_reader *reader,
                            size_t item, struct error *err)
{
    (void)worker;
    struct tracing *tracing = context;
    const struct trace *trace = tracing->calls->trace;
    struct last_call *rank = &tracing->calls->ranks[item];
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->ranks[item].thread_count; i++) {
        uint32_t thread = trace->ranks[item].first_thread + i;
        struct walk walk = {tracing->calls,
                            reader,
                            thread,
                            rank,
                            err,
                            .previous_end = -1,
                            .awaited = &tracing->awaited};
        ok = walk_calls(&walk, 0, add_history);
        bool knows_messages =
            trace->arrow_count > 0 ||
            source_has(&trace->sources[trace->threads[thread].source], TRAIT_ALL_MESSAGES);
        if (ok && knows_messages && walk.recent.count) {
            struct range since = {walk.recent.items[0].time.from, trace->extent.to + 1};
            ok = store_arrows(reader, thread, since, complete_call, &walk, err);
            for (size_t k = 0; k < walk.recent.count; k++)
                if (walk.recent.items[k].peer != NO_ID)
                    ARRAY_PUSH(&rank->open, walk.recent.items[k]);
        }
        free(walk.recent.items);
    }
    return ok;
}

bool last_calls_trace_back(struct last_calls *calls, struct error *err)
{
    struct tracing tracing = {.calls = calls};
    for (size_t i = 0; i < calls->trace->rank_count; i++)
        if (calls->ranks[i].is_waiting && calls->ranks[i].call.role == CALL_COLLECTIVE)
            map_put(&tracing.awaited, (uint64_t)calls->ranks[i].call.communicator, 0);
    bool ok = run_in_view(calls->request, calls->trace->rank_count, trace_rank_back, &tracing, err);
    map_free(&tracing.awaited);
    return ok;
}

void last_calls_free(struct last_calls *calls)
{
    for (size_t i = 0; calls->ranks && i < calls->trace->rank_count; i++) {
        free(calls->ranks[i].open.items);
        map_free(&calls->ranks[i].collectives);
    }
    free(calls->ranks);
    free(calls->roles);
    free(calls->is_call);
}
