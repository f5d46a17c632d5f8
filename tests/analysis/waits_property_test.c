/* The report `waits` against a plain calculation that holds every call in memory. Real traces are
 * checked too, where the corpus lies beside the repository. */
#include "analysis/waits/sweep.h"

#include "support/made_trace.h"

#include "layup/analysis/classes.h"
#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

#include <glob.h>

enum { LATE_SENDER, LATE_RECEIVER, COLLECTIVE, TYPES, RANK_LIMIT = 64 };

struct plain_call {
    struct range time;
    uint32_t thread, rank, state, flags;
    unsigned classes;
    struct detail detail;
    int64_t until[TYPES]; /* the end of its wait of each type */
    uint32_t cause[TYPES];
    size_t number; /* among its thread's calls of that name and communicator */
};

static struct {
    const struct trace *trace;
    struct classes *classes;
    struct store_reader *details;
    ARRAY(struct plain_call) calls;
    uint32_t thread;
} plain;

static const unsigned collective_classes = CLASS_ALL_TO_ALL | CLASS_BROADCAST | CLASS_REDUCE;

static bool keep_calls(void *context, const struct interval *intervals, size_t count)
{
    (void)context;
    for (const struct interval *interval = intervals; interval < intervals + count; interval++) {
        const struct kind *kind = &plain.trace->kinds[interval->kind];
        struct plain_call call = {{interval->begin, interval->end},
                                  plain.thread,
                                  plain.trace->threads[plain.thread].rank,
                                  kind->state,
                                  kind->flags,
                                  .classes = plain.classes->of_kind[interval->kind]};
        struct plain_call *last =
            plain.calls.count ? &plain.calls.items[plain.calls.count - 1] : NULL;
        bool follows = last && last->thread == call.thread;
        if (!(call.classes & (CLASS_MPI | collective_classes)))
            continue;
        if (follows && call.flags & KIND_CONTINUED && last->state == call.state) {
            last->time.to = call.time.to;
        } else if (!follows || call.time.from >= last->time.to || call.time.to == last->time.from) {
            struct error err;
            require(!interval->detail || store_detail(plain.details, plain.thread, interval->detail,
                                                      &call.detail, &err));
            ARRAY_PUSH(&plain.calls, call);
        }
    }
    return true;
}

/* Of the calls that touch the moment: the first to leave, or one that enters then if asked. */
static struct plain_call *call_at(uint32_t thread, int64_t time, bool prefers_entering)
{
    struct plain_call *best = NULL;
    for (size_t i = 0; i < plain.calls.count; i++) {
        struct plain_call *call = &plain.calls.items[i];
        if (call->thread != thread || call->time.from > time || call->time.to < time)
            continue;
        int order = best ? COMPARE(call->time.from, best->time.from) : 0;
        if (!best || (order ? (order > 0) == prefers_entering : call->time.to < best->time.to))
            best = call;
    }
    return best;
}

static void wait_until(struct plain_call *call, int type, int64_t until, uint32_t thread)
{
    if (until > call->time.from &&
        (until > call->until[type] || (until == call->until[type] && thread < call->cause[type]))) {
        call->until[type] = until;
        call->cause[type] = thread;
    }
}

static bool blocks(const struct plain_call *call)
{
    return call && !(call->classes & (CLASS_NONBLOCKING | collective_classes));
}

static bool apply_message(void *context, const struct arrow *arrow, bool at_head)
{
    (void)context;
    if (!at_head || arrow->type != ARROW_MESSAGE || arrow->tail.thread == arrow->head.thread)
        return true;
    bool is_posted = arrow->posted < arrow->head.time;
    struct plain_call *send = call_at(arrow->tail.thread, arrow->tail.time, true);
    struct plain_call *receive = call_at(arrow->head.thread, arrow->head.time, false);
    struct plain_call *post =
        is_posted ? call_at(arrow->head.thread, arrow->posted, true) : receive;
    struct plain_call *done = arrow->completed > arrow->tail.time
                                  ? call_at(arrow->tail.thread, arrow->completed, false)
                                  : send;
    if (blocks(receive))
        wait_until(receive, LATE_SENDER,
                   MIN(send ? send->time.from : arrow->tail.time, receive->time.to),
                   arrow->tail.thread);
    int64_t posted = post ? post->time.from : arrow->posted;
    if (blocks(done) && (is_posted || (post && !(post->classes & CLASS_COMPLETION))) &&
        posted < done->time.to)
        wait_until(done, LATE_RECEIVER, posted, arrow->head.thread);
    return true;
}

static bool is_same_group(const struct plain_call *a, const struct plain_call *b)
{
    return a->state == b->state &&
           a->detail.fields[FIELD_COMMUNICATOR] == b->detail.fields[FIELD_COMMUNICATOR];
}

static bool is_root(const struct plain_call *call)
{
    return detail_has(&call->detail, FIELD_ROOT) &&
           call->detail.fields[FIELD_ROOT] == plain.trace->ranks[call->rank].number;
}

