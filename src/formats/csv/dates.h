/* Dates and clock readings in a table's cells, as exact nanoseconds. */
#ifndef LAYUP_FORMATS_CSV_DATES_H
#define LAYUP_FORMATS_CSV_DATES_H
#include "layup/base/number.h"

enum date_order { ORDER_UNKNOWN, DAY_FIRST, MONTH_FIRST };

/* A date, with an optional time of day and offset, to nanoseconds since 1970. No offset is UTC.
 * With ORDER_UNKNOWN it takes only dates that begin with the year or name the month. */
bool parse_date(struct text cell, enum date_order order, int64_t *ns);

/* A date as a spreadsheet stores it, in days since 30 December 1899. Rounded to the millisecond. */
bool parse_day_count(struct text cell, int64_t *ns);

/* "10:00:01.5", "3:00:01 PM", or "1-02:00:00" as Slurm writes days. */
bool parse_clock(struct text cell, int64_t *ns);
#endif
