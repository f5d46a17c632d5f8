#include "lineup.h"

/* A closed row shows a few of its counters, unless that makes too many lines in the whole view. */
enum { CLOSED_ROW_COUNTERS = 2, CLOSED_VIEW_COUNTERS = 8 };

struct liner {
    const struct stage *stage;
    enum view view;
    struct lineup *lineup;
    ARRAY(struct band) bands;
    uint32_t *order; /* the shown rows, the pinned ones first */
    size_t pinned;
    uint32_t *first_counter, *next_counter; /* each row's, as a list that ends in NO_ID */
    size_t closed_counters;
};

static void take_row(struct liner *liner, uint32_t row)
{
    struct lineup *lineup = liner->lineup;
    if ((lineup->shown_rows && !lineup->shown_rows[row]) || lineup->band_of_row[row] != NO_ID)
        return;
    lineup->band_of_row[row] = 0;
    liner->order[lineup->row_count++] = row;
}

static void order_rows(struct liner *liner, size_t count)
{
    const struct arrangement *arrangement = &liner->stage->arrangement;
    for (size_t row = 0; row < count; row++)
        liner->lineup->band_of_row[row] = NO_ID;
    for (size_t i = 0; i < arrangement->pin_count; i++)
        if (arrangement->pins[i].view == liner->view)
            take_row(liner, arrangement->pins[i].row);
    liner->pinned = liner->lineup->row_count;

    const uint32_t *sorted = arrangement->sort.view == liner->view ? arrangement->sort.rows : NULL;
    bool is_reversed = sorted && arrangement->sort.is_reversed;
    if (!sorted)
        sorted = liner->stage->trace->rows[liner->view].screen_order;
    for (uint32_t i = 0; i < count; i++)
        take_row(liner, sorted ? sorted[is_reversed ? count - 1 - i : i] : i);
}

/* One of a whole rank goes under the rank's first thread, and one of no rank under the first row.
 */
static uint32_t row_of_counter(const struct trace *trace, enum view view,
                               const struct counter *counter)
{
    uint32_t row = trace_row_of(trace, view, counter->thread, NO_CPU);
    if (row == NO_ID && counter->rank != NO_ID)
        row = trace_row_of(trace, view, trace->ranks[counter->rank].first_thread, NO_CPU);
    return row == NO_ID ? 0 : row;
}

static bool list_counters(struct liner *liner, size_t row_count)
{
    const struct trace *trace = liner->stage->trace;
    if (trace->counter_count == 0 || row_count == 0 || liner->view == VIEW_NODE_CPU)
        return true;
    liner->first_counter = allocate(row_count, sizeof *liner->first_counter);
    liner->next_counter = allocate(trace->counter_count, sizeof *liner->next_counter);
    if (!liner->first_counter || !liner->next_counter)
        return false;
    for (size_t row = 0; row < row_count; row++)
        liner->first_counter[row] = NO_ID;

    size_t owners = 0;
    for (uint32_t i = (uint32_t)trace->counter_count; i-- > 0;) {
        uint32_t row = row_of_counter(trace, liner->view, &trace->counters[i]);
        owners += liner->first_counter[row] == NO_ID && liner->lineup->band_of_row[row] != NO_ID;
        liner->next_counter[i] = liner->first_counter[row];
        liner->first_counter[row] = i;
    }
    liner->closed_counters = MIN(CLOSED_ROW_COUNTERS, CLOSED_VIEW_COUNTERS / MAX(owners, 1));
    return true;
}

static bool add_counters(struct liner *liner, size_t head)
{
    struct band band = {BAND_COUNTER, liner->bands.items[head].row, .thread = NO_ID};
    size_t left = liner->bands.items[head].is_open ? SIZE_MAX : liner->closed_counters;
    band.counter = liner->first_counter ? liner->first_counter[band.row] : NO_ID;
    for (; band.counter != NO_ID && left; band.counter = liner->next_counter[band.counter], left--)
        if (!ARRAY_PUSH(&liner->bands, band))
            return false;
    liner->bands.items[head].has_more_counters = band.counter != NO_ID;
    return true;
}

