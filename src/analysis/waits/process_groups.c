#include "process_groups.h"

#include "line_up.h"

#include <stdio.h>

/* The calls of one group on one device, or on one host. */
struct member {
    struct collective_group group;
    group_calls calls;
};

typedef ARRAY(struct member) member_list;

struct grouping {
    struct matching *matching;
    struct collective_joiner *joiner;
    bool *backend_kinds, *other_calls;
    member_list *of_rank;
    uint64_t left_over[WORKER_LIMIT];
};

/* ---- Gathering ---- */

struct gathering {
    const struct matching *matching;
    member_list *members;
    struct map member_by_key;
    struct map place_by_stream, streams_by_state;
};

/* Where calls name no group, each stream is taken for one: the n-th that runs a kernel belongs with
 * the n-th of the other devices. */
static uint32_t place_of_stream(struct gathering *gathering, uint32_t thread, uint32_t state)
{
    const struct thread *about = &gathering->matching->trace->threads[thread];
    uint64_t own = (uint64_t)thread << 32 | state;
    uint32_t place = *about->device ? map_get(&gathering->place_by_stream, own) : 0;
    if (place != NO_ID)
        return place;
    uint64_t all = text_hash(text_of(about->device), hash_number(state, about->source));
    place = map_get(&gathering->streams_by_state, all) + 1;
    map_put(&gathering->streams_by_state, all, place);
    map_put(&gathering->place_by_stream, own, place);
    return place;
}

static struct collective_group describe_group(const struct matching *matching, uint64_t key,
                                              uint32_t kind, const struct collective_facts *facts)
{
    const char *name = matching->trace->states[trace_state_of(matching->trace, kind)].name;
    struct collective_group group = {
        .key = key,
        .kind = kind,
        .has_communicator = facts->group.size || facts->ranks.size,
        .operation = facts->operation ? facts->operation : operation_named(text_of(name)),
        .size = (uint32_t)CLAMP(facts->size, 0, THREAD_LIMIT),
    };
    unsigned classes = matching->classes->of_kind[kind];
    group.is_guess = group.operation == OPERATION_SEND_RECEIVE ||
                     (!group.operation && classes & (CLASS_COMMUNICATION | CLASS_EXCHANGE));
    snprintf(group.name, sizeof group.name, "%.*s",
             TEXT_ARGS(facts->group.size ? facts->group : facts->ranks));
    return group;
}

static void add_call(struct gathering *gathering, uint32_t thread, const struct call *call,
                     struct text attributes)
{
    const struct trace *trace = gathering->matching->trace;
    struct collective_facts facts = collective_facts_of(attributes);
    uint32_t state = trace_state_of(trace, call->kind);
    uint64_t key = facts.operation ? hash_number(facts.operation, 1) : hash_number(state, 2);
    key = facts.group.size || facts.ranks.size
              ? text_hash(facts.group, text_hash(facts.ranks, key))
              : hash_number(place_of_stream(gathering, thread, state), hash_number(state, key));
    uint64_t own = text_hash(text_of(trace->threads[thread].device), key);
    uint32_t id = map_get(&gathering->member_by_key, own);
    if (id == NO_ID) {
        id = (uint32_t)gathering->members->count;
        map_put(&gathering->member_by_key, own, id);
        ARRAY_PUSH(
            gathering->members,
            (struct member){.group = describe_group(gathering->matching, key, call->kind, &facts)});
    }
    ARRAY_PUSH(
        &gathering->members->items[id].calls,
        (struct group_call){
            {call->enter, call->leave}, facts.sequence, facts.bytes, thread, call->kind, NO_ID});
}

static bool gather_thread(struct gathering *gathering, struct store_reader *reader, uint32_t thread,
                          struct error *err)
{
    struct call_batch batch = {gathering->matching->call_kinds, thread, .from = 0};
    bool ok = true;
    while (ok && !batch.is_last) {
        ok = calls_next(gathering->matching->trace, reader, &batch, CALL_BATCH, err);
        for (size_t i = 0; ok && i < batch.calls.count; i++) {
            const struct call *call = &batch.calls.items[i];
            struct detail detail = {0};
            ok = !call->detail || store_detail(reader, thread, call->detail, &detail, err);
            add_call(gathering, thread, call, detail.attributes);
        }
    }
    free(batch.calls.items);
    return ok;
}

