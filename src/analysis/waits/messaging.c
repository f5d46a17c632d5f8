#include "messaging.h"

#include "analysis/core/in_view.h"
#include "layup/analysis/matrix.h"

static struct size_class *class_of(struct tally *tally, const struct arrow *arrow)
{
    int64_t bytes = message_bytes(arrow);
    return &tally->classes[bytes < 0 ? UNKNOWN_SIZE
                           : bytes   ? 64 - __builtin_clzll((uint64_t)bytes)
                                     : 0];
}

static size_t line_of(const struct messaging *messaging, uint32_t thread)
{
    uint32_t member =
        matrix_member_of(messaging->trace, messaging->request->selection.view, thread);
    return member == NO_ID ? SIZE_MAX : member / messaging->members_per_line;
}

/* ---- Counts ---- */

static void add_traffic(struct traffic *sum, struct traffic more)
{
    *sum = (struct traffic){sum->count + more.count, sum_add(sum->bytes, more.bytes),
                            sum->sized + more.sized};
}

static struct range joined(struct range a, struct range b)
{
    return (struct range){MIN(a.from, b.from), MAX(a.to, b.to)};
}

static bool count_message(void *context, const struct arrow *arrow, bool at_head)
{
    struct tally *tally = context;
    const struct messaging *messaging = tally->messaging;
    if (at_head || arrow->type != ARROW_MESSAGE)
        return true;
    size_t line = line_of(messaging, arrow->tail.thread),
           column = line_of(messaging, arrow->head.thread);
    if (column == SIZE_MAX)
        return true;
    struct traffic one = {1, MAX(message_bytes(arrow), 0), message_bytes(arrow) >= 0};
    add_traffic(&messaging->cells[line * messaging->side + column], one);
    add_traffic(&class_of(tally, arrow)->traffic, one);
    tally->arrivals =
        joined(tally->arrivals, (struct range){arrow->head.time, arrow->head.time + 1});
    if (messaging->firsts[line].thread == NO_ID)
        messaging->firsts[line] =
            (struct label){"", NO_ID, arrow->tail.thread, {arrow->tail.time, arrow->tail.time + 1}};
    return true;
}

static bool count_line(void *context, unsigned worker, struct store_reader *reader, size_t line,
                       struct error *err)
{
    struct messaging *messaging = context;
    const struct trace *trace = messaging->trace;
    const struct selection *selection = &messaging->request->selection;
    messaging->firsts[line] = (struct label){"", NO_ID, NO_ID, {0, 0}};
    for (uint32_t thread = 0; thread < trace->all_thread_count; thread++)
        if (trace->threads[thread].arrow_end_count && line_of(messaging, thread) == line &&
            thread_is_shown(trace, selection, thread) &&
            !store_arrows(reader, thread, selection->window, count_message,
                          &messaging->tallies[worker], err))
            return false;
    return true;
}

/* ---- Times ---- */

static bool is_slower(const struct slow_message *a, const struct slow_message *b)
{
    int order = COMPARE(range_length(b->time), range_length(a->time));
    order = order ? order : COMPARE(a->arrow.tail.time, b->arrow.tail.time);
    order = order ? order : COMPARE(a->arrow.tail.thread, b->arrow.tail.thread);
    return (order ? order : COMPARE(a->arrow.head.thread, b->arrow.head.thread)) < 0;
}

static void keep_if_slow(struct tally *tally, const struct slow_message *message)
{
    size_t place = tally->slow_count;
    for (; place > 0 && is_slower(message, &tally->slowest[place - 1]); place--)
        tally->slowest[place] = tally->slowest[place - 1];
    if (place < SLOWEST)
        tally->slowest[place] = *message;
    tally->slow_count = MIN(tally->slow_count + 1, SLOWEST);
}

static void add_class(struct size_class *sum, const struct size_class *more)
{
    if (more->timed && (!sum->timed || is_slower(&more->longest, &sum->longest)))
        sum->longest = more->longest;
    add_traffic(&sum->traffic, more->traffic);
    sum->timed += more->timed;
    sum->time = sum_add(sum->time, more->time);
    sum->awaited_bytes = sum_add(sum->awaited_bytes, more->awaited_bytes);
    sum->awaited_time = sum_add(sum->awaited_time, more->awaited_time);
}

