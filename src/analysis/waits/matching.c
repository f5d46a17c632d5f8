#include "matching.h"

enum { COLLECTIVE_LIMIT = 3000000, DOUBT_ONE_IN = 20, MEMORY_BUDGET = 160 << 20 };

/* A rank's calls of one name on one communicator. Each further thread that makes such calls is in
 * a series of its own, with the threads that have the same place in the other ranks. */
struct match_count {
    uint32_t thread, place;
    uint64_t calls;
};

struct collective_key {
    uint64_t key, number; /* of its series, and within it */
    struct detail detail;
    bool is_root;
};

static bool read_fields(const struct trace *trace, struct collective_counters *counters,
                        struct store_reader *reader, uint32_t thread, const struct call *call,
                        struct detail *detail, struct error *err)
{
    uint32_t state = trace_state_of(trace, call->kind);
    if (!call->detail || map_get(&counters->plain_states, state) != NO_ID)
        return true;
    if (!store_detail(reader, thread, call->detail, detail, err))
        return false;
    /* Unpacking attributes is slow, and a format that gives fields gives them to every call. */
    if (!detail->present)
        map_put(&counters->plain_states, state, 0);
    return true;
}

static bool take_collective_key(const struct matching *matching,
                                struct collective_counters *counters, struct store_reader *reader,
                                uint32_t thread, const struct call *call,
                                struct collective_key *slot, struct error *err)
{
    const struct trace *trace = matching->trace;
    *slot = (struct collective_key){0};
    const struct detail *detail = &slot->detail;
    if (!read_fields(trace, counters, reader, thread, call, &slot->detail, err))
        return false;
    uint64_t key = hash_number(trace_state_of(trace, call->kind), 0);
    if (detail_has(detail, FIELD_COMMUNICATOR))
        key = hash_number((uint64_t)detail->fields[FIELD_COMMUNICATOR], key);
    uint32_t id = map_get(&counters->by_key, key);
    if (id >= counters->counts.count) {
        id = (uint32_t)counters->counts.count;
        ARRAY_PUSH(&counters->counts, (struct match_count){.thread = thread});
        map_put(&counters->by_key, key, id);
    }
    struct match_count *count = &counters->counts.items[id];
    if (count->thread != thread)
        *count = (struct match_count){thread, count->place + 1, 0};
    slot->key = key + count->place;
    slot->number = count->calls++;
    slot->is_root = detail_has(detail, FIELD_ROOT) &&
                    detail->fields[FIELD_ROOT] == trace->ranks[trace->threads[thread].rank].number;
    return true;
}

bool match_of(const struct matching *matching, struct collective_counters *counters,
              struct store_reader *reader, uint32_t thread, const struct call *call,
              struct collective_match *match, struct error *err)
{
    struct collective_key slot;
    if (!take_collective_key(matching, counters, reader, thread, call, &slot, err))
        return false;
    *match = (struct collective_match){.is_root = slot.is_root};
    uint32_t id = map_get(&matching->group_by_key, slot.key);
    const struct collective_group *group = id == NO_ID ? NULL : &matching->group.items[id];
    if (group && group->is_matched && slot.number < group->matched.count &&
        group->matched.items[slot.number].awaited_thread != NO_ID) {
        match->collective = &group->matched.items[slot.number];
        match->members = group->members;
    }
    return true;
}

void collective_counters_free(struct collective_counters *counters)
{
    free(counters->counts.items);
    map_free(&counters->by_key);
    map_free(&counters->plain_states);
}

/* Ties go to the lowest thread, so the order of joining does not matter. */
static void join_collective(struct collective *collective, uint32_t thread, const struct call *call,
                            bool is_awaited)
{
    if (is_awaited &&
        (call->enter > collective->awaited_entry ||
         (call->enter == collective->awaited_entry && thread < collective->awaited_thread))) {
        collective->awaited_entry = call->enter;
        collective->awaited_thread = thread;
    }
    int64_t length = call->leave - call->enter, shortest = range_length(collective->shortest);
    if (collective->members++ == 0 || length < shortest ||
        (length == shortest && thread < collective->shortest_thread)) {
        collective->shortest = (struct range){call->enter, call->leave};
        collective->shortest_thread = thread;
    }
    collective->first_leave = MIN(collective->first_leave, call->leave);
}

