/* The times in a table's cells: numbers in some unit, dates, clock readings such as "01:02:03.5",
 * and numbers that bring their unit, such as "1m 5s". How a file writes them is settled once,
 * before it is read, so that every row is read alike. */
#ifndef LAYUP_FORMATS_CSV_TIMES_H
#define LAYUP_FORMATS_CSV_TIMES_H
#include "dates.h"
#include "layup/base/error.h"

enum { TIME_START, TIME_END, TIME_DURATION, TIME_COUNT };

/* The years 1998 to 2065, in milliseconds since 1970. */
#define FIRST_GUESSED_DATE INT64_C(900000000000)
#define LAST_GUESSED_DATE INT64_C(3000000000000)

struct time_style {
    struct unit units[TIME_COUNT];
    bool is_assumed[TIME_COUNT]; /* seconds, only because nothing said otherwise */
    const char *guess;           /* the name of a unit that was guessed, for a warning; or NULL */
    char group_mark;             /* parts thousands in this file; 0 if nothing shows which does */
    enum date_order date_order;
    bool counts_days; /* starts and ends are a spreadsheet's dates */
    /* Rows that were not surveyed could change this style: silently, or only by not fitting it. */
    bool needs_all_rows, is_provisional;
    bool is_since_1970; /* by a guess, which holds only for the years above */
};

/* A cell that can be read in two ways. */
struct doubt {
    char cell[40];
    size_t size;
    uint64_t line; /* 0 if there is none */
};

struct magnitudes {
    size_t numbers, fractions, large; /* large is too large for seconds */
    int64_t least_large, largest;     /* 0 if none is large */
};

/* What the rows show. Start zeroed. */
struct time_survey {
    struct magnitudes columns[TIME_COUNT];
    size_t day_counts, long_day_counts; /* numbers that fit a spreadsheet's dates */
    bool has_decimal_point, has_decimal_comma;
    bool needs_date_order, has_day_first, has_month_first;
    struct doubt comma, date;
};

/* A cell without one, such as "-" or "Unknown", says that there is no time. */
static inline bool has_digit(struct text cell)
{
    for (size_t i = 0; i < cell.size; i++)
        if (is_digit(cell.data[i]))
            return true;
    return false;
}

void time_survey_add(struct time_survey *survey, size_t time, struct text cell, uint64_t line);

/* What the header and the user say. */
struct time_facts {
    struct unit units[TIME_COUNT]; /* unset where nothing states one */
    bool counts_epoch_ms, commas_separate;
};

/* Fails where the times could be read in two ways. More rows may settle that. */
bool time_style_choose(struct time_style *style, const struct time_survey *survey,
                       const struct time_facts *facts, struct error *err);

/* Nanoseconds, from the cell of one of a row's times. */
bool time_parse(const struct time_style *style, size_t time, struct text cell, int64_t *ns);
#endif
