/* One pivot table while its sums are gathered. One thread at a time. */
#ifndef LAYUP_ANALYSIS_PIVOT_PIVOT_GRID_H
#define LAYUP_ANALYSIS_PIVOT_PIVOT_GRID_H
#include "pivot_axis.h"

/* What one kind of one thread adds to one bin. */
struct kind_sums {
    uint32_t kind;
    bool is_left_out; /* its state is not listed; its other labels are, but gain nothing */
    int64_t exclusive, inclusive, count, bytes;
    const struct text *values; /* for one interval: of the rows' two attributes, and the columns' */
};

int64_t pivot_amount(const struct kind_sums *sums, enum measure measure);

enum { EMPTY_CELL = -1 }; /* it has no interval to take a minimum or a mean of */

struct pivot_grid {
    struct pivot_spec spec;
    struct axis rows, columns;
    int64_t *cells; /* by the axes' places, row by row */
    size_t row_capacity, column_capacity;
};

/* Free the grid also on failure. A zeroed one may be freed too. */
bool pivot_grid_start(struct pivot_grid *grid, const struct pivot_spec *spec,
                      struct pivot_scope *scope, struct error *err);

/* Fails as soon as the table would pass TABLE_CELL_LIMIT. */
bool pivot_grid_add(struct pivot_grid *grid, uint32_t thread, size_t bin,
                    const struct kind_sums *sums, size_t count, struct error *err);

/* The caller frees the table. Fails if a sum has overflowed. */
struct table *pivot_grid_table(const struct pivot_grid *grid, struct error *err);
void pivot_grid_free(struct pivot_grid *grid);
#endif
