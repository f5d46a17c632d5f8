/* A run that ended while ranks were waiting: a deadlock, a mismatch, endless polling or a rank that
 * died. A job that is merely still running has open calls too, so each needs evidence. */
#include "analysis/core/call_site.h"
#include "analysis/core/in_view.h"
#include "detectors.h"
#include "layup/analysis/state_label.h"
#include "wait_graph.h"

#include <inttypes.h>

enum {
    LISTED_RANKS = 4,
    PATIENCE = 4, /* a wait or a pause is abnormal at this many times the longest earlier one */
    CYCLE_PATIENCE_NS =
        1000000000, /* a cycle is a proof in itself, unless it has only just formed */
};

struct hang {
    struct last_calls calls;
    const struct trace *trace;
    struct wait_edge *edges;
    struct arena *arena;
    struct buffer text;
    int64_t latest_progress; /* of any rank */
    bool has_busy_rank;      /* outside MPI, for no longer than is normal */
    size_t outside_count;
};

/* The ranks whose paths end at one root. */
struct group {
    int64_t cost; /* their shown waits in the window */
    int64_t end;  /* of the latest of their waits */
    uint32_t longest_waiter;
};

/* ---- Judging ---- */

static bool is_abnormal(const struct hang *hang, int64_t length, int64_t longest_pause)
{
    return length / PATIENCE > MAX(hang->calls.longest_call, longest_pause) &&
           length > hang->calls.longest_start;
}

static bool is_cycle_stuck(const struct hang *hang, uint32_t root)
{
    int64_t since = 0, until = INT64_MAX, pause = 0;
    bool is_proof = true;
    uint32_t rank = root;
    do {
        const struct last_call *last = &hang->calls.ranks[rank];
        const struct mpi_call *message = hang->edges[rank].message;
        since = MAX(since, last->progress);
        until = MIN(until, last->call.time.to);
        /* A rank may compute between polls, and the trace lacks the send of an open Sendrecv. */
        if (last->standing == STANDING_POLLING)
            pause = MAX(pause, last->longest_pause);
        is_proof &= last->standing != STANDING_POLLING &&
                    (!message || message->role != CALL_COMPLETION) &&
                    !call_is(hang->trace, last->call.kind, "sendrecv") &&
                    !call_is(hang->trace, last->call.kind, "replace");
        rank = hang->edges[rank].target;
    } while (rank != root);
    return (is_proof && until - since > CYCLE_PATIENCE_NS) ||
           is_abnormal(hang, until - since, pause);
}

static bool is_silent(const struct hang *hang, uint32_t rank, int64_t end)
{
    const struct last_call *last = &hang->calls.ranks[rank];
    return is_abnormal(hang, end - last->progress, last->longest_pause);
}

static bool is_stuck(const struct hang *hang, uint32_t root, const struct group *group)
{
    const struct last_call *last = &hang->calls.ranks[root];
    if (hang->edges[root].target != NO_ID)
        return is_cycle_stuck(hang, root);
    if (last->standing == STANDING_ABORTED)
        return true;
    if (last->standing == STANDING_OUTSIDE)
        return hang->calls.failure || is_silent(hang, root, group->end);
    if (last->standing == STANDING_FINALISED && !last->is_waiting)
        return is_abnormal(
            hang,
            group->end - MAX(last->progress, hang->calls.ranks[group->longest_waiter].progress), 0);
    /* Any rank that still moves may be the one that it waits for. */
    return !hang->has_busy_rank && last->call.role != CALL_OTHER &&
           is_abnormal(hang, group->end - hang->latest_progress,
                       last->standing == STANDING_POLLING ? last->longest_pause : 0);
}

/* ---- Describing ---- */

#define say(hang, ...) buffer_printf(&(hang)->text, __VA_ARGS__)

static const char *label_of(const struct hang *hang, uint32_t rank)
{
    return hang->trace->ranks[rank].label;
}

static const char *name_of(const struct hang *hang, const struct mpi_call *call)
{
    return state_label(hang->trace, trace_state_of(hang->trace, call->kind), hang->arena);
}

