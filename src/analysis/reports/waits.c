/* Who waited, who caused it, and in which calls. */
#include "analysis/waits/blame.h"
#include "analysis/waits/rank_times.h"
#include "analysis/waits/workload.h"
#include "matched_report.h"

typedef ARRAY(struct wait_totals) wait_totals_list;

static int compare_most_caused_first(const void *a, const void *b)
{
    const struct wait_totals *x = a, *y = b;
    if (x->caused != y->caused)
        return COMPARE(y->caused, x->caused);
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->state, y->state);
}

static struct label rank_label(const struct matching *matching, const struct wait_totals *totals,
                               struct table *table)
{
    const struct rank *rank = &matching->trace->ranks[totals->rank];
    struct label label = wait_totals_evidence(totals);
    label.text = arena_copy(&table->arena, text_of(rank->label));
    if (label.thread == NO_ID)
        label.thread = rank->first_thread;
    return label;
}

static struct table *culprit_table(const struct matching *matching, const wait_totals_list *ranks,
                                   struct error *err)
{
    static const char *const columns[] = {"caused", "waited", "last", NULL};
    struct table *table = report_table("waits", ranks->count, columns, err);
    for (size_t i = 0; table && i < ranks->count; i++) {
        const struct wait_totals *totals = &ranks->items[i];
        table->rows[i] = rank_label(matching, totals, table);
        *table_at(table, i, 0) = matched_time(matching, totals->caused);
        *table_at(table, i, 1) = matched_time(matching, wait_totals_waited(totals));
        *table_at(table, i, 2) =
            share_value((double)totals->came_last, (double)totals->collectives);
    }
    if (table) {
        table_add_note(
            table, "For each rank. Caused: how long others waited directly for it. "
                   "Last: the share of its all-to-all collectives that it entered last. A rank may "
                   "be late only because it waited itself: waits/work shows which worked longer.");
        matching_add_notes(matching, table);
    }
    return table;
}

/* A row for each account, which is a whole rank's or a whole state's. */
static struct table *type_table(const struct matching *matching, const char *title,
                                const wait_totals_list *wait_totals, struct error *err)
{
    static const char *const columns[] = {"late sender", "late receiver", "collective", NULL};
    const struct trace *trace = matching->trace;
    struct table *table = report_table(title, wait_totals->count, columns, err);
    for (size_t i = 0; table && i < wait_totals->count; i++) {
        const struct wait_totals *totals = &wait_totals->items[i];
        const struct waiting *worst = &totals->worst_caused;
        if (totals->state == NO_ID)
            table->rows[i] = (struct label){trace->ranks[totals->rank].label,
                                            NO_ID,
                                            trace->ranks[totals->rank].first_thread,
                                            {0, 0}};
        else
            table->rows[i] = (struct label){trace->states[totals->state].name, totals->state,
                                            worst->thread, worst->time};
        table->rows[i].text = arena_copy(&table->arena, text_of(table->rows[i].text));
        for (size_t type = 0; type < WAIT_TYPE_COUNT; type++)
            if (type == WAIT_COLLECTIVE ? matching->matched_calls || !matching->unmatched_calls
                                        : matching->messages > 0)
                *table_at(table, i, type) = matched_time(matching, totals->waited[type]);
    }
    if (table && !matching->messages)
        table_add_note(table, "n/a: late senders and receivers, since the trace has no messages");
    return table;
}

struct rank_work {
    const struct wait_totals *totals;
    int64_t extra, blocked;
};

static int compare_busiest_first(const void *a, const void *b)
{
    const struct rank_work *x = a, *y = b;
    if (x->extra != y->extra)
        return COMPARE(y->extra, x->extra);
    return x->blocked != y->blocked ? COMPARE(x->blocked, y->blocked)
                                    : COMPARE(x->totals->rank, y->totals->rank);
}

static struct table *work_table(const struct matching *matching, const wait_totals_list *ranks,
                                struct error *err)
{
    static const char *const columns[] = {"extra work", "blocked", NULL};
    struct workload workload;
    struct rank_work *rows = xcalloc(ranks->count, sizeof *rows);
    workload_compute(matching, &workload);
    struct table *table = report_table("waits/work", ranks->count, columns, err);
    for (size_t i = 0; table && i < ranks->count; i++) {
        uint32_t rank = ranks->items[i].rank;
        rows[i] =
            (struct rank_work){&ranks->items[i], workload.extra[rank], matching->blocked[rank]};
    }
    if (table) {
        qsort(rows, ranks->count, sizeof *rows, compare_busiest_first);
        table_add_note(table, "Blocked: time in calls that can wait. Extra work: how much longer a "
                              "rank worked, and was blocked less, than the median rank.");
    }
    for (size_t i = 0; table && i < ranks->count; i++) {
        table->rows[i] = rank_label(matching, rows[i].totals, table);
        *table_at(table, i, 0) = time_value(rows[i].extra);
        *table_at(table, i, 1) = time_value(rows[i].blocked);
    }
    free(rows);
    free(workload.extra);
    return table;
}

static void add_up_states(const struct blame *blame, wait_totals_list *states)
{
    struct map places = {0};
    for (size_t i = 0; i < blame->wait_totals.count; i++) {
        const struct wait_totals *totals = &blame->wait_totals.items[i];
        uint32_t place = map_get(&places, totals->state);
        if (place != NO_ID && states->items) {
            wait_totals_add(&states->items[place], totals);
        } else if (totals->caused || wait_totals_waited(totals)) {
            map_put(&places, totals->state, (uint32_t)states->count);
            ARRAY_PUSH(states, *totals);
        }
    }
    map_free(&places);
    ARRAY_SORT(states, compare_most_caused_first);
}

static bool fill(const struct matching *matching, table_list *tables, struct error *err)
{
    struct blame blame;
    wait_totals_list ranks = {0}, states = {0};
    bool ok = blame_compute(matching, false, &blame, err);
    if (ok)
        add_up_states(&blame, &states);
    for (uint32_t rank = 0; ok && rank < matching->trace->rank_count; rank++)
        if (blame.ranks[rank].caused ||
            rank_is_shown(matching->trace, &matching->request->selection, rank)) {
            ARRAY_PUSH(&ranks, blame.ranks[rank]);
        }
    ARRAY_SORT(&ranks, compare_most_caused_first);
    ok = ok && table_list_add(tables, culprit_table(matching, &ranks, err)) &&
         table_list_add(tables, work_table(matching, &ranks, err)) &&
         table_list_add(tables, type_table(matching, "waits/states", &states, err)) &&
         table_list_add(tables, type_table(matching, "waits/ranks", &ranks, err));
    free(ranks.items);
    free(states.items);
    blame_free(&blame);
    return ok;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    return matched_report(request, "waits", fill, tables, err);
}

const struct report waits_report = {"waits", "who waited, and who caused it", compute};
