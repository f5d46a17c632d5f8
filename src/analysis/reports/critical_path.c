/* Which states on which ranks set the run's length. */
#include "analysis/core/in_view.h"
#include "analysis/waits/path.h"
#include "analysis/waits/rank_times.h"
#include "layup/store/running.h"
#include "matched_report.h"

/* The time of one state, or of one rank, on the path. */
struct credit {
    uint32_t id; /* NO_ID for time outside every state */
    int64_t time;
    uint32_t thread;
    struct range longest;
};

typedef ARRAY(struct range) range_list;

struct crediting {
    const struct analysis_request *request;
    const struct matching *matching;
    range_list *threads; /* each one's stretches, the latest first */
    struct credit *states, *ranks;
    int64_t length, in_states;
    uint32_t thread;
};

static void add_credit(struct credit *credit, uint32_t thread, struct range time)
{
    credit->time += range_length(time);
    if (range_length(time) > range_length(credit->longest)) {
        credit->thread = thread;
        credit->longest = time;
    }
}

static void keep_stretch(void *context, struct path_stretch stretch)
{
    struct crediting *crediting = context;
    const struct matching *matching = crediting->matching;
    if (!thread_is_shown(matching->trace, &crediting->request->selection, stretch.thread))
        return;
    crediting->length += range_length(stretch.time);
    add_credit(&crediting->ranks[matching->trace->threads[stretch.thread].rank], stretch.thread,
               stretch.time);
    ARRAY_PUSH(&crediting->threads[stretch.thread], stretch.time);
}

static bool credit_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct crediting *crediting = context;
    const struct trace *trace = crediting->matching->trace;
    range_list *stretches = &crediting->threads[crediting->thread];
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        while (stretches->count && stretches->items[stretches->count - 1].to <= piece->begin)
            stretches->count--;
        for (size_t i = stretches->count; i > 0 && stretches->items[i - 1].from < piece->end; i--) {
            struct range part = {MAX(piece->begin, stretches->items[i - 1].from),
                                 MIN(piece->end, stretches->items[i - 1].to)};
            bool is_shown = selection_includes(trace, &crediting->request->selection,
                                               crediting->thread, piece->kind);
            if (is_shown || !(trace->kinds[piece->kind].flags & KIND_DERIVED))
                crediting->in_states += range_length(part);
            if (is_shown)
                add_credit(&crediting->states[trace_state_of(trace, piece->kind)],
                           crediting->thread, part);
        }
    }
    return true;
}

static bool credit_states(struct crediting *crediting, struct error *err)
{
    const struct analysis_request *request = crediting->request;
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    struct shape_visitor visitor = {.pieces = credit_pieces, .context = crediting};
    bool ok = true;
    for (uint32_t thread = 0; ok && thread < crediting->matching->trace->thread_count; thread++) {
        const range_list *stretches = &crediting->threads[thread];
        if (!stretches->count)
            continue;
        crediting->thread = thread;
        struct range all = {stretches->items[stretches->count - 1].from, stretches->items[0].to};
        ok = store_shape_with_running(reader, thread, all, 0, &visitor, err);
    }
    store_give_back(reader);
    return ok;
}

static int compare_longest_first(const void *a, const void *b)
{
    const struct credit *x = a, *y = b;
    return x->time != y->time ? COMPARE(y->time, x->time) : COMPARE(x->id, y->id);
}

/* Moves those that have time to the front, and gives their number. */
static size_t sort_credits(struct credit *credits, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        credits[i].id = (uint32_t)i;
        if (credits[i].time)
            credits[kept++] = credits[i];
    }
    qsort(credits, kept, sizeof *credits, compare_longest_first);
    return kept;
}

static void fill_row(const struct crediting *crediting, struct table *table, size_t row,
                     const char *name, const struct credit *credit)
{
    table->rows[row] = (struct label){arena_copy(&table->arena, text_of(name)), NO_ID,
                                      credit->thread, credit->longest};
    *table_at(table, row, 0) = matched_time(crediting->matching, credit->time);
    *table_at(table, row, 1) = share_value((double)credit->time, (double)crediting->length);
}

