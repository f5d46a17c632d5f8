/* Who waited, who caused it, and in which calls. */
#include "analysis/waits/blame.h"
#include "analysis/waits/rank_times.h"
#include "matched_report.h"
#include "wait_sites.h"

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
        const struct wait *worst = &totals->worst_caused;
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
            if (type == WAIT_COLLECTIVE
                    ? matching->facts.matched_calls || !matching->facts.unmatched_calls
                    : matching->facts.messages > 0)
                *table_at(table, i, type) = matched_time(matching, totals->waited[type]);
    }
    if (table && !matching->facts.messages)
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

/* The time blocked and the work of the median rank. A process that never blocks, such as a data
 * loader, is no measure for the ranks. */
static void find_usual(const struct trace *trace, struct range window, const struct blame *blame,
                       int64_t *blocked, int64_t *work)
{
    int64_t *times = xcalloc(2 * trace->rank_count, sizeof *times),
            *works = times + trace->rank_count;
    size_t count = 0;
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        times[count] = MIN(blame->ranks[rank].blocked, TIME_LIMIT);
        works[count] = times[count] ? rank_life(trace, window, rank) - times[count] : 0;
        count += times[count] > 0;
    }
    qsort(times, count, sizeof *times, compare_times);
    qsort(works, count, sizeof *works, compare_times);
    *blocked = times[count / 2];
    *work = works[(MAX(count, 1) - 1) / 2];
    free(times);
}

static struct table *work_table(const struct matching *matching, struct range window,
                                const struct blame *blame, const wait_totals_list *ranks,
                                struct error *err)
{
    static const char *const columns[] = {"extra work", "blocked", NULL};
    int64_t usual_blocked, usual_work;
    find_usual(matching->trace, window, blame, &usual_blocked, &usual_work);
    struct rank_work *rows = xcalloc(ranks->count, sizeof *rows);
    struct table *table = report_table("waits/work", ranks->count, columns, err);
    /* A rank whose record is merely shorter, or longer, than the others' passes only one test. */
    for (size_t i = 0; table && i < ranks->count; i++) {
        const struct wait_totals *totals = &ranks->items[i];
        int64_t blocked = MIN(totals->blocked, TIME_LIMIT);
        int64_t work = rank_life(matching->trace, window, totals->rank) - blocked;
        rows[i] = (struct rank_work){
            totals, MAX(0, MIN(work - usual_work, usual_blocked - blocked)), totals->blocked};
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

static bool fill(const struct analysis_request *request, const struct wait_log *log,
                 table_list *tables, struct error *err)
{
    const struct matching *matching = log->matching;
    struct blame blame;
    wait_totals_list ranks = {0}, states = {0};
    bool ok = blame_compute(request, log, &blame, err);
    if (ok)
        add_up_states(&blame, &states);
    for (uint32_t rank = 0; ok && rank < matching->trace->rank_count; rank++)
        if (blame.ranks[rank].caused || rank_is_shown(matching->trace, &request->selection, rank)) {
            ARRAY_PUSH(&ranks, blame.ranks[rank]);
        }
    ARRAY_SORT(&ranks, compare_most_caused_first);
    ok = ok && table_list_add(tables, culprit_table(matching, &ranks, err)) &&
         table_list_add(tables,
                        work_table(matching, request->selection.window, &blame, &ranks, err)) &&
         table_list_add(tables, type_table(matching, "waits/states", &states, err)) &&
         table_list_add(tables, type_table(matching, "waits/ranks", &ranks, err)) &&
         add_wait_sites(request, tables, err);
    free(ranks.items);
    free(states.items);
    blame_free(&blame);
    return ok;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    return matched_report(request, "waits", fill, tables, err);
}

const struct report waits_report = {"waits", "who waited, and who caused it", compute,
                                    .applies = applies_to_waits};
