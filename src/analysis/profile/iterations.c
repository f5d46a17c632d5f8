#include "iterations.h"

#include "analysis/core/in_view.h"
#include "period.h"

enum { SAMPLE_CALLS = 1 << 17, TRIED_THREADS = 8 };
#define WELL_COVERED 0.8
#define CLEARLY_MORE_COVERED 1.2

struct reading {
    const struct trace *trace;
    const struct classes *classes;
    const bool *is_call;
    struct store_reader *reader;
    struct error *err;
    bool has_failed;

    uint32_t thread;
    bool is_detailed; /* symbols include the peer, the root and a collective's size */
    ARRAY(struct symbol_call) calls;
    int64_t previous_end;

    struct call_period period;
    struct map counts; /* of each symbol in the sample */
    size_t seen;       /* calls of the period's symbol */
    int64_t setup_end;
    struct iterations *found;
};

static bool read_symbol(struct reading *self, const struct interval *interval,
                        struct symbol_call *call)
{
    struct detail detail = {0};
    if (interval->detail &&
        !store_detail(self->reader, self->thread, interval->detail, &detail, self->err))
        return !(self->has_failed = true);
    *call = (struct symbol_call){
        .symbol = hash_number((uint64_t)detail.fields[FIELD_COMMUNICATOR] +
                                  detail_has(&detail, FIELD_COMMUNICATOR),
                              trace_state_of(self->trace, interval->kind)),
        .time = {interval->begin, interval->end},
        .is_collective = self->classes->of_kind[interval->kind] &
                         (CLASS_ALL_TO_ALL | CLASS_BROADCAST | CLASS_REDUCE),
    };
    if (self->is_detailed) {
        call->symbol = hash_number(
            (uint64_t)detail.fields[call->is_collective ? FIELD_ROOT : FIELD_PEER], call->symbol);
        call->symbol = hash_number(call->is_collective ? (uint64_t)detail.fields[FIELD_BYTES] : 0,
                                   call->symbol);
    }
    return true;
}

static bool is_outermost(struct reading *self, const struct interval *interval)
{
    bool is_after = interval->begin >= self->previous_end;
    self->previous_end = MAX(self->previous_end, interval->end);
    return is_after;
}

static bool scan_calls(struct reading *self, int64_t from, interval_visitor *visit)
{
    struct scan scan = {
        .thread = self->thread, .window = {from, self->trace->span}, .kinds = self->is_call};
    self->previous_end = 0;
    return store_scan(self->reader, &scan, visit, self, self->err) && !self->has_failed;
}

static bool add_to_sample(void *context, const struct interval *intervals, size_t count)
{
    struct reading *self = context;
    struct symbol_call call;
    for (size_t i = 0; i < count && !self->has_failed; i++)
        if (is_outermost(self, &intervals[i]) && read_symbol(self, &intervals[i], &call))
            ARRAY_PUSH(&self->calls, call);
    return !self->has_failed && self->calls.count < SAMPLE_CALLS;
}

/* From the middle of a long run, away from its setup. */
static bool take_sample(struct reading *self)
{
    uint64_t count = self->trace->threads[self->thread].interval_count;
    struct interval first;
    bool is_found;
    self->calls.count = 0;
    return store_find(self->reader, self->thread, (count - MIN(count, SAMPLE_CALLS)) / 2, FORWARD,
                      self->is_call, &first, &is_found, self->err) &&
           scan_calls(self, is_found ? first.begin : 0, add_to_sample);
}

/* Peers that come in any order hide a period from the detailed symbols. */
static bool choose_period(struct reading *self, const uint32_t *threads, size_t count)
{
    uint32_t chosen = NO_ID;
    bool is_detailed = true;
    size_t tries = MIN(count, TRIED_THREADS);
    for (size_t i = 0; i < 2 * tries && self->period.covered < WELL_COVERED; i++) {
        self->thread = threads[i % tries * count / tries];
        self->is_detailed = i < tries;
        if (!take_sample(self))
            return false;
        struct call_period period = period_find(self->calls.items, self->calls.count);
        if (period.covered > self->period.covered * CLEARLY_MORE_COVERED) {
            self->period = period;
            chosen = self->thread;
            is_detailed = self->is_detailed;
        }
    }
    self->thread = chosen;
    self->is_detailed = is_detailed;
    return true;
}