static struct collective_group *group_of(struct matching *matching,
                                         const struct collective_key *slot, uint32_t kind)
{
    uint32_t id = map_get(&matching->group_by_key, slot->key);
    if (id != NO_ID)
        return &matching->group.items[id];
    struct collective_group group = {.has_communicator =
                                         detail_has(&slot->detail, FIELD_COMMUNICATOR),
                                     .communicator = slot->detail.fields[FIELD_COMMUNICATOR],
                                     .kind = kind};
    id = (uint32_t)matching->group.count;
    ARRAY_PUSH(&matching->group, group);
    map_put(&matching->group_by_key, slot->key, id);
    return &matching->group.items[id];
}

static void join_group(struct matching *matching, uint32_t thread, const struct call *call,
                       const struct collective_key *slot)
{
    struct collective_group *group = group_of(matching, slot, call->kind);
    group->members += slot->number == 0;
    group->calls++;
    group->most = MAX(group->most, slot->number + 1);
    if (slot->number == group->matched.count && matching->collective_count++ < COLLECTIVE_LIMIT)
        ARRAY_PUSH(&group->matched, (struct collective){.awaited_entry = INT64_MIN,
                                                        .first_leave = INT64_MAX,
                                                        .awaited_thread = NO_ID});
    unsigned classes = matching->classes->of_kind[call->kind];
    bool is_awaited =
        classes & CLASS_EVERYONE || (detail_has(&slot->detail, FIELD_ROOT) &&
                                     slot->is_root == ((classes & CLASS_BROADCAST) != 0));
    if (slot->number < group->matched.count)
        join_collective(&group->matched.items[slot->number], thread, call, is_awaited);
}

static bool join_batch(struct matching *matching, struct collective_counters *counters,
                       struct store_reader *reader, const struct call_batch *batch,
                       struct error *err)
{
    struct collective_key slots[256];
    const struct call *calls[COUNT_OF(slots)];
    for (size_t next = 0; next < batch->calls.count;) {
        size_t count = 0;
        for (; next < batch->calls.count && count < COUNT_OF(slots); next++) {
            calls[count] = &batch->calls.items[next];
            if (!matching->collective_kinds[calls[count]->kind])
                continue;
            if (!take_collective_key(matching, counters, reader, batch->thread, calls[count],
                                     &slots[count], err))
                return false;
            count++;
        }
        pthread_mutex_lock(&matching->lock);
        for (size_t i = 0; i < count; i++)
            join_group(matching, batch->thread, calls[i], &slots[i]);
        pthread_mutex_unlock(&matching->lock);
    }
    return true;
}

static int64_t blocked_time(const struct matching *matching, const struct call_batch *batch)
{
    struct selection selection = matching->request->selection;
    selection.rows = NULL; /* a hidden rank may be the culprit */
    int64_t sum = 0;
    for (size_t i = 0; i < batch->calls.count; i++) {
        const struct call *call = &batch->calls.items[i];
        int64_t length =
            MIN(call->leave, selection.window.to) - MAX(call->enter, selection.window.from);
        if (length > 0 && matching->classes->of_kind[call->kind] & CLASS_BLOCKING &&
            selection_includes(matching->trace, &selection, batch->thread, call->kind))
            sum = sum_add(sum, length);
    }
    return sum;
}

struct message_count {
    uint64_t all, backward;
};

static bool count_message(void *context, const struct arrow *arrow, bool at_head)
{
    struct message_count *count = context;
    if (at_head && arrow->type == ARROW_MESSAGE) {
        count->all++;
        count->backward += arrow->head.time < arrow->tail.time;
    }
    return true;
}

