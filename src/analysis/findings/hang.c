/* A run that ended while ranks were still waiting. */
#include "analysis/core/in_view.h"
#include "analysis/waits/matching.h"
#include "analysis/waits/rank_times.h"
#include "detectors.h"

enum { LISTED_RANKS = 4 };
#define LEAST_COST 0.02 /* as a share of the time of all shown ranks */

/* A rank's call that never returned. */
struct stuck {
    bool is_stuck, has_communicator;
    uint32_t thread, kind, peer; /* the peer is a rank, or NO_ID */
    int64_t communicator;
    struct range time;
};

struct hang {
    const struct matching *matching;
    const struct trace *trace;
    bool *kinds;
    struct stuck *ranks;
    struct buffer text;
};

static bool look_at_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                         struct error *err)
{
    (void)worker;
    struct hang *hang = context;
    const struct selection *selection = &hang->matching->request->selection;
    const struct rank *about = &hang->trace->ranks[rank];
    for (uint32_t i = 0; i < about->thread_count && !hang->ranks[rank].is_stuck; i++) {
        uint32_t thread = about->first_thread + i;
        struct interval call;
        struct detail detail = {0};
        bool found;
        if (!store_longest(reader, thread, selection->window, hang->kinds, &call, &found, err) ||
            (found && call.detail && !store_detail(reader, thread, call.detail, &detail, err)))
            return false;
        if (found)
            hang->ranks[rank] = (struct stuck){
                .is_stuck = true,
                .has_communicator = detail_has(&detail, FIELD_COMMUNICATOR),
                .thread = thread,
                .kind = call.kind,
                .peer = detail_has(&detail, FIELD_PEER)
                            ? trace_find_rank(hang->trace, detail.fields[FIELD_PEER])
                            : NO_ID,
                .communicator = detail.fields[FIELD_COMMUNICATOR],
                .time = {MAX(call.begin, selection->window.from),
                         MIN(call.end, selection->window.to)},
            };
    }
    return true;
}

static const char *call_name(const struct hang *hang, uint32_t rank)
{
    return hang->trace->states[trace_state_of(hang->trace, hang->ranks[rank].kind)].name;
}

static bool is_in_same_call(const struct hang *hang, uint32_t a, uint32_t b)
{
    return hang->ranks[b].is_stuck && call_name(hang, a) == call_name(hang, b) &&
           hang->ranks[a].communicator == hang->ranks[b].communicator;
}

/* As far as its finished collectives tell; 0 if they do not. */
static size_t communicator_size(const struct hang *hang, const struct stuck *stuck)
{
    size_t size = 0;
    for (size_t i = 0; stuck->has_communicator && i < hang->matching->group.count; i++) {
        const struct collective_group *group = &hang->matching->group.items[i];
        if (group->has_communicator && group->communicator == stuck->communicator)
            size = MAX(size, group->members);
    }
    return size;
}

/* Gives the first rank that is known to be missing from a rank's collective, or NO_ID. */
static uint32_t tell_collective(struct hang *hang, uint32_t rank)
{
    const struct trace *trace = hang->trace;
    uint32_t absent[LISTED_RANKS];
    size_t absent_count = 0;
    for (uint32_t other = 0; other < trace->rank_count; other++)
        if (!is_in_same_call(hang, rank, other) && absent_count++ < LISTED_RANKS)
            absent[absent_count - 1] = other;
    size_t inside = trace->rank_count - absent_count;
    buffer_printf(&hang->text, " %zu %s in %s", inside, inside == 1 ? "rank was" : "ranks were",
                  call_name(hang, rank));
    for (size_t i = 0; i < MIN(absent_count, LISTED_RANKS); i++)
        buffer_printf(&hang->text, "%s%s", i ? ", " : (absent_count > 1 ? "; ranks " : "; rank "),
                      trace->ranks[absent[i]].label);
    if (absent_count > LISTED_RANKS)
        buffer_printf(&hang->text, " and %zu more", absent_count - LISTED_RANKS);
    size_t size = communicator_size(hang, &hang->ranks[rank]);
    bool may_be_outsiders = size > inside && size < trace->rank_count;
    if (absent_count)
        buffer_add_string(&hang->text, may_be_outsiders ? " never entered it, though not all of "
                                                          "them are in its communicator"
                                                        : " never entered it");
    buffer_add_byte(&hang->text, '.');
    return absent_count && !may_be_outsiders ? absent[0] : NO_ID;
}

