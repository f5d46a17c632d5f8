#include "pivot_spread.h"

#include "analysis/core/in_view.h"
#include "pivot_scan.h"

/* A percentile is known to lie in a range. A pass either counts that range's values in buckets,
 * which narrows it to one bucket, or, once they are few, collects them. */
enum { SLOT_BUDGET = 1 << 22, FEWEST_SLOTS = 16, MOST_SLOTS = 1 << 14 };

struct spread {
    int64_t low, high, count;        /* the range, with both ends, and how many values lie in it */
    int64_t rank;                    /* of the wanted one among those, from 1 */
    uint32_t first_slot, slot_count; /* in this pass; none if it takes no part */
    uint32_t collected, shift;
};

struct pass {
    const struct analysis_request *request;
    struct pivot_grid *grid;
    uint32_t *spread_of_cell; /* an index plus 1, or 0 for an empty cell */
    ARRAY(struct spread) spreads;
    int64_t *slots; /* NULL in the first pass */
};

struct cell_value {
    size_t cell;
    int64_t value;
};

/* Sums go to the grid's cells. */
static void survey(struct pass *pass, struct cell_value found)
{
    uint32_t *index = &pass->spread_of_cell[found.cell];
    if (*index == 0) {
        ARRAY_PUSH(&pass->spreads, (struct spread){.low = found.value});
        *index = (uint32_t)pass->spreads.count;
    }
    struct spread *spread = &pass->spreads.items[*index - 1];
    spread->low = MIN(spread->low, found.value);
    spread->high = MAX(spread->high, found.value);
    spread->count++;
    pass->grid->cells[found.cell] = sum_add(pass->grid->cells[found.cell], found.value);
}

static void refine(struct pass *pass, struct cell_value found)
{
    struct spread *spread = &pass->spreads.items[pass->spread_of_cell[found.cell] - 1];
    if (spread->slot_count == 0 || found.value < spread->low || found.value > spread->high)
        return;
    int64_t *slots = &pass->slots[spread->first_slot];
    if (spread->count > spread->slot_count)
        slots[(found.value - spread->low) >> spread->shift]++;
    else if (spread->collected < spread->slot_count)
        slots[spread->collected++] = found.value;
}

static bool add_values(void *context, uint32_t thread, size_t bin, const struct kind_sums *items,
                       size_t count, struct error *err)
{
    (void)err;
    struct pass *pass = context;
    const struct pivot_grid *grid = pass->grid;
    for (const struct kind_sums *item = items; item < items + count; item++) {
        struct axis_item in_rows = {thread, item->kind, bin, item->values}, in_columns = in_rows;
        in_columns.values = item->values ? item->values + 2 : NULL;
        size_t row, column;
        if (!axis_find(&grid->rows, in_rows, &row) ||
            !axis_find(&grid->columns, in_columns, &column))
            continue;
        struct cell_value found = {row * grid->column_capacity + column,
                                   pivot_amount(item, grid->spec.measure)};
        if (pass->slots)
            refine(pass, found);
        else
            survey(pass, found);
    }
    return true;
}

static bool run_pass(struct pass *pass, struct error *err)
{
    return pivot_scan(pass->request, pass->grid, add_values, pass, err);
}

/* ---- Percentiles ---- */

/* Shares the budget out among the ranges that are still open. Returns the slots used. */
static size_t plan_pass(struct pass *pass)
{
    size_t open = 0, used = 0;
    for (size_t i = 0; i < pass->spreads.count; i++)
        open += pass->spreads.items[i].low < pass->spreads.items[i].high;
    int64_t share = CLAMP(SLOT_BUDGET / (int64_t)MAX(open, 1), FEWEST_SLOTS, MOST_SLOTS);
    for (size_t i = 0; i < pass->spreads.count && used < SLOT_BUDGET; i++) {
        struct spread *spread = &pass->spreads.items[i];
        if (spread->low == spread->high)
            continue;
        spread->first_slot = (uint32_t)used;
        spread->slot_count = (uint32_t)MIN(spread->count, share);
        spread->collected = spread->shift = 0;
        while ((spread->high - spread->low) >> spread->shift >= share)
            spread->shift++;
        used += spread->slot_count;
    }
    return used;
}

static void narrow(struct spread *spread, int64_t *slots)
{
    if (spread->count <= spread->slot_count) {
        qsort(slots, spread->slot_count, sizeof *slots, compare_times);
        spread->low = spread->high = slots[spread->rank - 1];
    } else {
        int64_t bucket = 0;
        for (; bucket + 1 < spread->slot_count && slots[bucket] < spread->rank; bucket++)
            spread->rank -= slots[bucket];
        spread->count = slots[bucket];
        spread->low += bucket << spread->shift;
        spread->high =
            spread->low + MIN(spread->high - spread->low, (INT64_C(1) << spread->shift) - 1);
    }
    spread->slot_count = 0;
}

static bool find_percentiles(struct pass *pass, int64_t percent, struct error *err)
{
    for (size_t i = 0; i < pass->spreads.count; i++)
        pass->spreads.items[i].rank = (pass->spreads.items[i].count * percent + 99) / 100;
    bool ok = true;
    for (size_t used = plan_pass(pass); ok && used > 0; used = plan_pass(pass)) {
        int64_t *slots = xcalloc(used, sizeof *slots);
        pass->slots = slots;
        ok = run_pass(pass, err);
        for (size_t i = 0; ok && i < pass->spreads.count; i++) {
            struct spread *spread = &pass->spreads.items[i];
            if (spread->slot_count > 0)
                narrow(spread, &slots[spread->first_slot]);
        }
        free(slots);
    }
    return ok;
}

static int64_t figure_of(const struct spread *spread, enum statistic statistic, int64_t sum)
{
    if (statistic != STATISTIC_MEAN)
        return statistic == STATISTIC_MAX ? spread->high : spread->low;
    return sum == SUM_OVERFLOW ? sum
                               : sum / spread->count + (sum % spread->count * 2 >= spread->count);
}

bool pivot_gather_spread(const struct analysis_request *request, struct pivot_grid *grid,
                         struct error *err)
{
    static const int percents[STATISTIC_COUNT] = {
        [STATISTIC_P50] = 50, [STATISTIC_P90] = 90, [STATISTIC_P99] = 99};
    size_t cells = grid->row_capacity * grid->column_capacity;
    enum statistic statistic = grid->spec.statistic;
    struct pass pass = {
        .request = request, .grid = grid, .spread_of_cell = xcalloc(cells, sizeof(uint32_t))};
    bool ok = run_pass(&pass, err) &&
              (!percents[statistic] || find_percentiles(&pass, percents[statistic], err));
    for (size_t i = 0; ok && i < cells; i++) {
        uint32_t index = pass.spread_of_cell[i];
        grid->cells[i] = index
                             ? figure_of(&pass.spreads.items[index - 1], statistic, grid->cells[i])
                             : EMPTY_CELL;
    }
    free(pass.spread_of_cell);
    free(pass.spreads.items);
    return ok;
}