static bool match_rank(void *context, unsigned worker, struct store_reader *reader, size_t item,
                       struct error *err)
{
    (void)worker;
    struct matching *matching = context;
    const struct trace *trace = matching->trace;
    const struct rank *rank = &trace->ranks[item];
    struct range always = {trace->extent.from, trace->extent.to + 1};
    struct collective_counters counters = {0};
    struct call_batch batch = {0};
    struct message_count messages = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < rank->thread_count; i++) {
        batch =
            (struct call_batch){matching->call_kinds, rank->first_thread + i, .calls = batch.calls};
        while (ok && !batch.is_last) {
            ok = calls_next(trace, reader, &batch, CALL_BATCH, err) &&
                 join_batch(matching, &counters, reader, &batch, err);
            matching->blocked[item] =
                sum_add(matching->blocked[item], blocked_time(matching, &batch));
            if (ok && matching->indexes)
                call_index_add(&matching->indexes[batch.thread], &batch, &matching->index_room);
        }
        ok = ok && store_arrows(reader, batch.thread, always, count_message, &messages, err);
    }
    pthread_mutex_lock(&matching->lock);
    matching->messages += messages.all;
    matching->backward_messages += messages.backward;
    pthread_mutex_unlock(&matching->lock);
    free(batch.calls.items);
    collective_counters_free(&counters);
    return ok;
}

/* Exchanges between pairs, in turn, do not all run at one moment. */
static bool mostly_overlap(const struct collective_group *group)
{
    size_t apart = 0;
    for (size_t i = 0; i < group->matched.count; i++)
        apart += group->matched.items[i].first_leave < group->matched.items[i].awaited_entry;
    return 4 * apart <= group->matched.count;
}

/* Keeps the meetings that every member came to, if the counts make the matching believable. */
static void judge_group(struct matching *matching, struct collective_group *group)
{
    while (group->fewest < group->matched.count &&
           group->matched.items[group->fewest].members == group->members)
        group->fewest++;
    group->matched.count = group->fewest;
    /* An MPI run may be cut short within a collective. A profile of kernels may also begin late. */
    unsigned classes = matching->classes->of_kind[group->kind];
    bool counts_agree = group->most - group->fewest <= (classes & CLASS_MPI ? 1U : 0U);
    group->is_matched = group->members > 1 && matching->collective_count <= COLLECTIVE_LIMIT &&
                        (group->has_communicator || counts_agree);
    bool is_guess = (classes & CLASS_EVERYONE) == CLASS_EXCHANGE;
    group->is_matched &= !is_guess || mostly_overlap(group);
    matching->guesses_exchanges |= is_guess && group->is_matched;
    uint64_t matched = 0;
    for (size_t i = 0; group->is_matched && i < group->matched.count; i++) {
        const struct collective *collective = &group->matched.items[i];
        matched += collective->awaited_thread == NO_ID ? 0 : group->members;
        matching->rootless_calls += collective->awaited_thread == NO_ID ? group->members : 0;
        if (classes & CLASS_ALL_TO_ALL) {
            matching->barriers++;
            matching->backward_barriers += collective->first_leave < collective->awaited_entry;
        }
    }
    matching->matched_calls += matched;
    matching->unmatched_calls += group->members > 1 ? group->calls - matched : 0;
    matching->assumes_world |= matched && !group->has_communicator;
}

static bool is_nonblocking_collective(const char *name)
{
    static const char *const stems[] = {"MPI_Iall",    "MPI_Ibarrier", "MPI_Ibcast",
                                        "MPI_Igather", "MPI_Ireduce",  "MPI_Iscatter"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strcasestr(name, stems[i]))
            return true;
    return false;
}

/* Messages lead to calls all over the trace, which are slow to fetch one by one. The indexes get
 * the memory that the meetings are likely to leave. */
static void prepare_indexes(struct matching *matching)
{
    const struct trace *trace = matching->trace;
    uint64_t collectives = 0;
    for (size_t i = 0; i < trace->kind_count; i++)
        collectives += matching->collective_kinds[i] ? trace->kind_intervals[i] : 0;
    uint64_t matched = MIN(collectives / trace->rank_count, COLLECTIVE_LIMIT);
    matching->index_room = MEMORY_BUDGET - (long long)(matched * sizeof(struct collective));
    matching->indexes = xcalloc(trace->thread_count, sizeof *matching->indexes);
}

