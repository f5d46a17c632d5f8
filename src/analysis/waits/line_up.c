#include "line_up.h"

#include "analysis/core/in_view.h"

enum rule { BY_SEQUENCE, BY_ORDER, BY_TIME };

/* A member's first call that is neither numbered nor passed over. */
struct head {
    struct group_call *call, *end;
    int64_t lead; /* of its clock */
};

struct lining {
    group_calls *const *members;
    struct head *heads;
    size_t count;
};

static struct range time_of(const struct head *head, size_t ahead)
{
    struct range time = head->call[ahead].time;
    return (struct range){time.from - head->lead, time.to - head->lead};
}

static const struct head *latest_head(const struct lining *lining, enum rule rule)
{
    const struct head *latest = lining->heads;
    for (const struct head *head = latest; head < lining->heads + lining->count; head++) {
        if (head->call == head->end)
            return NULL;
        if (rule == BY_SEQUENCE ? head->call->sequence > latest->call->sequence
                                : time_of(head, 0).from > time_of(latest, 0).from)
            latest = head;
    }
    return latest;
}

/* Members leave at nearly one moment, which decides where calls follow each other closely. */
static bool is_left_over(const struct head *head, const struct head *latest, enum rule rule)
{
    if (rule != BY_TIME)
        return rule == BY_SEQUENCE && head->call->sequence < latest->call->sequence;
    struct range own = time_of(head, 0), last = time_of(latest, 0);
    return own.to < last.from || (head->call + 1 < head->end && time_of(head, 1).from <= last.to &&
                                  llabs(time_of(head, 1).to - last.to) < llabs(own.to - last.to));
}

/* Gives the number of collectives whose members all ran at one moment; by sequence, of all. */
static size_t number_calls(const struct lining *lining, enum rule rule)
{
    struct head *heads = lining->heads, *end = heads + lining->count;
    for (size_t i = 0; i < lining->count; i++) {
        heads[i].call = lining->members[i]->items;
        heads[i].end = heads[i].call + lining->members[i]->count;
        for (struct group_call *call = heads[i].call; call < heads[i].end; call++)
            call->number = NO_ID;
    }
    uint32_t number = 0;
    size_t together = 0;
    for (const struct head *latest; (latest = latest_head(lining, rule));) {
        bool is_whole = true, overlaps = true;
        int64_t last_entry = time_of(latest, 0).from;
        for (struct head *head = heads; head < end; head++) {
            overlaps &= time_of(head, 0).to >= last_entry;
            if (head != latest && is_left_over(head, latest, rule)) {
                head->call++;
                is_whole = false;
            }
        }
        for (struct head *head = heads; is_whole && head < end; head++)
            head->call++->number = number;
        number += is_whole;
        together += is_whole && (overlaps || rule == BY_SEQUENCE);
    }
    return together;
}

/* The median distance from each leave to the nearest of another member's. */
static int64_t lead_over(const group_calls *own, const group_calls *other)
{
    int64_t *leads = xcalloc(own->count, sizeof *leads);
    for (size_t i = 0, near = 0; i < own->count; i++) {
        int64_t leave = own->items[i].time.to;
        while (near + 1 < other->count && llabs(other->items[near + 1].time.to - leave) <=
                                              llabs(other->items[near].time.to - leave))
            near++;
        leads[i] = leave - other->items[near].time.to;
    }
    qsort(leads, own->count, sizeof *leads, compare_times);
    int64_t median = leads[own->count / 2];
    free(leads);
    return median;
}

static bool choose_rule(const struct lining *lining, enum group_trust trust)
{
    const group_calls *fullest = lining->members[0];
    size_t fewest = fullest->count;
    bool has_sequence = trust == GROUP_NAMED;
    for (size_t i = 0; i < lining->count; i++) {
        const group_calls *calls = lining->members[i];
        fullest = calls->count > fullest->count ? calls : fullest;
        fewest = MIN(fewest, calls->count);
        for (size_t k = 0; has_sequence && k < calls->count; k++)
            has_sequence = calls->items[k].sequence >= 0;
    }
    if (has_sequence && number_calls(lining, BY_SEQUENCE))
        return true;
    bool counts_agree = fewest == fullest->count;
    size_t in_order = counts_agree ? number_calls(lining, BY_ORDER) : 0;
    if (in_order == fewest)
        return true;
    /* Calls of different groups overlap now and then, so a few that do prove nothing. */
    size_t enough = trust == GROUP_GUESSED   ? fullest->count - fullest->count / 10
                    : trust == GROUP_ASSUMED ? fullest->count - fullest->count / 4
                                             : fewest - fewest / 4;
    if (number_calls(lining, BY_TIME) >= MAX(enough, in_order + 1))
        return true;
    if (counts_agree) {
        number_calls(lining, BY_ORDER);
        return true;
    }
    for (size_t i = 0; trust == GROUP_NAMED && i < lining->count; i++)
        lining->heads[i].lead = lead_over(lining->members[i], fullest);
    return trust == GROUP_NAMED && number_calls(lining, BY_TIME) >= enough;
}

bool line_up(group_calls *const *members, size_t count, enum group_trust trust)
{
    struct lining lining = {members, xcalloc(count, sizeof *lining.heads), count};
    bool fits = choose_rule(&lining, trust);
    for (size_t i = 0; !fits && i < count; i++)
        for (uint32_t k = 0; k < members[i]->count; k++)
            members[i]->items[k].number = k;
    free(lining.heads);
    return fits;
}
