#include "waits.h"

/* A message that a call of this thread had to see through. */
struct dependency {
    int64_t call_entry; /* of that call */
    int64_t until;      /* when the peer entered its own */
    uint32_t peer;
    enum wait_type type;
};

struct walk {
    const struct matching *matching;
    struct store_reader *reader;
    struct call_finder finder; /* with another reader, since it is asked amid the arrows */
    struct collective_counters counters;
    ARRAY(struct dependency) dependencies; /* of calls not yet visited */
    wait_visitor *visit;
    void *context;
    struct error *err;
    bool ok;
};

static unsigned classes_of(const struct walk *walk, const struct call *call)
{
    return walk->matching->classes->of_kind[call->kind];
}

/* A collective's own messages are part of its wait. */
static bool can_wait(const struct walk *walk, const struct call *call)
{
    return call->kind != NO_ID &&
           !(classes_of(walk, call) & (CLASS_NONBLOCKING | CLASS_COLLECTIVE));
}

static void depend(struct walk *walk, struct dependency dependency)
{
    if (dependency.until > dependency.call_entry)
        ARRAY_PUSH(&walk->dependencies, dependency);
}

static bool look_at_receive(struct walk *walk, const struct arrow *arrow)
{
    struct call receive, send;
    if (!call_at(&walk->finder, arrow->head.thread, arrow->head.time, SIDE_LEAVING, &receive,
                 walk->err))
        return false;
    if (!can_wait(walk, &receive) || arrow->tail.time <= receive.enter)
        return true;
    if (!call_at(&walk->finder, arrow->tail.thread, arrow->tail.time, SIDE_ENTERING, &send,
                 walk->err))
        return false;
    depend(walk, (struct dependency){receive.enter, MIN(send.enter, receive.leave),
                                     arrow->tail.thread, WAIT_LATE_SENDER});
    return true;
}

static bool look_at_send(struct walk *walk, const struct arrow *arrow)
{
    struct call send, post;
    bool knows_posting = arrow->posted != arrow->head.time;
    if (!call_at(&walk->finder, arrow->tail.thread, arrow->completed,
                 arrow->completed == arrow->tail.time ? SIDE_ENTERING : SIDE_LEAVING, &send,
                 walk->err))
        return false;
    if (!can_wait(walk, &send) || arrow->posted <= send.enter)
        return true;
    if (!call_at(&walk->finder, arrow->head.thread, arrow->posted,
                 knows_posting ? SIDE_ENTERING : SIDE_LEAVING, &post, walk->err))
        return false;
    /* What ends in an MPI_Wait was posted at some earlier time. */
    if (!knows_posting && (post.kind == NO_ID || classes_of(walk, &post) & CLASS_COMPLETION))
        return true;
    if (post.enter < send.leave)
        depend(walk,
               (struct dependency){send.enter, post.enter, arrow->head.thread, WAIT_LATE_RECEIVER});
    return true;
}

static bool look_at_arrow(void *context, const struct arrow *arrow, bool at_head)
{
    struct walk *walk = context;
    const struct trace *trace = walk->matching->trace;
    if (arrow->type == ARROW_MESSAGE && arrow->tail.thread != arrow->head.thread &&
        MAX(arrow->tail.thread, arrow->head.thread) < trace->thread_count)
        walk->ok = at_head ? look_at_receive(walk, arrow) : look_at_send(walk, arrow);
    return walk->ok;
}

/* By call, and a call's deciding one first. */
static int compare_dependencies(const void *a, const void *b)
{
    const struct dependency *x = a, *y = b;
    if (x->call_entry != y->call_entry)
        return COMPARE(x->call_entry, y->call_entry);
    if (x->type != y->type)
        return COMPARE(x->type, y->type);
    return x->until != y->until ? COMPARE(y->until, x->until) : COMPARE(x->peer, y->peer);
}