static const char *site_of(const struct hang *hang, const struct last_call *last)
{
    return site_at(hang->calls.request, last->thread, trace_state_of(hang->trace, last->call.kind),
                   last->call.time.from, hang->arena);
}

/* " with tag 5", and the communicator if it differs from that of `other`. */
static void say_envelope(struct hang *hang, const struct mpi_call *call,
                         const struct mpi_call *other)
{
    if (call->tag != UNKNOWN_FIELD)
        say(hang, " with tag %" PRId64, call->tag);
    if (other && call->communicator != other->communicator && call->communicator != UNKNOWN_FIELD)
        say(hang, " on communicator %" PRId64, call->communicator);
}

static void say_message(struct hang *hang, uint32_t rank)
{
    const struct wait_edge *edge = &hang->edges[rank];
    const char *peer = label_of(hang, edge->target);
    say(hang, edge->message->role == CALL_SEND ? ", sending to rank %s" : ", waiting for rank %s",
        peer);
    say_envelope(hang, edge->message, edge->misfit);
    if (!edge->misfit)
        return;
    say(hang,
        edge->misfit->role == CALL_SEND ? ", but rank %s had sent it a message"
                                        : ", but rank %s expected a message",
        peer);
    say_envelope(hang, edge->misfit, edge->message);
}

static void say_collective(struct hang *hang, uint32_t rank)
{
    const struct wait_edge *edge = &hang->edges[rank];
    const struct mpi_call *call = &hang->calls.ranks[rank].call;
    if (edge->inside > 1)
        say(hang, " with %u other rank%s", edge->inside - 1, edge->inside > 2 ? "s" : "");
    if (edge->misfit && call->root != NO_ID && edge->misfit->root != NO_ID &&
        call->root != edge->misfit->root)
        say(hang, ", naming root %s, but rank %s named root %s in %s", label_of(hang, call->root),
            label_of(hang, edge->target), label_of(hang, edge->misfit->root),
            name_of(hang, edge->misfit));
    else if (edge->misfit)
        say(hang, ", but rank %s called %s instead", label_of(hang, edge->target),
            name_of(hang, edge->misfit));
    else if (edge->absent > 1)
        say(hang, "; rank %s and %u more never entered it", label_of(hang, edge->target),
            edge->absent - 1);
    else if (edge->absent)
        say(hang, "; rank %s never entered it", label_of(hang, edge->target));
}

static void say_wait(struct hang *hang, uint32_t rank)
{
    const struct last_call *last = &hang->calls.ranks[rank];
    say(hang,
        last->standing == STANDING_POLLING ? " Rank %s had polled with %s%s for %s"
                                           : " Rank %s had been in %s%s for %s",
        label_of(hang, rank), name_of(hang, &last->call), site_of(hang, last),
        format_duration(range_length(last->call.time)).text);
    if (hang->edges[rank].message)
        say_message(hang, rank);
    else
        say_collective(hang, rank);
    say(hang, ".");
}

/* A misfit, or else a poll, tells the most about a cycle. */
static int weight_of(const struct hang *hang, uint32_t rank)
{
    const struct wait_edge *edge = &hang->edges[rank];
    if (edge->misfit)
        return edge->message && edge->message->role == CALL_SEND ? 3 : 4;
    return hang->calls.ranks[rank].standing == STANDING_POLLING ? 2 : edge->message != NULL;
}