static int compare_entries(const void *a, const void *b)
{
    const struct group_call *x = a, *y = b;
    int order = COMPARE(x->time.from, y->time.from);
    order = order ? order : COMPARE(x->time.to, y->time.to);
    return order ? order : COMPARE(x->thread, y->thread);
}

static bool gather_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                        struct error *err)
{
    (void)worker;
    const struct grouping *grouping = context;
    const struct trace *trace = grouping->matching->trace;
    struct gathering gathering = {grouping->matching, .members = &grouping->of_rank[rank]};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->ranks[rank].thread_count; i++) {
        uint32_t thread = trace->ranks[rank].first_thread + i;
        struct interval first;
        bool has_own = false, has_others = false;
        ok = store_find(reader, thread, 0, FORWARD, grouping->backend_kinds, &first, &has_own,
                        err) &&
             (!has_own || store_find(reader, thread, 0, FORWARD, grouping->other_calls, &first,
                                     &has_others, err));
        grouping->matching->tapes[thread].is_backend = has_own && !has_others;
        ok = ok && (!has_own || has_others || gather_thread(&gathering, reader, thread, err));
    }
    for (size_t i = 0; i < gathering.members->count; i++)
        ARRAY_SORT(&gathering.members->items[i].calls, compare_entries);
    map_free(&gathering.member_by_key);
    map_free(&gathering.place_by_stream);
    map_free(&gathering.streams_by_state);
    return ok;
}

/* ---- Lining up ---- */

static int compare_keys(const void *a, const void *b)
{
    const struct member *x = *(struct member *const *)a, *y = *(struct member *const *)b;
    return x->group.key != y->group.key ? COMPARE(x->group.key, y->group.key)
                                        : COMPARE(x->calls.items->thread, y->calls.items->thread);
}

static void line_up_groups(const struct grouping *grouping)
{
    ARRAY(struct member *) all = {0};
    for (size_t rank = 0; rank < grouping->matching->trace->rank_count; rank++)
        for (size_t i = 0; i < grouping->of_rank[rank].count; i++)
            ARRAY_PUSH(&all, &grouping->of_rank[rank].items[i]);
    ARRAY_SORT(&all, compare_keys);
    group_calls **calls = xcalloc(all.count, sizeof *calls);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        struct collective_group group = all.items[first]->group;
        for (; end < all.count && all.items[end]->group.key == group.key; end++)
            calls[end] = &all.items[end]->calls;
        enum group_trust trust = group.has_communicator ? GROUP_NAMED : GROUP_ASSUMED;
        group.is_adrift =
            !line_up(calls + first, end - first, group.is_guess ? GROUP_GUESSED : trust);
        for (size_t i = first; i < end; i++)
            all.items[i]->group = group;
    }
    free(calls);
    free(all.items);
}

/* ---- Taping ---- */

struct joined_call {
    struct group_call call;
    uint32_t group, tape;
};

/* Members leave a collective together, so all ranks agree on this order. */
static int compare_tapes(const void *a, const void *b)
{
    const struct joined_call *x = a, *y = b;
    int order = COMPARE(x->tape, y->tape);
    order = order ? order : COMPARE(x->call.time.to, y->call.time.to);
    order = order ? order : compare_entries(&x->call, &y->call);
    return order ? order : COMPARE(x->call.number, y->call.number);
}

/* Of calls that overlap, each begins when the one before has left. */
static bool write_tape(struct matching *matching, const struct joined_call *calls, size_t count,
                       struct error *err)
{
    uint32_t thread = calls->tape;
    struct thread_tape *tape = &matching->tapes[thread];
    struct track_writer writer = {.file = matching->file};
    int64_t reached = INT64_MIN;
    tape->calls = count;
    tape->active.from = MIN(tape->active.from, calls->call.time.from);
    bool ok = true;
    for (const struct joined_call *next = calls; ok && next < calls + count; next++) {
        struct tape_call taped = {.enter = MAX(reached, next->call.time.from),
                                  .leave = next->call.time.to,
                                  .kind = next->call.kind,
                                  .group = next->group,
                                  .number = next->group == NO_ID ? 0 : next->call.number};
        reached = taped.leave;
        ok = tape_add(&writer, thread, &taped, err);
    }
    tape->active.to = MAX(tape->active.to, reached);
    ok = ok && track_finish(&writer, &tape->index, err);
    track_writer_free(&writer);
    return ok;
}