/* Over the threads that have the same place in their ranks as one on the path: helper threads would
 * swell the mean. */
static struct state_spread *spread_of_peers(const struct crediting *crediting, struct error *err)
{
    const struct trace *trace = crediting->matching->trace;
    bool *places = xcalloc(trace->thread_count, sizeof *places);
    bool *peers = xcalloc(trace->thread_count, sizeof *peers);
    struct state_spread *spreads = NULL;
    for (uint32_t i = 0; i < trace->thread_count; i++)
        places[i - trace->ranks[trace->threads[i].rank].first_thread] |=
            crediting->threads[i].items != NULL;
    for (uint32_t i = 0; i < trace->thread_count; i++)
        peers[i] = places[i - trace->ranks[trace->threads[i].rank].first_thread];
    spreads = spread_of_states(crediting->request, 0, (uint32_t)trace->rank_count, peers, err);
    free(places);
    free(peers);
    return spreads;
}

static struct table *state_table(struct crediting *crediting, struct error *err)
{
    static const char *const columns[] = {"on path", "share", "imbalance", NULL};
    const struct matching *matching = crediting->matching;
    const struct trace *trace = matching->trace;
    struct state_spread *spreads = spread_of_peers(crediting, err);
    size_t count = sort_credits(crediting->states, trace->state_count);
    struct credit outside = {.time = crediting->length - crediting->in_states, .thread = NO_ID};
    struct table *table =
        spreads ? report_table("critical-path", count + (outside.time > 0), columns, err) : NULL;
    int64_t ranks = (int64_t)shown_rank_count(trace, &crediting->request->selection);
    for (size_t i = 0; table && i < count; i++) {
        const struct credit *credit = &crediting->states[i];
        fill_row(crediting, table, i, trace->states[credit->id].name, credit);
        table->rows[i].state = credit->id;
        int64_t mean = spreads[credit->id].sum / MAX(ranks, 1);
        *table_at(table, i, 2) = matched_time(matching, MAX(0, credit->time - mean));
    }
    if (table) {
        if (outside.time > 0)
            fill_row(crediting, table, count, "(no state)", &outside);
        table_add_note(table,
                       "The path is %s long. Imbalance is a state's time on it less the state's "
                       "mean time per rank.",
                       format_duration(crediting->length).text);
        matching_add_notes(matching, table);
    }
    free(spreads);
    return table;
}

static struct table *rank_table(struct crediting *crediting, struct error *err)
{
    static const char *const columns[] = {"on path", "share", NULL};
    const struct trace *trace = crediting->matching->trace;
    size_t count = sort_credits(crediting->ranks, trace->rank_count);
    struct table *table = report_table("critical-path/ranks", count, columns, err);
    for (size_t i = 0; table && i < count; i++)
        fill_row(crediting, table, i, trace->ranks[crediting->ranks[i].id].label,
                 &crediting->ranks[i]);
    return table;
}

static bool fill(const struct analysis_request *request, const struct wait_log *log,
                 table_list *tables, struct error *err)
{
    const struct matching *matching = log->matching;
    const struct trace *trace = matching->trace;
    struct crediting crediting = {
        .request = request,
        .matching = matching,
        .threads = xcalloc(trace->thread_count, sizeof *crediting.threads),
        .states = xcalloc(trace->state_count, sizeof *crediting.states),
        .ranks = xcalloc(trace->rank_count, sizeof *crediting.ranks),
    };
    bool ok = path_visit(log, request->selection.window, keep_stretch, &crediting, err) &&
              credit_states(&crediting, err) &&
              table_list_add(tables, state_table(&crediting, err)) &&
              table_list_add(tables, rank_table(&crediting, err));
    for (size_t i = 0; i < trace->thread_count; i++)
        free(crediting.threads[i].items);
    free(crediting.threads);
    free(crediting.states);
    free(crediting.ranks);
    return ok;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    return matched_report(request, "critical-path", fill, tables, err);
}

const struct report critical_path_report = {"critical-path", "what set the run's length", compute,
                                            .applies = applies_to_waits};
