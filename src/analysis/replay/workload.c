#include "workload.h"

enum { CELL_LIMIT = 1 << 24, ITERATION_LIMIT = 1 << 20, ENOUGH_ITERATIONS = 8 };
/* A state is a staple of the program if one call in so many is of it. */
enum { STAPLE_ONE_IN = 10 };
/* Fewer ranks than this always have one in the middle. Workers share no iterations. */
enum { LEAST_RANKS_WITH_MASTER = 4 };
#define MASTERS_SHARE 0.9

enum call_cost cost_of_call(const struct matching *matching, const struct tape_call *call,
                            bool is_explained)
{
    unsigned traits = call_traits(matching, call);
    if (traits & (TRAIT_INIT | TRAIT_FINALIZE))
        return COST_FIXED;
    if (traits & TRAIT_FILE)
        return COST_FILE;
    bool returns_at_once = call_classes(matching, call) & CLASS_NONBLOCKING ||
                           traits & (TRAIT_POLL | TRAIT_NONBLOCKING_COLLECTIVE);
    return is_explained || (returns_at_once && !call->is_polling) ? COST_TRANSFER
                                                                  : COST_UNEXPLAINED;
}

/* Picks each rank's thread, and cuts MPI_Init and MPI_Finalize off the window. */
static size_t find_ranks(struct workload *workload, struct range window)
{
    const struct matching *matching = workload->matching;
    const struct trace *trace = matching->trace;
    struct range lives = {INT64_MAX, INT64_MIN}, run = lives;
    size_t count = 0;
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        const struct rank *about = &trace->ranks[rank];
        uint32_t *chosen = &workload->ranks[rank].thread;
        int64_t end = INT64_MAX;
        *chosen = about->first_thread;
        for (uint32_t i = about->first_thread; i < about->first_thread + about->thread_count; i++) {
            const struct thread_tape *tape = &matching->tapes[i];
            if (tape->calls > matching->tapes[*chosen].calls)
                *chosen = i;
            if (tape->has_init)
                run.from = MIN(run.from, tape->active.from);
            if (tape->active.to < trace->threads[i].life.to)
                end = tape->active.to;
        }
        if (!matching->tapes[*chosen].calls)
            continue;
        count++;
        lives.from = MIN(lives.from, trace->threads[*chosen].life.from);
        run.to = MAX(run.to, MIN(end, tape_life(matching, *chosen).to));
    }
    run.from = MAX(window.from, run.from == INT64_MAX ? lives.from : run.from);
    run.to = MIN(window.to, run.to);
    workload->run = run.from < run.to ? run : (struct range){window.from, window.from};
    return count;
}

