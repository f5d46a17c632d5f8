/* A call that completes several messages does not say which was slow, so its own cost counts for
 * each node and pair that it touches. The slow one is that with most cost beyond the usual. */
#include "links.h"

#include <math.h>

enum { PAIR_LIMIT = 1 << 16, LEAST_CALLS = 8, LEAST_SLOWDOWN = 3 };
/* A pair is named rather than its node if it has this share of the node's excess. */
#define PAIRS_SHARE 0.9

struct traffic {
    uint32_t node, other_node;
    uint64_t last_call; /* so that a call counts once */
    double cost[SIZE_CLASSES], calls[SIZE_CLASSES];
    struct label costliest;
};

struct survey {
    const struct matching *matching;
    struct range window;
    uint64_t call_count;
    struct traffic all;
    ARRAY(struct traffic) parts;
    struct map part_by_nodes;
};

/* By the largest message; each class is four times the one before. */
static size_t size_class(const struct tape_call *call)
{
    size_t bits = 0;
    for (size_t i = 0; i < call->message_count; i++)
        bits = MAX(bits, call->messages[i].size_bits);
    return MIN(bits / 2, SIZE_CLASSES - 1);
}

static void count_call(const struct survey *survey, struct traffic *traffic,
                       const struct swept_call *swept, size_t size)
{
    struct range cost = {swept->ready, swept->call->leave};
    if (traffic->last_call == survey->call_count)
        return;
    traffic->last_call = survey->call_count;
    traffic->cost[size] += (double)range_length(cost);
    traffic->calls[size]++;
    if (range_length(cost) > range_length(traffic->costliest.time))
        traffic->costliest = (struct label){"", NO_ID, swept->thread, cost};
}

static void count_for(struct survey *survey, uint32_t node, uint32_t other_node,
                      const struct swept_call *swept, size_t size)
{
    uint64_t key = (uint64_t)node << 32 | other_node;
    uint32_t id = map_get(&survey->part_by_nodes, key);
    if (id == NO_ID && other_node != NO_ID && survey->parts.count >= PAIR_LIMIT)
        return;
    if (id == NO_ID) {
        id = (uint32_t)survey->parts.count;
        ARRAY_PUSH(&survey->parts, (struct traffic){.node = node, .other_node = other_node});
        map_put(&survey->part_by_nodes, key, id);
    }
    count_call(survey, &survey->parts.items[id], swept, size);
}

static bool see_call(void *context, const struct swept_call *swept, struct delays *delays,
                     struct error *err)
{
    (void)delays, (void)err;
    struct survey *survey = context;
    const struct tape_call *call = swept->call;
    const struct thread *threads = survey->matching->trace->threads;
    if (!swept->is_explained || call->leave > survey->window.to ||
        !call_waits_for_messages(survey->matching, call))
        return true;
    survey->call_count++;
    size_t size = size_class(call);
    for (size_t i = 0; i < call->message_count; i++) {
        uint32_t own = threads[swept->thread].node, peers = threads[call->messages[i].peer].node;
        if (own == peers)
            continue;
        count_call(survey, &survey->all, swept, size);
        count_for(survey, own, NO_ID, swept, size);
        count_for(survey, peers, NO_ID, swept, size);
        count_for(survey, MIN(own, peers), MAX(own, peers), swept, size);
    }
    return true;
}

/* Sets it against all other traffic between nodes. A size that only it has is compared with the
 * next larger. One stall does not make a slow link. */
static struct slow_link judge(const struct traffic *all, const struct traffic *part)
{
    struct slow_link link = {part->node, part->other_node, .evidence = part->costliest};
    double usual = INFINITY, cost = 0, usual_cost = 0, calls = 0, other_calls = 0;
    for (size_t size = SIZE_CLASSES; size-- > 0;) {
        double others = all->calls[size] - part->calls[size];
        if (others > 0)
            usual = (all->cost[size] - part->cost[size]) / others;
        link.usual[size] = usual;
        other_calls += others;
        if (isfinite(usual)) {
            calls += part->calls[size];
            cost += part->cost[size];
            usual_cost += usual * part->calls[size];
        }
    }
    if (calls < LEAST_CALLS || other_calls < LEAST_CALLS || cost < LEAST_SLOWDOWN * usual_cost ||
        cost <= 2 * (double)range_length(part->costliest.time) || cost > (double)TIME_LIMIT)
        return (struct slow_link){.node = NO_ID};
    link.cost = (int64_t)cost;
    link.usual_cost = (int64_t)usual_cost;
    return link;
}

static int64_t excess_of(const struct slow_link *link)
{
    return link->cost - link->usual_cost;
}

bool slow_link_find(const struct analysis_request *request, const struct matching *matching,
                    struct range window, struct slow_link *link, struct error *err)
{
    struct survey survey = {.matching = matching, .window = window};
    bool ok = sweep_run(
        &(struct sweep){matching, window, request->cancel, &survey, .call = see_call}, err);
    struct slow_link node = {.node = NO_ID}, pair = node;
    for (size_t i = 0; i < survey.parts.count; i++) {
        struct slow_link judged = judge(&survey.all, &survey.parts.items[i]);
        struct slow_link *worst = survey.parts.items[i].other_node == NO_ID ? &node : &pair;
        if (excess_of(&judged) > excess_of(worst))
            *worst = judged;
    }
    *link = (double)excess_of(&pair) >= PAIRS_SHARE * (double)excess_of(&node) ? pair : node;
    free(survey.parts.items);
    map_free(&survey.part_by_nodes);
    return ok;
}

double slow_link_limit(const struct slow_link *link, const struct trace *trace,
                       const struct swept_call *swept)
{
    const struct tape_call *call = swept->call;
    uint32_t own = trace->threads[swept->thread].node;
    for (size_t i = 0; i < call->message_count; i++) {
        uint32_t peers = trace->threads[call->messages[i].peer].node;
        uint32_t other = own == link->node ? peers : own;
        if (own != peers && (own == link->node || peers == link->node) &&
            (link->other_node == NO_ID || link->other_node == other))
            return link->usual[size_class(call)];
    }
    return INFINITY;
}