/* Follows who waits for whom, and gives the rank at which that ends. */
static uint32_t tell_chain(struct hang *hang, uint32_t rank)
{
    const struct rank *ranks = hang->trace->ranks;
    for (size_t step = 0; step < hang->trace->rank_count && hang->ranks[rank].is_stuck; step++) {
        struct stuck *stuck = &hang->ranks[rank];
        if (stuck->peer == NO_ID) {
            buffer_printf(&hang->text, " Rank %s was in %s.", ranks[rank].label,
                          call_name(hang, rank));
            return rank;
        }
        if (step < LISTED_RANKS)
            buffer_printf(&hang->text, " Rank %s was in %s, waiting for rank %s.",
                          ranks[rank].label, call_name(hang, rank), ranks[stuck->peer].label);
        stuck->thread = NO_ID; /* marks it as passed */
        rank = stuck->peer;
        if (hang->ranks[rank].is_stuck && hang->ranks[rank].thread == NO_ID) {
            buffer_add_string(&hang->text, " They wait in a circle: a deadlock.");
            return rank;
        }
    }
    buffer_printf(&hang->text, " Rank %s was in no MPI call.", ranks[rank].label);
    return rank;
}

static void tell(struct hang *hang, double least_cost, struct findings *findings)
{
    const struct matching *matching = hang->matching;
    int64_t cost = 0;
    uint32_t first = NO_ID; /* in a collective if any is, and else the longest stuck */
    for (uint32_t rank = 0; rank < hang->trace->rank_count; rank++) {
        const struct stuck *stuck = &hang->ranks[rank];
        if (!stuck->is_stuck || !selection_includes(hang->trace, &matching->request->selection,
                                                    stuck->thread, stuck->kind))
            continue;
        cost = sum_add(cost, range_length(stuck->time));
        int order = first == NO_ID ? 1
                                   : COMPARE(matching->collective_kinds[stuck->kind],
                                             matching->collective_kinds[hang->ranks[first].kind]);
        if (order > 0 || (order == 0 && stuck->time.from < hang->ranks[first].time.from))
            first = rank;
    }
    if (first == NO_ID || (double)cost < least_cost)
        return;
    struct stuck stuck = hang->ranks[first];
    buffer_printf(&hang->text, "The trace ends in calls that never returned, after %s of waiting.",
                  format_duration(cost).text);
    uint32_t culprit =
        matching->collective_kinds[stuck.kind] ? tell_collective(hang, first) : first;
    if (culprit != NO_ID)
        culprit = tell_chain(hang, culprit);
    findings_add(findings, (struct finding){
                               .kind = FINDING_HANG,
                               .rank = culprit,
                               .cost = cost,
                               .text = arena_copy(&findings->arena, buffer_text(&hang->text)),
                               .evidence = {"", trace_state_of(hang->trace, stuck.kind),
                                            stuck.thread, stuck.time},
                               .table = "rank/type",
                           });
}

bool find_hang(const struct analysis_request *request, const struct classes *classes,
               struct findings *findings, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct hang hang = {.trace = trace,
                        .kinds = xcalloc(trace->kind_count, sizeof *hang.kinds),
                        .ranks = xcalloc(trace->rank_count, sizeof *hang.ranks)};
    bool has_any = false;
    for (size_t i = 0; i < trace->kind_count; i++) {
        hang.kinds[i] = is_call(classes->of_kind[i]) && trace->kinds[i].flags & KIND_UNFINISHED;
        has_any |= hang.kinds[i];
    }
    struct matching *matching = has_any ? matching_new(request, classes, err) : NULL;
    hang.matching = matching;
    bool ok = !has_any || (matching && store_run(request->store, request->jobs, request->cancel,
                                                 trace->rank_count, look_at_rank, &hang, err));
    double time = shown_rank_time(trace, &request->selection);
    if (ok && has_any && time > 0)
        tell(&hang, LEAST_COST * time, findings);
    matching_free(matching);
    free(hang.kinds);
    free(hang.ranks);
    buffer_free(&hang.text);
    return ok;
}