static uint64_t collectives_before(struct collective_pages *pages, uint32_t group, int64_t time)
{
    uint64_t low = 0;
    for (uint64_t high = pages->matching->group.items[group].matched; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (collective_at(pages, group, middle)->first_leave <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives how many of them the run has. An all-to-all one is better, since no rank runs ahead of it.
 */
static uint64_t choose_collective(struct workload *workload, size_t rank_count,
                                  struct collective_pages *pages)
{
    const struct matching *matching = workload->matching;
    uint64_t best_count = 0, best_score = 0;
    for (uint32_t id = 0; id < matching->group.count; id++) {
        const struct collective_group *group = &matching->group.items[id];
        if (group->members != rank_count)
            continue;
        uint64_t first = collectives_before(pages, id, workload->run.from);
        uint64_t count = MAX(first, collectives_before(pages, id, workload->run.to)) - first;
        bool ties_all = matching->classes->of_kind[group->kind] & CLASS_EVERYONE;
        uint64_t score =
            ties_all && count >= ENOUGH_ITERATIONS ? count + (UINT64_C(1) << 62) : count;
        if (score > best_score || (count && score == best_score &&
                                   group->key < matching->group.items[workload->group].key)) {
            best_score = score;
            best_count = count;
            workload->group = id;
            workload->first_number = first;
        }
    }
    return best_count;
}

/* How many of its beats a thread has ended by some moment. */
static uint64_t beats_before(const struct matching *matching, struct tape_reader *tape,
                             uint32_t thread, int64_t time, struct error *err)
{
    matching_seek(matching, tape, thread, time + 1, err);
    for (const struct tape_call *call; (call = tape_next(tape));)
        if (call->kind != NO_ID &&
            trace_state_of(matching->trace, call->kind) == matching->tapes[thread].beat_state)
            return call->number;
    return matching->tapes[thread].beats;
}

/* Replaces the collective if the ranks have a common beat, of which the run has more. */
static bool choose_beat(struct workload *workload, uint64_t *count, struct error *err)
{
    const struct matching *matching = workload->matching;
    const struct thread_tape *common = NULL;
    for (size_t rank = 0; rank < matching->trace->rank_count; rank++) {
        const struct thread_tape *tape = &matching->tapes[workload->ranks[rank].thread];
        if (tape->calls && common &&
            (tape->beats != common->beats || tape->beat_state != common->beat_state))
            return true;
        common = tape->calls ? tape : common;
    }
    if (!common || common->beats < ENOUGH_ITERATIONS)
        return true;
    struct tape_reader tape = {0};
    uint64_t first = 0, end = common->beats;
    for (size_t rank = 0; rank < matching->trace->rank_count && end >= first + ENOUGH_ITERATIONS;
         rank++) {
        uint32_t thread = workload->ranks[rank].thread;
        if (!matching->tapes[thread].calls)
            continue;
        uint64_t before = beats_before(matching, &tape, thread, workload->run.from, err);
        uint64_t by_end = beats_before(matching, &tape, thread, workload->run.to, err);
        first = MAX(first, before);
        end = MIN(end, by_end);
    }
    if (end >= first + ENOUGH_ITERATIONS) {
        *count = end - first;
        workload->group = NO_ID;
        workload->state = common->beat_state;
        workload->first_number = first;
    }
    return tape_close(&tape);
}

static bool find_iterations(struct workload *workload, size_t rank_count, struct error *err)
{
    const struct matching *matching = workload->matching;
    struct collective_pages pages = {.matching = matching, .err = err};
    uint64_t count = choose_collective(workload, rank_count, &pages);
    if (!collective_pages_close(&pages) ||
        (count < ENOUGH_ITERATIONS && !choose_beat(workload, &count, err)))
        return false;
    workload->stride = count / MIN(CELL_LIMIT / matching->trace->rank_count, ITERATION_LIMIT) + 1;
    workload->iteration_count = count / workload->stride + 1;
    return true;
}

struct measuring {
    const struct analysis_request *request;
    struct workload *workload;
    uint16_t *staple_of_kind; /* a bit, or 0 */
    uint16_t *staples;        /* for each rank: those that it calls */
};

static void add_span(struct rank_load *load, struct work_span span)
{
    int64_t length = range_length(span.time);
    load->work += length;
    if (length > range_length(load->longest.time)) {
        load->second_longest = load->longest;
        load->longest = span;
    } else if (length > range_length(load->second_longest.time)) {
        load->second_longest = span;
    }
}

static void add_call(const struct measuring *measuring, struct rank_load *load,
                     const struct tape_call *call)
{
    const struct matching *matching = measuring->workload->matching;
    const bool *hidden = measuring->request->selection.hidden_states;
    int64_t length =
        common_length((struct range){call->enter, call->leave}, measuring->workload->run);
    load->calls++;
    if (matching->traits[call->kind] & TRAIT_FINALIZE)
        return;
    if (call_blocks(matching, call) &&
        (!hidden || !hidden[trace_state_of(matching->trace, call->kind)]))
        load->blocked = sum_add(load->blocked, length);
    const struct collective_group *group =
        call->group == NO_ID ? NULL : &matching->group.items[call->group];
    bool is_explained = (group && call->number < group->matched && group->has_roots) ||
                        (call->message_count && !matching->facts.doubts_clocks);
    if (cost_of_call(matching, call, is_explained) == COST_UNEXPLAINED &&
        !(matching->trace->kinds[call->kind].flags & KIND_UNFINISHED))
        load->unexplained = sum_add(load->unexplained, length);
}

static bool measure_rank(void *context, unsigned worker, size_t rank, struct error *err)
{
    (void)worker;
    const struct measuring *measuring = context;
    struct workload *workload = measuring->workload;
    const struct matching *matching = workload->matching;
    struct rank_load load = workload->ranks[rank];
    const struct thread_tape *about = &matching->tapes[load.thread];
    struct range run = {MAX(workload->run.from, about->active.from),
                        MIN(workload->run.to, about->active.to)};
    if (!about->calls || run.from > run.to)
        return true;
    float *cells = &workload->work[rank * workload->iteration_count];
    struct tape_reader tape = {0};
    struct work_span span = {{run.from, run.from}, NO_ID, NO_ID};
    size_t iteration = 0;
    int64_t earlier_work = 0;
    uint16_t staples = 0;
    matching_seek(matching, &tape, load.thread, workload->run.from, err);
    for (const struct tape_call *call; (call = tape_next(&tape)) && call->enter <= run.to;) {
        span.time.to = MAX(span.time.from, call->enter);
        span.before = call->kind;
        add_span(&load, span);
        span = (struct work_span){{MAX(span.time.from, call->leave), 0}, call->kind, NO_ID};
        if (call->kind == NO_ID)
            continue;
        add_call(measuring, &load, call);
        staples |= measuring->staple_of_kind[call->kind];
        size_t next = iteration_after(workload, call, iteration);
        if (next != iteration) {
            cells[iteration] = (float)(load.work - earlier_work);
            earlier_work = load.work;
            iteration = next;
        }
    }
    span.time.to = MAX(span.time.from, run.to);
    add_span(&load, span);
    cells[iteration] = (float)(load.work - earlier_work);
    load.role = ROLE_PEER;
    workload->ranks[rank] = load;
    measuring->staples[rank] = staples;
    return tape_close(&tape) && (!is_cancelled(measuring->request->cancel) || fail_cancelled(err));
}

/* Gives the bits of them all. */
static uint16_t find_staples(const struct matching *matching, uint16_t *of_kind)
{
    const struct trace *trace = matching->trace;
    uint64_t *counts = xcalloc(trace->state_count, sizeof *counts), all = 0;
    uint16_t *bits = xcalloc(trace->state_count, sizeof *bits), used = 0;
    for (uint32_t i = 0; i < trace->kind_count; i++) {
        /* How often a rank polls depends on how long it waits. */
        if (matching->call_kinds[i] && !(matching->traits[i] & TRAIT_POLL)) {
            counts[trace_state_of(trace, i)] += trace->kind_intervals[i];
            all += trace->kind_intervals[i];
        }
    }
    for (size_t state = 0; state < trace->state_count; state++) {
        if (counts[state] * STAPLE_ONE_IN > all) {
            bits[state] = (uint16_t)(used + 1);
            used |= bits[state];
        }
    }
    for (uint32_t i = 0; i < trace->kind_count; i++)
        of_kind[i] = bits[trace_state_of(trace, i)];
    free(counts);
    free(bits);
    return used;
}

static void find_usual_work(struct workload *workload)
{
    size_t rank_count = workload->matching->trace->rank_count, count = 0;
    int64_t *works = xcalloc(rank_count, sizeof *works);
    double sum = 0;
    for (size_t rank = 0; rank < rank_count; rank++) {
        if (workload->ranks[rank].role == ROLE_PEER) {
            works[count++] = workload->ranks[rank].work;
            sum += (double)workload->ranks[rank].work;
        }
    }
    qsort(works, count, sizeof *works, compare_times);
    workload->peer_count = count;
    workload->median_work = count ? works[(count - 1) / 2] : 0;
    workload->mean_work = count ? (int64_t)(sum / (double)count) : 0;
    free(works);
}

static bool is_hub(const struct matching *matching, uint32_t rank)
{
    const struct trace *trace = matching->trace;
    const struct rank *about = &trace->ranks[rank];
    uint64_t ends = 0;
    for (uint32_t i = 0; i < about->thread_count; i++)
        ends += trace->threads[about->first_thread + i].arrow_end_count;
    return 2 * matching->facts.messages > trace->arrow_count &&
           (double)ends >= MASTERS_SHARE * (double)trace->arrow_count;
}

/* Helpers are a minority; and in a window of a few calls, any rank may lack some. */
static void find_roles(struct workload *workload, const uint16_t *staples, uint16_t all_staples)
{
    const struct matching *matching = workload->matching;
    size_t rank_count = matching->trace->rank_count, unusual = 0;
    find_usual_work(workload);
    for (size_t rank = 0; rank < rank_count; rank++)
        unusual += workload->ranks[rank].role == ROLE_PEER && staples[rank] != all_staples;
    for (uint32_t rank = 0; rank < rank_count && workload->peer_count > 2; rank++) {
        struct rank_load *load = &workload->ranks[rank];
        bool works_less = load->work < workload->median_work;
        bool may_be_master = load->work < workload->median_work / 2 ||
                             (workload->peer_count >= LEAST_RANKS_WITH_MASTER &&
                              workload->iteration_count <= ENOUGH_ITERATIONS);
        if (load->role == ROLE_PEER && may_be_master && is_hub(matching, rank))
            load->role = ROLE_MASTER;
        else if (load->role == ROLE_PEER && works_less && staples[rank] != all_staples &&
                 2 * unusual < workload->peer_count)
            load->role = ROLE_HELPER;
    }
    find_usual_work(workload);
}

/* The value that a sort would put at `place`, in O(count). */
static float select_value(float *values, size_t count, size_t place)
{
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        float pivot = values[place];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                float moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < (ptrdiff_t)place ? left : low;
        high = (ptrdiff_t)place < left ? right : high;
    }
    return values[place];
}

static void describe_iterations(struct workload *workload)
{
    size_t rank_count = workload->matching->trace->rank_count;
    float *works = xcalloc(rank_count, sizeof *works);
    for (size_t i = 0; workload->peer_count && i < workload->iteration_count; i++) {
        struct iteration_load *load = &workload->iterations[i];
        size_t count = 0;
        double sum = 0;
        for (size_t rank = 0; rank < rank_count; rank++) {
            if (workload->ranks[rank].role != ROLE_PEER)
                continue;
            float work = works[count++] = workload->work[rank * workload->iteration_count + i];
            load->most = MAX(load->most, work);
            sum += (double)work;
        }
        load->mean = (float)(sum / (double)workload->peer_count);
        load->median = select_value(works, count, (workload->peer_count - 1) / 2);
    }
    free(works);
}

bool workload_compute(const struct analysis_request *request, const struct matching *matching,
                      struct workload *workload, struct error *err)
{
    const struct trace *trace = matching->trace;
    matching = matching->for_replay ? matching->for_replay : matching;
    *workload = (struct workload){.matching = matching,
                                  .ranks = xcalloc(trace->rank_count, sizeof *workload->ranks),
                                  .group = NO_ID,
                                  .state = NO_ID};
    if (!find_iterations(workload, find_ranks(workload, request->selection.window), err))
        return false;
    workload->work = xcalloc(trace->rank_count * workload->iteration_count, sizeof(float));
    workload->iterations = xcalloc(workload->iteration_count, sizeof *workload->iterations);
    struct measuring measuring = {request, workload, xcalloc(trace->kind_count, sizeof(uint16_t)),
                                  xcalloc(trace->rank_count, sizeof(uint16_t))};
    uint16_t all_staples = find_staples(matching, measuring.staple_of_kind);
    bool ok = workers_run(CLAMP(request->jobs, 1, WORKER_LIMIT), trace->rank_count, measure_rank,
                          &measuring, err);
    if (ok) {
        find_roles(workload, measuring.staples, all_staples);
        describe_iterations(workload);
    }
    free(measuring.staple_of_kind);
    free(measuring.staples);
    return ok;
}

void workload_free(struct workload *workload)
{
    free(workload->ranks);
    free(workload->work);
    free(workload->iterations);
}