static void apply_collective(struct plain_call *call, bool estimates)
{
    const struct plain_call *awaited = NULL;
    estimates &= (call->classes & CLASS_ALL_TO_ALL) != 0;
    for (size_t i = 0; i < plain.calls.count; i++) {
        const struct plain_call *other = &plain.calls.items[i];
        if (other->number != call->number || !is_same_group(call, other) ||
            (call->classes & CLASS_BROADCAST && !is_root(other)) ||
            (call->classes & CLASS_REDUCE && !is_root(call)))
            continue;
        if (!awaited || (estimates ? range_length(other->time) < range_length(awaited->time)
                                   : other->time.from > awaited->time.from))
            awaited = other;
    }
    if (awaited)
        wait_until(call, COLLECTIVE,
                   estimates ? call->time.to - range_length(awaited->time)
                             : MIN(awaited->time.from, call->time.to),
                   awaited->thread);
}

static void calculate(struct store *store, bool estimates)
{
    struct error err;
    plain.trace = store_trace(store);
    plain.classes = classes_new(plain.trace, &err);
    plain.details = store_take_reader(store, NULL);
    plain.calls.count = 0;
    struct store_reader *reader = store_take_reader(store, NULL);
    struct range always = {plain.trace->extent.from, plain.trace->extent.to + 1};
    require(plain.classes && plain.details && reader && plain.trace->rank_count <= RANK_LIMIT);
    for (plain.thread = 0; plain.thread < plain.trace->thread_count; plain.thread++)
        require(store_scan(reader, &(struct scan){.thread = plain.thread, .window = always},
                           keep_calls, NULL, &err));
    for (uint32_t thread = 0; thread < plain.trace->thread_count; thread++)
        require(store_arrows(reader, thread, always, apply_message, NULL, &err));
    struct plain_call *calls = plain.calls.items;
    for (size_t i = 0; i < plain.calls.count; i++)
        for (size_t k = 0; calls[i].classes & collective_classes && k < i; k++)
            calls[i].number +=
                calls[k].thread == calls[i].thread && is_same_group(&calls[i], &calls[k]);
    for (size_t i = 0; i < plain.calls.count; i++)
        if (calls[i].classes & collective_classes)
            apply_collective(&calls[i], estimates);
    store_give_back(reader);
    store_give_back(plain.details);
    classes_free(plain.classes);
}

/* Gives all the time waited. */
static int64_t compare(const table_list *tables, struct range window)
{
    int64_t waited[RANK_LIMIT][TYPES] = {0}, caused[RANK_LIMIT] = {0}, all = 0;
    for (size_t i = 0; i < plain.calls.count; i++) {
        const struct plain_call *call = &plain.calls.items[i];
        int type = 0;
        while (type < COLLECTIVE && !call->until[type])
            type++;
        int64_t length =
            MAX(0, MIN(call->until[type], window.to) - MAX(call->time.from, window.from));
        waited[call->rank][type] += length;
        caused[plain.trace->threads[call->cause[type]].rank] += length;
        all += length;
    }
    require(tables->count == 4 && tables->items[0]->row_count == plain.trace->rank_count);
    for (size_t row = 0; row < plain.trace->rank_count; row++) {
        uint32_t rank = plain.trace->threads[tables->items[3]->rows[row].thread].rank;
        for (size_t type = 0; type < TYPES; type++)
            assert_int_equal(table_at(tables->items[3], row, type)->integer, waited[rank][type]);
        assert_int_equal(table_at(tables->items[0], row, 0)->integer, caused[rank]);
    }
    return all;
}

static bool add_length(void *context, const struct wait *wait)
{
    struct range *window_and_sum = context;
    window_and_sum[1].to += common_length(wait->time, window_and_sum[0]);
    return true;
}

static int64_t visited_time(const struct analysis_request *request)
{
    struct error err;
    struct range window_and_sum[2] = {request->selection.window};
    for (uint32_t thread = 0; thread < plain.trace->thread_count; thread++)
        require_ok(waits_visit(request, &thread, 1, add_length, window_and_sum, &err), &err);
    return window_and_sum[1].to;
}

/* The whole run, and then parts of it. Closes the store. */
static void check(struct store *store)
{
    uint64_t seed = 1, span = (uint64_t)store_trace(store)->span;
    struct analysis_request request = {.store = store,
                                       .selection.window.to = (int64_t)span,
                                       .context = analysis_context_new(store)};
    for (request.jobs = 1; request.jobs <= 4; request.jobs++) {
        struct error err;
        table_list tables = {0};
        require_ok(report_named("waits")->compute(&request, &tables, &err), &err);
        require(tables.count == 4);
        if (request.jobs == 1)
            calculate(store, tables.items[0]->values[0].is_estimate);
        int64_t waited = compare(&tables, request.selection.window);
        require(waited > 0 || request.jobs > 1);
        assert_int_equal(visited_time(&request), waited);
        table_list_free(&tables);
        int64_t from = (int64_t)random_below(&seed, span / 2);
        request.selection.window = (struct range){from, from + (int64_t)span / 3};
    }
    analysis_context_free(request.context);
    store_close(store);
    free(plain.calls.items);
    memset(&plain, 0, sizeof plain);
}