/* Returns the culprit, or NO_ID if all ranks of the cycle share the blame. */
static uint32_t say_cycle(struct hang *hang, uint32_t root)
{
    const struct wait_edge *edges = hang->edges;
    uint32_t first = root, length = 1;
    bool is_tied = false;
    for (uint32_t rank = edges[root].target; rank != root; rank = edges[rank].target, length++) {
        int order = COMPARE(weight_of(hang, rank), weight_of(hang, first));
        if (order == 0) /* of two collectives, the one with fewer ranks is the odd one out */
            order = COMPARE(edges[first].inside, edges[rank].inside);
        is_tied = order == 0 || (is_tied && order < 0);
        first = order > 0 ? rank : first;
    }
    bool are_collectives = edges[first].misfit && !edges[first].message;
    if (edges[first].misfit) {
        say(hang, "A mismatch of %s stopped the run.",
            are_collectives ? "collectives" : "messages");
    } else {
        say(hang, "A deadlock stopped the run: ranks wait in the cycle");
        for (uint32_t i = 0, rank = first; i < length; i++, rank = edges[rank].target)
            if (i < 2 * LISTED_RANKS || i + 1 == length)
                say(hang, " %s ->", label_of(hang, rank));
            else if (i == 2 * LISTED_RANKS)
                say(hang, " (%u more) ->", length - i - 1);
        say(hang, " %s.", label_of(hang, first));
    }
    uint32_t rank = are_collectives ? edges[first].target : first;
    for (uint32_t i = 0; i < (are_collectives ? 1 : MIN(length, LISTED_RANKS));
         i++, rank = edges[rank].target)
        say_wait(hang, rank);
    return is_tied ? NO_ID : first;
}

/* Returns the culprit, or NO_ID if it is in doubt. */
static uint32_t say_outside(struct hang *hang, uint32_t rank, int64_t end)
{
    const struct last_call *last = &hang->calls.ranks[rank];
    const char *label = label_of(hang, rank);
    const char *after = last->thread == NO_ID
                            ? ""
                            : arena_printf(hang->arena, " after %s%s", name_of(hang, &last->call),
                                           site_of(hang, last));
    if (!hang->calls.failure) {
        say(hang, "Rank %s made no MPI call for %s%s", label,
            format_duration(end - last->progress).text, after);
        if (last->longest_pause)
            say(hang, "; its longest pause before was %s",
                format_duration(last->longest_pause).text);
        say(hang, ". It died, or is stuck or still busy outside MPI.");
        return rank;
    }
    say(hang, "The job failed with status %u.", hang->calls.failure);
    if (hang->outside_count == 1 || is_silent(hang, rank, end)) {
        say(hang, " Rank %s probably died: it made no MPI call%s.", label, after);
        return rank;
    }
    say(hang, " Probably one of the %zu ranks outside MPI died, such as rank %s.",
        hang->outside_count, label);
    return NO_ID;
}

static uint32_t say_cause(struct hang *hang, uint32_t root, const struct group *group)
{
    const struct last_call *last = &hang->calls.ranks[root];
    if (hang->edges[root].target != NO_ID)
        return say_cycle(hang, root);
    uint32_t culprit = root;
    if (last->standing == STANDING_ABORTED) {
        say(hang, "Rank %s aborted the job with %s.", label_of(hang, root),
            name_of(hang, &last->call));
    } else if (last->standing == STANDING_OUTSIDE) {
        culprit = say_outside(hang, root, group->end);
    } else if (!last->is_waiting) {
        say(hang, "Rank %s finished while another still waited for it.", label_of(hang, root));
    } else {
        say(hang, last->standing == STANDING_POLLING
                      ? "A rank polls for something that never comes."
                      : "No rank made progress, and the trace does not show why.");
        say_wait(hang, root);
        culprit = last->standing == STANDING_POLLING ? root : NO_ID;
    }
    uint32_t waiter = group->longest_waiter;
    while (waiter != root && hang->edges[waiter].target != root)
        waiter = hang->edges[waiter].target;
    if (waiter != root)
        say_wait(hang, waiter);
    return culprit;
}

/* ---- The finding ---- */

static int64_t shown_wait(const struct hang *hang, uint32_t rank)
{
    const struct last_call *last = &hang->calls.ranks[rank];
    const struct selection *selection = &hang->calls.request->selection;
    return last->is_waiting &&
                   selection_includes(hang->trace, selection, last->thread, last->call.kind)
               ? common_length(last->call.time, selection->window)
               : 0;
}

