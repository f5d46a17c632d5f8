/* The times in a table's cells: numbers in some unit, dates, clock readings such as "01:02:03.5",
 * and numbers that bring their unit, such as "12 ms". How a file writes them is settled once, from
 * its first rows, so that every row is read alike. */
#ifndef LAYUP_FORMATS_CSV_TIMES_H
#define LAYUP_FORMATS_CSV_TIMES_H
#include "layup/base/error.h"
#include "layup/base/number.h"

/* A row has two times: its start, and its end or duration. */
enum { TIME_START, TIME_OTHER, TIME_COUNT };

enum date_order { ORDER_UNKNOWN, DAY_FIRST, MONTH_FIRST };

struct time_style {
    struct unit units[TIME_COUNT];
    bool is_assumed[TIME_COUNT]; /* seconds, only because nothing said otherwise */
    const char *guess;           /* the name of a unit that was guessed, for a warning; or NULL */
    char group_mark;             /* parts thousands in this file; 0 if nothing shows which does */
    enum date_order date_order;
};

/* A cell that can be read in two ways. */
struct doubt {
    char cell[40];
    size_t size;
    uint64_t line; /* 0 if there is none */
};

/* What the first rows show. Start zeroed. */
struct time_survey {
    struct {
        size_t numbers, fractions, large;
        int64_t largest;
    } columns[TIME_COUNT];
    bool has_decimal_point, has_decimal_comma, has_day_first, has_month_first;
    struct doubt comma, date;
};

void time_survey_add(struct time_survey *survey, size_t time, struct text cell, uint64_t line);

/* What the header and the user say. */
struct time_facts {
    struct unit title_units[TIME_COUNT], option_unit;
    bool other_is_duration, commas_separate;
};

/* Fails where the times could be read in two ways. */
bool time_style_choose(struct time_style *style, const struct time_survey *survey,
                       const struct time_facts *facts, struct error *err);

/* Nanoseconds, from the cell of a row's TIME_START or TIME_OTHER. */
bool time_parse(const struct time_style *style, size_t time, struct text cell, int64_t *ns);
#endif
