#include "pivot_grid.h"

static size_t capacity_for(size_t needed, size_t capacity)
{
    return needed <= capacity ? capacity : MAX(needed, capacity + capacity / 2);
}

static bool reserve_cells(struct pivot_grid *grid, struct error *err)
{
    size_t rows = MAX(axis_size(&grid->rows), 1), columns = MAX(axis_size(&grid->columns), 1);
    if (rows <= grid->row_capacity && columns <= grid->column_capacity &&
        rows * columns <= TABLE_CELL_LIMIT)
        return true;
    if (rows > TABLE_CELL_LIMIT / columns)
        return fail(err,
                    "the table %s would have more than %s cells; narrow it with --rows, --hide, "
                    "--from and --to, or choose a coarser --table such as type/all",
                    pivot_spec_title(&grid->spec).text, format_count(TABLE_CELL_LIMIT).text);

    rows = capacity_for(rows, grid->row_capacity);
    columns = capacity_for(columns, grid->column_capacity);
    int64_t *cells = xcalloc(rows * columns, sizeof *cells);
    for (size_t row = 0; row < grid->row_capacity; row++)
        memcpy(&cells[row * columns], &grid->cells[row * grid->column_capacity],
               grid->column_capacity * sizeof *cells);
    free(grid->cells);
    grid->cells = cells;
    grid->row_capacity = rows;
    grid->column_capacity = columns;
    return true;
}

bool pivot_grid_start(struct pivot_grid *grid, const struct pivot_spec *spec,
                      struct pivot_scope *scope, struct error *err)
{
    *grid = (struct pivot_grid){.spec = *spec};
    axis_start(&grid->rows, spec->rows, scope);
    axis_start(&grid->columns, spec->columns, scope);
    return reserve_cells(grid, err);
}

int64_t pivot_amount(const struct kind_sums *sums, enum measure measure)
{
    switch (measure) {
    case MEASURE_DURATION:
        return sums->exclusive;
    case MEASURE_INCLUSIVE:
        return sums->inclusive;
    case MEASURE_COUNT:
        return sums->count;
    case MEASURE_BYTES:
        return sums->bytes;
    }
    return 0;
}

static void place_on(struct axis *axis, uint32_t thread, size_t bin, const struct kind_sums *sums,
                     const struct text *values, size_t *place)
{
    if (sums->is_left_out && axis_has(&axis->spec, DIMENSION_TYPE))
        return;
    axis_place(axis, (struct axis_item){thread, sums->kind, bin, values}, place);
}

static bool goes_by_kind(const struct pivot_grid *grid)
{
    return pivot_has(&grid->spec, DIMENSION_ATTRIBUTE) || pivot_has(&grid->spec, DIMENSION_TYPE) ||
           pivot_has(&grid->spec, DIMENSION_CATEGORY) || pivot_has(&grid->spec, DIMENSION_CPU);
}

bool pivot_grid_add(struct pivot_grid *grid, uint32_t thread, size_t bin,
                    const struct kind_sums *sums, size_t count, struct error *err)
{
    bool needs_placing_each = goes_by_kind(grid);
    size_t row = 0, column = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || needs_placing_each) {
            row = column = 0;
            place_on(&grid->rows, thread, bin, &sums[i], sums[i].values, &row);
            place_on(&grid->columns, thread, bin, &sums[i],
                     sums[i].values ? sums[i].values + 2 : NULL, &column);
            if (!reserve_cells(grid, err))
                return false;
        }
        int64_t *cell = &grid->cells[row * grid->column_capacity + column];
        if (!sums[i].is_left_out && grid->spec.statistic == STATISTIC_SUM)
            *cell = sum_add(*cell, pivot_amount(&sums[i], grid->spec.measure));
    }
    return true;
}

/* A recording's functions have the mark in their names. */
static bool is_sampled(const struct pivot_grid *grid, const struct label *label)
{
    const struct trace *trace = grid->rows.scope->trace;
    return label->state != NO_ID && trace->states[label->state].name[0] != '~' &&
           state_is_sampled(trace, label->state);
}

static bool fill_values(const struct pivot_grid *grid, const size_t *row_places,
                        const size_t *column_places, struct table *table, struct error *err)
{
    bool is_time =
        grid->spec.measure == MEASURE_DURATION || grid->spec.measure == MEASURE_INCLUSIVE;
    enum value_type type = is_time ? VALUE_TIME : VALUE_COUNT;
    for (size_t row = 0; row < table->row_count; row++) {
        const int64_t *cells = &grid->cells[row_places[row] * grid->column_capacity];
        for (size_t column = 0; column < table->column_count; column++) {
            int64_t sum = cells[column_places[column]];
            if (sum == SUM_OVERFLOW && !is_time)
                continue;
            if (sum == SUM_OVERFLOW)
                return fail(err,
                            "in the table %s, the sum for %.100s and %.100s is over 292 years, "
                            "which is too large to hold; check --unit, or narrow the window",
                            table->title, table->rows[row].text, table->columns[column].text);
            if (sum != EMPTY_CELL)
                *table_at(table, row, column) =
                    (struct value){.type = type,
                                   .is_estimate = is_sampled(grid, &table->rows[row]) ||
                                                  is_sampled(grid, &table->columns[column]),
                                   .integer = sum};
        }
    }
    return true;
}

struct table *pivot_grid_table(const struct pivot_grid *grid, struct error *err)
{
    struct table *table = table_new(pivot_spec_title(&grid->spec).text, axis_size(&grid->rows),
                                    axis_size(&grid->columns), err);
    if (!table)
        return NULL;
    table->digits = grid->rows.scope->digits;
    size_t *row_places = axis_write_labels(&grid->rows, table->rows, &table->arena);
    size_t *column_places = axis_write_labels(&grid->columns, table->columns, &table->arena);
    bool ok = fill_values(grid, row_places, column_places, table, err);
    free(row_places);
    free(column_places);
    if (ok)
        return table;
    table_free(table);
    return NULL;
}

void pivot_grid_free(struct pivot_grid *grid)
{
    axis_free(&grid->rows);
    axis_free(&grid->columns);
    free(grid->cells);
}