static struct group *make_groups(struct hang *hang)
{
    const struct last_call *ranks = hang->calls.ranks;
    struct group *groups = xcalloc(hang->trace->rank_count, sizeof *groups);
    for (uint32_t rank = 0; rank < hang->trace->rank_count; rank++) {
        bool is_outside = ranks[rank].standing == STANDING_OUTSIDE && !ranks[rank].is_waiting;
        hang->latest_progress = MAX(hang->latest_progress, ranks[rank].progress);
        hang->outside_count += is_outside;
        hang->has_busy_rank |= is_outside && !is_silent(hang, rank, hang->trace->span);
        struct group *group = &groups[hang->edges[rank].root];
        int64_t wait = shown_wait(hang, rank);
        if (wait > 0 && (group->cost == 0 || wait > shown_wait(hang, group->longest_waiter)))
            group->longest_waiter = rank;
        group->cost = sum_add(group->cost, wait);
        group->end = MAX(group->end, ranks[rank].is_waiting ? ranks[rank].call.time.to : 0);
    }
    return groups;
}

/* A known cause goes before a rank that only waits, and an abort before all. */
static int precedence_of(const struct hang *hang, uint32_t root)
{
    const struct last_call *last = &hang->calls.ranks[root];
    return last->standing == STANDING_ABORTED
               ? 2
               : hang->edges[root].target != NO_ID || !last->is_waiting;
}

/* Returns whether there is a hang. */
static bool add_finding(struct hang *hang, struct findings *findings)
{
    struct group *groups = make_groups(hang);
    uint32_t worst = NO_ID;
    int64_t cost = 0;
    for (uint32_t root = 0; root < hang->trace->rank_count; root++) {
        if (groups[root].cost == 0 || !is_stuck(hang, root, &groups[root]))
            continue;
        cost = sum_add(cost, groups[root].cost);
        int order =
            worst == NO_ID ? 1 : COMPARE(precedence_of(hang, root), precedence_of(hang, worst));
        if (order > 0 || (order == 0 && groups[root].cost > groups[worst].cost))
            worst = root;
    }
    if (worst != NO_ID) {
        uint32_t culprit = say_cause(hang, worst, &groups[worst]);
        bool shows_culprit = culprit != NO_ID && shown_wait(hang, culprit) > 0;
        const struct last_call *shown =
            &hang->calls.ranks[shows_culprit ? culprit : groups[worst].longest_waiter];
        struct range window = hang->calls.request->selection.window;
        struct range time = {MAX(shown->call.time.from, window.from),
                             MIN(shown->call.time.to, window.to)};
        findings_add(findings, (struct finding){
                                   .kind = FINDING_HANG,
                                   .rank = culprit,
                                   .cost = cost,
                                   .text = arena_copy(hang->arena, buffer_text(&hang->text)),
                                   .evidence = {"", trace_state_of(hang->trace, shown->call.kind),
                                                shown->thread, time},
                                   .table = "rank/type",
                               });
    }
    free(groups);
    return worst != NO_ID;
}

bool find_hang(const struct analysis_request *request, const struct classes *classes,
               struct findings *findings, struct error *err)
{
    struct hang hang = {.trace = store_trace(request->store), .arena = &findings->arena};
    bool ok = last_calls_find(&hang.calls, request, classes, err);
    bool has_open_call = false, is_suspect = false, is_hung = false;
    for (uint32_t rank = 0; ok && hang.calls.ranks && rank < hang.trace->rank_count; rank++) {
        const struct last_call *last = &hang.calls.ranks[rank];
        int64_t length = range_length(last->call.time);
        if (shown_wait(&hang, rank) == 0)
            continue;
        has_open_call |= last->standing == STANDING_BLOCKED;
        is_suspect |= hang.calls.failure || last->standing == STANDING_ABORTED ||
                      length > CYCLE_PATIENCE_NS || is_abnormal(&hang, length, 0);
    }
    if (is_suspect && (ok = last_calls_trace_back(&hang.calls, err))) {
        hang.edges = wait_graph_new(&hang.calls);
        is_hung = add_finding(&hang, findings);
    }
    if (has_open_call && !is_hung)
        findings_note(findings, hang.calls.failure
                                    ? arena_printf(hang.arena,
                                                   "The job failed with status %u while ranks were "
                                                   "in MPI calls, but nothing shows a hang.",
                                                   hang.calls.failure)
                                    : "The trace ends inside MPI calls, but nothing shows a hang: "
                                      "the job is still running, or was stopped.");
    last_calls_free(&hang.calls);
    free(hang.edges);
    buffer_free(&hang.text);
    return ok;
}