static bool write_tapes(struct matching *matching, struct joined_call *calls, size_t count,
                        struct error *err)
{
    for (size_t i = 0; i < count; i++)
        calls[i].tape = matching->tapes[calls[i].call.thread].holder;
    qsort(calls, count, sizeof *calls, compare_tapes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && calls[end].tape == calls[first].tape)
            end++;
        if (!write_tape(matching, calls + first, end - first, err))
            return false;
    }
    return true;
}

/* The first of a device's streams, or of a host's workers, holds the calls of all. */
static void choose_holders(const struct matching *matching, const struct rank *rank)
{
    struct map holders = {0};
    for (uint32_t i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++) {
        const struct thread *thread = &matching->trace->threads[i];
        uint64_t key = text_hash(text_of(thread->device), thread->source);
        if (!matching->tapes[i].is_backend)
            continue;
        if (map_get(&holders, key) == NO_ID)
            map_put(&holders, key, i);
        matching->for_replay->tapes[i].is_backend = true;
        matching->for_replay->tapes[i].holder = map_get(&holders, key);
    }
    map_free(&holders);
}

static bool tape_members(void *context, unsigned worker, size_t rank, struct error *err)
{
    struct grouping *grouping = context;
    struct matching *matching = grouping->matching;
    ARRAY(struct joined_call) joined = {0};
    bool ok = true;
    for (size_t k = 0; k < grouping->of_rank[rank].count; k++) {
        const struct member *member = &grouping->of_rank[rank].items[k];
        bool has_root = member->group.operation >= OPERATION_BROADCAST;
        for (size_t i = 0; ok && i < member->calls.count; i++) {
            struct joined_call own = {member->calls.items[i], .group = NO_ID};
            struct collective_part part = {own.call.number,
                                           own.call.thread,
                                           own.call.time,
                                           own.call.bytes,
                                           !has_root && matching->classes->of_kind[own.call.kind] &
                                                            CLASS_EVERYONE,
                                           .lacks_root = false};
            grouping->left_over[worker] += own.call.number == NO_ID;
            ok = own.call.number == NO_ID ||
                 collective_add(grouping->joiner, &member->group, &part, &own.group, err);
            ARRAY_PUSH(&joined, own);
        }
    }
    choose_holders(matching, &matching->trace->ranks[rank]);
    ok = ok &&
         (!joined.count || (write_tapes(matching, joined.items, joined.count, err) &&
                            write_tapes(matching->for_replay, joined.items, joined.count, err)));
    free(joined.items);
    return ok;
}

bool process_groups_match(struct matching *matching, struct collective_joiner *joiner,
                          const struct analysis_request *request, struct error *err)
{
    const struct trace *trace = matching->trace;
    if (!matching->for_replay)
        return true;
    struct grouping grouping = {matching, joiner, xcalloc(trace->kind_count, sizeof(bool)),
                                xcalloc(trace->kind_count, sizeof(bool)),
                                .of_rank = xcalloc(trace->rank_count, sizeof(member_list))};
    for (size_t i = 0; i < trace->kind_count; i++) {
        bool is_backend = is_backend_call(matching->classes->of_kind[i]);
        (is_backend ? grouping.backend_kinds : grouping.other_calls)[i] = matching->call_kinds[i];
    }
    matching->for_replay->file = matching->file;
    bool ok = run_in_view(request, trace->rank_count, gather_rank, &grouping, err);
    if (ok) {
        line_up_groups(&grouping);
        ok = workers_run(CLAMP(request->jobs, 1, WORKER_LIMIT), trace->rank_count, tape_members,
                         &grouping, err);
    }
    for (size_t i = 0; i < WORKER_LIMIT; i++)
        matching->facts.unmatched_calls += grouping.left_over[i];
    for (size_t rank = 0; rank < trace->rank_count; rank++) {
        for (size_t i = 0; i < grouping.of_rank[rank].count; i++)
            free(grouping.of_rank[rank].items[i].calls.items);
        free(grouping.of_rank[rank].items);
    }
    free(grouping.of_rank);
    free(grouping.backend_kinds);
    free(grouping.other_calls);
    return ok;
}

/* A rank that enters its first collective late was late, although its stream has no earlier life;
 * unless its clock may be the cause. */
void process_groups_finish(struct matching *matching)
{
    for (size_t i = 0; matching->for_replay && i < matching->trace->thread_count; i++) {
        struct thread_tape *tape = &matching->for_replay->tapes[i];
        if (!tape->is_backend)
            *tape = matching->tapes[i];
        else if (!matching->facts.doubts_clocks)
            tape->active.from = 0;
    }
}