static void time_message(void *context, const struct message_time *message)
{
    struct tally *tally = context;
    const struct trace *trace = tally->messaging->trace;
    const struct selection *selection = &tally->messaging->request->selection;
    const struct arrow *arrow = message->arrow;
    int64_t end = selection->window.to + (selection->window.to == trace->span);
    if (arrow->tail.time < selection->window.from || arrow->tail.time >= end ||
        trace->threads[arrow->tail.thread].rank == NO_ID ||
        !thread_is_shown(trace, selection, arrow->tail.thread))
        return;
    int64_t length = range_length(message->time);
    struct size_class one = {
        .timed = 1,
        .time = length,
        .awaited_bytes = message->is_awaited ? MAX(message_bytes(arrow), 0) : 0,
        .awaited_time = message->is_awaited ? length : 0,
        .longest = {*arrow, message->time, message->kind, message->is_awaited}};
    add_class(class_of(tally, arrow), &one);
    keep_if_slow(tally, &one.longest);
}

static bool time_thread(void *context, unsigned worker, struct store_reader *reader, size_t thread,
                        struct error *err)
{
    struct messaging *messaging = context;
    struct range window =
        joined(messaging->tallies[0].arrivals, messaging->request->selection.window);
    return !messaging->trace->threads[thread].arrow_end_count ||
           message_times_visit(messaging->matching, reader, (uint32_t)thread, window, time_message,
                               &messaging->tallies[worker], err);
}

const char *lack_of_times(const struct matching *matching)
{
    if (!matching->has_calls)
        return "the trace has no MPI calls, which say when a receiver was ready";
    return matching->facts.doubts_clocks
               ? "the ranks' clocks disagree; --align messages corrects them"
               : NULL;
}

static bool measure_times(struct messaging *messaging, struct error *err)
{
    struct tally *whole = messaging->tallies;
    for (size_t i = 1; i < WORKER_LIMIT; i++)
        whole->arrivals = joined(whole->arrivals, messaging->tallies[i].arrivals);
    if (!lack_of_times(messaging->matching) &&
        !run_in_view(messaging->request, messaging->trace->thread_count, time_thread, messaging,
                     err))
        return false;
    for (const struct tally *tally = whole + 1; tally < whole + WORKER_LIMIT; tally++) {
        for (size_t i = 0; i <= UNKNOWN_SIZE; i++)
            add_class(&whole->classes[i], &tally->classes[i]);
        for (size_t i = 0; i < tally->slow_count; i++)
            keep_if_slow(whole, &tally->slowest[i]);
    }
    return true;
}

bool messaging_compute(struct messaging *messaging, struct error *err)
{
    size_t members = matrix_members(messaging->trace, messaging->request->selection.view);
    messaging->members_per_line = (members + SIDE_LIMIT - 1) / SIDE_LIMIT;
    size_t side = messaging->side =
        (members + messaging->members_per_line - 1) / messaging->members_per_line;
    messaging->cells = xcalloc(side * side, sizeof *messaging->cells);
    messaging->firsts = xcalloc(side, sizeof *messaging->firsts);
    messaging->tallies = xcalloc(WORKER_LIMIT, sizeof *messaging->tallies);
    for (size_t i = 0; i < WORKER_LIMIT; i++) {
        messaging->tallies[i].messaging = messaging;
        messaging->tallies[i].arrivals = (struct range){INT64_MAX, INT64_MIN};
    }
    if (!run_in_view(messaging->request, side, count_line, messaging, err))
        return false;
    for (size_t line = 0; line < side; line++)
        messaging->has_any |= messaging->firsts[line].thread != NO_ID;
    return !messaging->has_any || measure_times(messaging, err);
}

void messaging_free(struct messaging *messaging)
{
    free(messaging->cells);
    free(messaging->firsts);
    free(messaging->tallies);
}