static bool visit_collective(struct walk *walk, uint32_t thread, const struct call *call)
{
    struct collective_match match;
    if (!match_of(walk->matching, &walk->counters, walk->reader, thread, call, &match, walk->err))
        return false;
    if (!match.collective)
        return true;
    struct waiting wait = {
        .type = WAIT_COLLECTIVE,
        .thread = thread,
        .kind = call->kind,
        .cause = match.collective->awaited_thread,
        .members = match.members,
        .needs_clocks = true,
        .time = {call->enter, CLAMP(match.collective->awaited_entry, call->enter, call->leave)},
    };
    unsigned classes = classes_of(walk, call);
    if (classes & CLASS_EVERYONE && walk->matching->doubts_clocks) {
        wait.needs_clocks = false;
        wait.cause = match.collective->shortest_thread;
        wait.time.to = call->leave - range_length(match.collective->shortest);
    } else if (classes & CLASS_REDUCE && !match.is_root) {
        wait.time.to = call->enter;
    }
    return walk->visit(walk->context, &wait);
}

static bool visit_batch(struct walk *walk, const struct call_batch *batch)
{
    ARRAY_SORT(&walk->dependencies, compare_dependencies);
    struct dependency *dependencies = walk->dependencies.items;
    size_t next = 0, count = walk->dependencies.count;
    for (size_t i = 0; i < batch->calls.count; i++) {
        const struct call *call = &batch->calls.items[i];
        if (walk->matching->collective_kinds[call->kind] &&
            !visit_collective(walk, batch->thread, call))
            return false;
        if (next < count && call->leave > call->enter &&
            dependencies[next].call_entry == call->enter) {
            struct waiting wait = {dependencies[next].type,
                                   batch->thread,
                                   call->kind,
                                   dependencies[next].peer,
                                   .needs_clocks = true,
                                   .time = {call->enter, dependencies[next].until}};
            if (!walk->visit(walk->context, &wait))
                return false;
        }
        while (next < count && call->leave > call->enter &&
               dependencies[next].call_entry <= call->enter)
            next++;
    }
    if (next > 0)
        memmove(dependencies, dependencies + next, (count - next) * sizeof *dependencies);
    walk->dependencies.count -= next;
    return true;
}

static bool walk_thread(struct walk *walk, uint32_t thread)
{
    const struct matching *matching = walk->matching;
    struct call_batch batch = {matching->call_kinds, thread, .from = 0};
    struct range arrows = {0, 0};
    walk->dependencies.count = 0;
    bool ok = true;
    while (ok && !batch.is_last) {
        ok = calls_next(matching->trace, walk->reader, &batch, CALL_BATCH, walk->err);
        if (!ok || !batch.calls.count)
            break;
        int64_t end = batch.calls.items[batch.calls.count - 1].leave + 1;
        arrows = (struct range){arrows.to, MAX(arrows.to, end)};
        if (matching->messages && arrows.from < arrows.to)
            ok = store_arrows(walk->reader, thread, arrows, look_at_arrow, walk, walk->err);
        ok = ok && walk->ok && visit_batch(walk, &batch);
    }
    free(batch.calls.items);
    return ok;
}

bool waits_of_rank(const struct matching *matching, struct store_reader *reader, uint32_t rank,
                   wait_visitor *visit, void *context, struct error *err)
{
    const struct analysis_request *request = matching->request;
    const struct rank *about = &matching->trace->ranks[rank];
    struct walk walk = {
        .matching = matching,
        .reader = reader,
        .finder = {matching->trace, matching->call_kinds, matching->indexes,
                   store_take_reader(request->store, request->cancel), NULL},
        .visit = visit,
        .context = context,
        .err = err,
        .ok = true,
    };
    bool ok = walk.finder.reader != NULL;
    for (uint32_t i = 0; ok && i < about->thread_count; i++)
        ok = walk_thread(&walk, about->first_thread + i);
    store_give_back(walk.finder.reader);
    call_finder_free(&walk.finder);
    collective_counters_free(&walk.counters);
    free(walk.dependencies.items);
    return ok;
}
