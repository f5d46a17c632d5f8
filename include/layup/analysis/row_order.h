/* The order of a view's rows by a key, largest first. A key is a state's name, for the exclusive
 * time in it; or TABLE:COLUMN, where the table is a report's or a pivot table, and its rows are
 * those of some view. Without a column it is the first. */
#ifndef LAYUP_ANALYSIS_ROW_ORDER_H
#define LAYUP_ANALYSIS_ROW_ORDER_H
#include "layup/analysis/selection.h"

struct row_order {
    const char *key;     /* NULL for the natural order */
    struct range window; /* that the figures are for */
    bool is_reversed;

    enum view view;
    const uint32_t *rows; /* all of the view's */
    size_t measured;      /* the first so many have a figure, and only those are reversed */
};

/* Finds the last three members for the request's view. A row takes the largest figure that any of
 * its threads has. The caller frees `rows`. It costs what the table does. A key that names nothing
 * fails with ERROR_USAGE. */
bool row_order_find(const struct analysis_request *request, struct row_order *order,
                    struct error *err);

static inline uint32_t row_order_at(const struct row_order *order, size_t place)
{
    bool is_turned = order->is_reversed && place < order->measured;
    return order->rows[is_turned ? order->measured - 1 - place : place];
}
#endif