/* Opens the latest band, if its thread's stack is to be shown. */
static bool add_stack(struct liner *liner, uint32_t thread)
{
    const struct stack_plan *plan = stage_open_stack(liner->stage, thread);
    struct band *head = &liner->bands.items[liner->bands.count - 1];
    head->is_open = plan != NULL;
    struct band band = {BAND_STACK, head->row, .thread = thread};
    for (; plan && band.depth < plan->depth_count; band.depth++)
        for (; band.line < plan->first_line[band.depth + 1]; band.line++)
            if (!ARRAY_PUSH(&liner->bands, band))
                return false;
    return true;
}

static bool add_contents(struct liner *liner, size_t head)
{
    const struct arrangement *arrangement = &liner->stage->arrangement;
    uint32_t id = liner->bands.items[head].row;
    const struct row *row = &liner->stage->trace->rows[liner->view].items[id];
    if (liner->view == VIEW_NODE_CPU || arrangement->fit.lines ||
        arrangement->open_stack_count + arrangement->open_rank_count == 0)
        return true;
    if (row->thread_count == 1)
        return add_stack(liner, row->threads[0]);

    for (size_t i = 0; i < arrangement->open_rank_count; i++)
        liner->bands.items[head].is_open |= arrangement->open_ranks[i] == id;
    for (size_t i = 0; liner->bands.items[head].is_open && i < row->thread_count; i++) {
        struct band band = {BAND_ROW, id, .thread = row->threads[i]};
        if (!ARRAY_PUSH(&liner->bands, band) || !add_stack(liner, band.thread))
            return false;
    }
    return true;
}

static const struct oddness *oddness_of(const struct liner *liner)
{
    const struct arrangement *arrangement = &liner->stage->arrangement;
    return arrangement->fit.view == liner->view ? arrangement->fit.oddness : NULL;
}

static bool add_rows(struct liner *liner)
{
    struct lineup *lineup = liner->lineup;
    for (size_t i = 0; i < lineup->row_count; i++) {
        size_t head = liner->bands.count;
        struct band band = {BAND_ROW, liner->order[i], NO_ID, .is_pinned = i < liner->pinned};
        band.is_far = oddness_of(liner) && oddness_of(liner)[band.row].is_far;
        lineup->band_of_row[band.row] = (uint32_t)head;
        if (!ARRAY_PUSH(&liner->bands, band) || !add_contents(liner, head) ||
            !add_counters(liner, head))
            return false;
        lineup->has_open_rows |= liner->bands.items[head].is_open;
        lineup->pinned_count = band.is_pinned ? liner->bands.count : lineup->pinned_count;
    }
    return true;
}

/* Pinned rows keep lines of their own, up to half of all. The others share the rest evenly. */
static void add_groups(struct liner *liner, size_t lines)
{
    const struct oddness *oddness = oddness_of(liner);
    size_t alone = MIN(liner->pinned, lines / 2), sharing = liner->lineup->row_count - alone;
    for (size_t line = 0, at = 0; line < lines; line++) {
        size_t end =
            line < alone ? line + 1 : alone + (line - alone + 1) * sharing / (lines - alone);
        struct band band = {BAND_ROW, liner->order[at], NO_ID, .members = (uint32_t)(end - at),
                            .is_pinned = line < alone};
        for (; at < end; at++) {
            uint32_t row = liner->order[at];
            liner->lineup->band_of_row[row] = (uint32_t)line;
            if (oddness && is_odder(oddness[row], oddness[band.row]))
                band.row = row;
        }
        band.is_far = oddness && oddness[band.row].is_far;
        liner->bands.items[liner->bands.count++] = band;
    }
}

bool line_up(struct lineup *lineup, const struct stage *stage, enum view view)
{
    size_t count = stage->trace->rows[view].count, lines = stage->arrangement.fit.lines;
    struct liner liner = {stage, view, lineup, .order = allocate(count, sizeof *liner.order)};
    lineup->band_of_row = allocate(count, sizeof *lineup->band_of_row);
    bool ok = liner.order && lineup->band_of_row && ARRAY_RESERVE(&liner.bands, count + 1);
    if (ok) {
        order_rows(&liner, count);
        lineup->is_fitted = lines && lineup->row_count > lines;
        if (lineup->is_fitted)
            add_groups(&liner, lines);
        else
            ok = (lines || list_counters(&liner, count)) && add_rows(&liner);
    }
    lineup->bands = liner.bands.items;
    lineup->count = liner.bands.count;
    free(liner.order);
    free(liner.first_counter);
    free(liner.next_counter);
    return ok;
}