/* The first iteration begins after the last call that is no part of the loop. */
static bool add_edges(void *context, const struct interval *intervals, size_t count)
{
    struct reading *self = context;
    struct iterations *found = self->found;
    uint32_t iterations =
        map_get(&self->counts, self->period.symbol) / (uint32_t)self->period.stride;
    for (size_t i = 0; i < count; i++) {
        struct symbol_call call;
        if (!is_outermost(self, &intervals[i]) ||
            (found->edges.count && trace_state_of(self->trace, intervals[i].kind) != found->state))
            continue;
        if (!read_symbol(self, &intervals[i], &call))
            return false;
        uint32_t uses = map_get(&self->counts, call.symbol);
        if (uses == NO_ID || uses < iterations / 2)
            self->setup_end = MAX(self->setup_end, call.time.to);
        if (call.symbol != self->period.symbol || ++self->seen % self->period.stride)
            continue;
        if (found->edges.count == 0)
            ARRAY_PUSH(&found->edges, self->setup_end);
        found->state = trace_state_of(self->trace, intervals[i].kind);
        if (call.time.to > found->edges.items[found->edges.count - 1])
            ARRAY_PUSH(&found->edges, call.time.to);
    }
    return true;
}

/* Setup and shutdown often make the same call in quick bursts. This drops the edges outside the
 * first and the last three iterations in a row that have an ordinary length. */
static void trim_bursts(struct iterations *found)
{
    enum { IN_A_ROW = 3, SHORTER_BY = 8 };
    int64_t *edges = found->edges.items;
    size_t count = found->edges.count ? found->edges.count - 1 : 0, first = count, end = 0;
    int64_t *lengths = xcalloc(count + 1, sizeof *lengths);
    for (size_t i = 0; i < count; i++)
        lengths[i] = edges[i + 1] - edges[i];
    qsort(lengths, count, sizeof *lengths, compare_times);
    for (size_t i = 0, run = 0; i < count; i++) {
        run = edges[i + 1] - edges[i] >= lengths[count / 2] / SHORTER_BY ? run + 1 : 0;
        if (run >= IN_A_ROW) {
            first = MIN(first, i + 1 - run);
            end = i + 1;
        }
    }
    free(lengths);
    found->edges.count = end ? end + 1 - first : 0;
    if (end)
        memmove(edges, edges + first, found->edges.count * sizeof *edges);
}

/* Polls come in any number. Start-up and shutdown are no part of the time to cover. */
static bool *select_calls(const struct trace *trace, const struct classes *classes, bool *is_start)
{
    static const char *const left_out[] = {"*MPI_Test*", "*MPI_I*probe", "*MPI_Init*",
                                           "*MPI_Finalize"};
    bool *is_call = classes_select(classes, trace, CLASS_MPI);
    for (uint32_t kind = 0; kind < trace->kind_count; kind++) {
        const char *name = trace->states[trace_state_of(trace, kind)].name;
        is_start[kind] = is_call[kind] && glob_matches("*MPI_Init*", name, true);
        is_call[kind] &= !(trace->kinds[kind].flags & (KIND_UNFINISHED | KIND_CONTINUES));
        for (size_t i = 0; is_call[kind] && i < COUNT_OF(left_out); i++)
            is_call[kind] = !glob_matches(left_out[i], name, true);
    }
    return is_call;
}

static bool find_edges(struct reading *self, const bool *is_start)
{
    struct interval start;
    bool has_start;
    if (!take_sample(self) || !store_find(self->reader, self->thread, 0, FORWARD, is_start, &start,
                                          &has_start, self->err))
        return false;
    for (size_t i = 0; i < self->calls.count; i++) {
        uint32_t before = map_get(&self->counts, self->calls.items[i].symbol);
        map_put(&self->counts, self->calls.items[i].symbol, before == NO_ID ? 1 : before + 1);
    }
    /* Without MPI_Init, nothing shows that the rank began later than the run. */
    self->setup_end = has_start ? start.end : 0;
    *self->found = (struct iterations){.thread = self->thread, .stride = self->period.stride};
    if (!scan_calls(self, 0, add_edges))
        return false;
    trim_bursts(self->found);
    return true;
}

bool iterations_find(const struct analysis_request *request, const struct classes *classes,
                     const uint32_t *threads, size_t count, struct iterations *found,
                     struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    bool *is_start = xcalloc(trace->kind_count, sizeof *is_start),
         *is_call = select_calls(trace, classes, is_start);
    struct reading self = {.trace = trace,
                           .classes = classes,
                           .is_call = is_call,
                           .reader = store_take_reader(request->store, request->cancel),
                           .err = err,
                           .found = found};
    bool ok = choose_period(&self, threads, count) &&
              (self.thread == NO_ID || find_edges(&self, is_start));
    store_give_back(self.reader);
    map_free(&self.counts);
    free(self.calls.items);
    free(is_call);
    free(is_start);
    return ok;
}