struct program {
    struct made_trace made;
    uint64_t seed;
    int64_t now[RANK_LIMIT];
};

/* A call some time after the rank's last, which lasts at least until a moment. Some are in pieces.
 */
static struct range run_call(struct program *program, int rank, const char *name, int64_t until,
                             const struct detail *detail)
{
    struct sink *sink = program->made.sink;
    uint32_t thread = made_trace_thread(&program->made, rank, 0);
    uint32_t kind = sink_named_kind(sink, text_of(name), TEXT(""), NO_CPU);
    struct range time = {program->now[rank] + (int64_t)random_below(&program->seed, 4) * 5, 0};
    time.to = MAX(time.from, until) + 4 + (int64_t)random_below(&program->seed, 30);
    if (random_below(&program->seed, 4)) {
        sink_interval(sink, thread, kind, time, detail);
    } else {
        sink_interval(sink, thread, sink_flagged_kind(sink, kind, KIND_CONTINUES),
                      (struct range){time.from, time.from + 1}, detail);
        sink_interval(sink, thread, sink_flagged_kind(sink, kind, KIND_CONTINUED),
                      (struct range){time.to - 2, time.to}, NULL);
    }
    program->now[rank] = time.to;
    return time;
}

static void run_message(struct program *program, int sender, int receiver)
{
    bool posts = random_below(&program->seed, 2), waits = random_below(&program->seed, 2);
    struct arrow_end tail = {.type = ARROW_MESSAGE,
                             .thread = made_trace_thread(&program->made, sender, 0),
                             .kind =
                                 sink_named_kind(program->made.sink, TEXT("m"), TEXT(""), NO_CPU)};
    struct arrow_end head = tail;
    head.thread = made_trace_thread(&program->made, receiver, 0);
    tail.time = run_call(program, sender, waits ? "MPI_Isend" : "MPI_Send", 0, NULL).from;
    int64_t posted = posts ? run_call(program, receiver, "MPI_Irecv", 0, NULL).from : 0;
    head.time = run_call(program, receiver, posts ? "MPI_Wait" : "MPI_Recv", tail.time, NULL).to;
    head.posted_before = posts ? head.time - posted : 0;
    if (waits)
        tail.completed_after = run_call(program, sender, "MPI_Wait", posted, NULL).to - tail.time;
    sink_arrow(program->made.sink, &tail, &head);
}

/* On communicator 1 of all ranks, or 2 of the even ones. */
static void run_collective(struct program *program, int ranks)
{
    static const char *const names[] = {"MPI_Allreduce", "MPI_Bcast", "MPI_Reduce"};
    const char *name = names[random_below(&program->seed, COUNT_OF(names))];
    int stride = 1 + (int)random_below(&program->seed, 2);
    struct detail detail = {0};
    detail_set(&detail, FIELD_COMMUNICATOR, stride);
    detail_set(&detail, FIELD_ROOT, 2 * (int64_t)random_below(&program->seed, 2));
    int64_t latest = 0;
    for (int rank = 0; rank < ranks; rank += stride)
        latest = MAX(latest, program->now[rank] + 15);
    for (int rank = 0; rank < ranks; rank += stride)
        run_call(program, rank, name, latest, &detail);
}

static void test_made_up_programs(void **state)
{
    (void)state;
    size_t budget = sweep_history_budget;
    uint64_t least_events = derived_file_least_events;
    for (uint64_t seed = 0; seed < 24; seed++) {
        sweep_history_budget = seed % 3 ? 1 : budget;
        derived_file_least_events = seed % 2 ? 0 : least_events;
        struct program program = {.made = made_trace_start(1, 0), .seed = seed};
        int ranks = 3 + (int)seed % 8;
        /* The first is longer than a batch of calls. */
        for (int round = 0; round < (seed ? 300 : 4500); round++) {
            int sender = (int)random_below(&program.seed, (uint64_t)ranks);
            if (random_below(&program.seed, 8) == 0)
                run_collective(&program, ranks);
            else
                run_message(&program, sender, (sender + 1 + round % 2) % ranks);
        }
        check(made_trace_open(&program.made));
    }
    sweep_history_budget = budget;
    derived_file_least_events = least_events;
}

static void test_real_traces(void **state)
{
    (void)state;
    glob_t found = {0};
    if (glob(source_path(
                 "../shared/corpus/{{clog2,slog2}/{comms4,ring4}.?log2,rlog/{barrier,ring3}.rlog,"
                 "otf2/{eztrace-mpi-ring,scorep-ping-pong},paje/simgrid-smpi-*.paje,"
                 "slog1/{migrating,sppm_ic2a}.slog,csv/plain.csv}"),
             GLOB_BRACE, NULL, &found) != 0)
        skip();
    for (size_t i = 0; i < found.gl_pathc; i++)
        check(open_trace(found.gl_pathv[i]));
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_made_up_programs),
        cmocka_unit_test(test_real_traces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