struct matching *matching_new(const struct analysis_request *request, const struct classes *classes,
                              struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct matching *matching = xcalloc(1, sizeof *matching);
    *matching = (struct matching){
        .request = request,
        .trace = trace,
        .classes = classes,
        .call_kinds = classes_select(classes, trace, CLASS_MPI | CLASS_COLLECTIVE),
        .collective_kinds = classes_select(classes, trace, CLASS_COLLECTIVE),
        .blocked = xcalloc(trace->rank_count, sizeof *matching->blocked),
    };
    pthread_mutex_init(&matching->lock, NULL);
    bool ok = true;
    for (size_t i = 0; i < trace->kind_count; i++) {
        matching->call_kinds[i] &= !(classes->of_kind[i] & CLASS_ANNOTATION);
        matching->has_calls |= matching->call_kinds[i] && trace->kind_intervals[i];
        matching->has_nonblocking_collectives |=
            matching->call_kinds[i] && trace->kind_intervals[i] &&
            is_nonblocking_collective(trace->states[trace->kinds[i].state].name);
    }
    if (trace->rank_count > 1 && matching->has_calls && trace->arrow_count)
        prepare_indexes(matching);
    if (trace->rank_count > 1 && (matching->has_calls || trace->arrow_count))
        ok = store_run(request->store, request->jobs, request->cancel, trace->rank_count,
                       match_rank, matching, err);
    if (!ok) {
        matching_free(matching);
        return NULL;
    }
    for (size_t i = 0; i < matching->group.count; i++)
        judge_group(matching, &matching->group.items[i]);
    matching->doubts_clocks = matching->backward_messages * DOUBT_ONE_IN > matching->messages ||
                              matching->backward_barriers * DOUBT_ONE_IN > matching->barriers;
    return matching;
}

void matching_free(struct matching *matching)
{
    if (!matching)
        return;
    for (size_t i = 0; i < matching->group.count; i++)
        free(matching->group.items[i].matched.items);
    free(matching->group.items);
    map_free(&matching->group_by_key);
    pthread_mutex_destroy(&matching->lock);
    free(matching->call_kinds);
    free(matching->collective_kinds);
    for (size_t i = 0; matching->indexes && i < matching->trace->thread_count; i++)
        free(matching->indexes[i].items);
    free(matching->indexes);
    free(matching->blocked);
    free(matching);
}

const char *matching_lack(const struct matching *matching)
{
    if (!matching->has_calls)
        return "the trace has no MPI calls, and no NCCL kernels that involve several "
               "ranks; see the report rules";
    if (matching->trace->rank_count < 2)
        return "the trace has only one rank; open the files of all ranks together";
    if (matching->messages || matching->matched_calls)
        return NULL;
    if (matching->collective_count > COLLECTIVE_LIMIT)
        return "the trace has over 3,000,000 collectives, too many to match";
    return matching->unmatched_calls
               ? "the trace has no messages, and its collectives name no root or do not line up "
                 "from rank to rank"
               : "the trace has no messages, and no collective that several ranks share";
}

void matching_add_notes(const struct matching *matching, struct table *table)
{
    if (matching->assumes_world)
        table_add_note(table, "Collectives name no communicator: the k-th of each name is taken "
                              "to be the same one on all ranks.");
    if (matching->guesses_exchanges)
        table_add_note(
            table, "Estimates: SendRecv kernels name no peers. They run together, equally often on "
                   "each rank, so each is taken to wait for the last rank to begin it.");
    if (matching->rootless_calls)
        table_add_note(table,
                       "%s broadcast and reduce calls name no root: they count as blocked, but are "
                       "charged to no rank.",
                       format_count(matching->rootless_calls).text);
    if (matching->unmatched_calls > matching->rootless_calls)
        table_add_note(table, "%s collective calls are left out: %s.",
                       format_count(matching->unmatched_calls - matching->rootless_calls).text,
                       matching->collective_count > COLLECTIVE_LIMIT
                           ? "over 3,000,000 collectives are too many to match"
                           : "they do not line up from rank to rank");
    if (matching->has_nonblocking_collectives)
        table_add_note(table, "Non-blocking collectives are not matched: the waits for them count "
                              "as blocked, but are charged to no rank.");
    if (matching->doubts_clocks)
        table_add_note(table, "Estimates, since the clocks disagree: a wait at a collective is the "
                              "call's length less the shortest member's. See the report clocks, "
                              "and try --align messages.");
}
