#include "times.h"

#include "layup/base/array.h"

#include <inttypes.h>

enum { CELL_SIZE = 64 }; /* more than any time needs */

#define UNIT_DAYS ((struct unit){9, 86400, 1})

/* ---- Numbers ---- */

enum decimal_mark { MARK_NONE, MARK_POINT, MARK_COMMA, MARK_IN_DOUBT };

/* The decimal mark that a number implies. "1,234" and "1.234" leave it in doubt. */
static enum decimal_mark decimal_mark_of(struct text number)
{
    number = text_after(number, text_starts(number, "-") || text_starts(number, "+"));
    size_t marks = 0, first = 0, last = 0;
    for (size_t i = 0; i < number.size; i++) {
        if (number.data[i] == '.' || number.data[i] == ',') {
            first = marks++ ? first : i;
            last = i;
        }
    }
    if (marks == 0)
        return MARK_NONE;
    bool is_comma = number.data[last] == ',';
    if (marks > 1 && number.data[first] == number.data[last])
        return is_comma ? MARK_POINT : MARK_COMMA;
    if (marks == 1 && last >= 1 && last <= 3 && *number.data != '0' && number.size == last + 4 &&
        is_digit(number.data[last + 2]) && is_digit(number.data[last + 1]))
        return MARK_IN_DOUBT;
    return is_comma ? MARK_COMMA : MARK_POINT;
}

/* The size of the mark between groups of digits that begins the text, or 0. */
static size_t group_mark_size(struct text rest, char group_mark)
{
    static const char *const spaces[] = {" ", "'", "_", "\xa0", "\xc2\xa0", "\xe2\x80\xaf"};
    if (group_mark && *rest.data == group_mark)
        return 1;
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text_starts(rest, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

static size_t leading_digits(struct text text)
{
    size_t count = 0;
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

/* Drops the marks that stand before groups of three digits. `group_mark` settles a doubt. */
static struct text ungrouped(struct text number, char group_mark, char into[CELL_SIZE])
{
    if (number.size > CELL_SIZE)
        return number;
    enum decimal_mark decimal = decimal_mark_of(number);
    if (decimal == MARK_POINT || decimal == MARK_COMMA)
        group_mark = decimal == MARK_POINT ? ',' : '.';
    size_t size = 0;
    for (struct text rest = number; rest.size > 0; rest = text_after(rest, 1)) {
        size_t mark = size > 0 && !is_digit(*rest.data) ? group_mark_size(rest, group_mark) : 0;
        if (mark > 0 && leading_digits(text_after(rest, mark)) == 3)
            rest = text_after(rest, mark);
        else if (mark > 0 && *rest.data == group_mark)
            return number; /* which no parser takes */
        into[size++] = *rest.data;
    }
    return (struct text){into, size};
}

/* ---- Cells ---- */

static struct text take_while(struct text *rest, bool is_number)
{
    struct text taken = {rest->data, 0};
    for (; taken.size < rest->size; taken.size++) {
        char c = rest->data[taken.size];
        if ((is_digit(c) || c == '.' || c == ',') != is_number)
            break;
    }
    *rest = text_after(*rest, taken.size);
    return text_trim(taken);
}

/* "1h 10m 5s", or "2 days 01:00:00" as pandas writes it. */
static bool parse_parts(struct text rest, int64_t *ns)
{
    int64_t sum = 0, part;
    while (rest.size > 0) {
        if (parse_clock(rest, &part)) {
            rest.size = 0;
        } else {
            struct text number = take_while(&rest, true), name = take_while(&rest, false);
            struct unit unit = {9, 60, 1};
            if (text_is(name, "d") || text_is(name, "day") || text_is(name, "days"))
                unit = UNIT_DAYS;
            else if (!text_is(name, "m") && !parse_unit(name, &unit))
                return false;
            if (!parse_in_unit(number, unit, &part))
                return false;
        }
        sum += part;
        if (sum > TIME_LIMIT)
            return false;
    }
    *ns = sum;
    return true;
}

/* Without a known order, only a date that reads the same both ways will do. */
static bool parse_ordered_date(struct text cell, enum date_order order, int64_t *ns)
{
    int64_t swapped;
    return parse_date(cell, order, ns) ||
           (order == ORDER_UNKNOWN && parse_date(cell, DAY_FIRST, ns) &&
            parse_date(cell, MONTH_FIRST, &swapped) && swapped == *ns);
}

static bool parse_unusual(const struct time_style *style, size_t time, struct text cell,
                          int64_t *ns)
{
    if (cell.size > CELL_SIZE || !has_digit(cell))
        return false;
    if (parse_clock(cell, ns) || parse_ordered_date(cell, style->date_order, ns))
        return true;
    char digits[CELL_SIZE];
    struct text number = ungrouped(cell, style->group_mark, digits);
    bool ends_in_unit = !is_digit(cell.data[cell.size - 1]) && cell.data[cell.size - 1] != '.';
    return parse_in_unit(number, style->units[time], ns) ||
           (ends_in_unit && parse_time(number, ns)) || parse_parts(number, ns);
}

bool time_parse(const struct time_style *style, size_t time, struct text cell, int64_t *ns)
{
    if (style->counts_days && time != TIME_DURATION)
        return parse_day_count(cell, ns);
    /* "1,234" would pass for a fraction. */
    bool may_be_grouped = cell.size >= 5 && cell.data[cell.size - 4] == style->group_mark;
    return (!may_be_grouped && parse_in_unit(cell, style->units[time], ns)) ||
           parse_unusual(style, time, cell, ns);
}

/* ---- Choosing a style ---- */

#define MOST_SECONDS (TIME_LIMIT / NS_PER_SECOND)

static void note_doubt(struct doubt *doubt, struct text cell, uint64_t line)
{
    if (doubt->line)
        return;
    *doubt = (struct doubt){.line = line, .size = MIN(cell.size, sizeof doubt->cell)};
    memcpy(doubt->cell, cell.data, doubt->size);
}

static void survey_date(struct time_survey *survey, struct text cell, uint64_t line)
{
    int64_t by_day, by_month;
    if (parse_date(cell, ORDER_UNKNOWN, &by_day))
        return;
    bool fits_day = parse_date(cell, DAY_FIRST, &by_day);
    bool fits_month = parse_date(cell, MONTH_FIRST, &by_month);
    survey->needs_date_order |= fits_day || fits_month;
    survey->has_day_first |= fits_day && !fits_month;
    survey->has_month_first |= fits_month && !fits_day;
    if (fits_day != fits_month || (fits_day && by_day != by_month))
        note_doubt(&survey->date, cell, line);
}

/* A date from 2009 to 2036 that falls on a whole second. Seconds with many decimals rarely do. */
static void survey_day_count(struct time_survey *survey, struct text number, int64_t days)
{
    int64_t ns, billionths;
    if (days < 40000 || days > 50000 || !parse_day_count(number, &ns) ||
        (ns + NS_PER_SECOND / 200) % NS_PER_SECOND > NS_PER_SECOND / 100)
        return;
    survey->day_counts++;
    survey->long_day_counts += parse_scaled(number, 9, &billionths) && billionths % 1000 != 0;
}

void time_survey_add(struct time_survey *survey, size_t time, struct text cell, uint64_t line)
{
    struct magnitudes *column = &survey->columns[time];
    int64_t value, whole;
    if (!has_digit(cell))
        return;
    if (!parse_integer(cell, &value) || value > TIME_LIMIT) {
        char digits[CELL_SIZE];
        struct text number = ungrouped(cell, '\0', digits);
        if (!parse_scaled(number, 0, &value)) {
            survey_date(survey, cell, line);
            return;
        }
        enum decimal_mark mark = decimal_mark_of(cell);
        survey->has_decimal_point |= mark == MARK_POINT;
        survey->has_decimal_comma |= mark == MARK_COMMA;
        if (mark == MARK_IN_DOUBT && cell.data[cell.size - 4] == ',')
            note_doubt(&survey->comma, cell, line);
        column->fractions += mark != MARK_IN_DOUBT && !parse_integer(number, &whole);
    }
    column->numbers++;
    if (time != TIME_DURATION)
        survey_day_count(survey, cell, value);
    if (value > MOST_SECONDS) {
        column->least_large = column->large++ ? MIN(column->least_large, value) : value;
        column->largest = MAX(column->largest, value);
    }
}

static bool choose_marks(struct time_style *style, const struct time_survey *survey,
                         const struct time_facts *facts, struct error *err)
{
    if (survey->has_decimal_point != survey->has_decimal_comma)
        style->group_mark = survey->has_decimal_point ? ',' : '.';
    else if (facts->commas_separate && survey->comma.line)
        return fail(err,
                    "line %" PRIu64 ": the comma in '%.*s' could mark decimals or thousands; save "
                    "the table with decimal points and no thousands separators",
                    survey->comma.line, (int)survey->comma.size, survey->comma.cell);
    else if (facts->commas_separate && !survey->has_decimal_comma)
        style->group_mark = ',';

    if (survey->has_day_first != survey->has_month_first)
        style->date_order = survey->has_day_first ? DAY_FIRST : MONTH_FIRST;
    else if (survey->date.line)
        return fail(err,
                    "line %" PRIu64 ": the day and month in '%.*s' could be either way round; save "
                    "the dates year first, as in 2026-03-01 14:30:00",
                    survey->date.line, (int)survey->date.size, survey->date.cell);
    return true;
}

static struct magnitudes joined(struct magnitudes a, struct magnitudes b)
{
    int64_t least =
        a.large && b.large ? MIN(a.least_large, b.least_large) : MAX(a.least_large, b.least_large);
    return (struct magnitudes){a.numbers + b.numbers, a.fractions + b.fractions, a.large + b.large,
                               least, MAX(a.largest, b.largest)};
}

/* Whether the numbers are likely dates, at so many to a millisecond since 1970. */
static bool are_dates(struct magnitudes seen, int64_t per_ms)
{
    return 2 * seen.large > seen.numbers && seen.least_large >= FIRST_GUESSED_DATE * per_ms &&
           seen.largest < LAST_GUESSED_DATE * per_ms;
}

/* Unset unless the numbers are too large to be seconds; one stray among fractions is not. */
static struct unit guess_by_size(struct time_style *style, struct magnitudes seen,
                                 const struct time_facts *facts)
{
    if (seen.large == 0 || (seen.fractions && 2 * seen.large <= seen.numbers)) {
        style->is_provisional |= seen.numbers > 0 && seen.fractions == 0;
        return (struct unit){0};
    }
    if (are_dates(seen, 1) && facts->counts_epoch_ms)
        return UNIT_MS;
    if (!are_dates(seen, 1) && !are_dates(seen, 1000)) {
        style->guess = "nanoseconds";
        return UNIT_NS;
    }
    style->is_provisional = style->is_since_1970 = true;
    style->guess = are_dates(seen, 1)
                       ? "milliseconds since 1970, though they could be nanoseconds since boot"
                       : "microseconds since 1970, though they could be nanoseconds since boot";
    return are_dates(seen, 1) ? UNIT_MS : UNIT_US;
}

/* A duration is in its start's unit, unless it has fractions beside whole starts: 1.5 after an
 * epoch time in nanoseconds means seconds. */
static void choose_duration_unit(struct time_style *style, const struct time_survey *survey,
                                 const struct time_facts *facts)
{
    const struct magnitudes *seen = survey->columns;
    struct unit *unit = &style->units[TIME_DURATION], of_start = style->units[TIME_START];
    bool can_borrow =
        unit_is_set(of_start) && (!seen[TIME_DURATION].fractions || seen[TIME_START].fractions);
    if (unit_is_set(*unit))
        return;
    *unit = can_borrow ? of_start : guess_by_size(style, seen[TIME_DURATION], facts);
    if (can_borrow && seen[TIME_DURATION].numbers && !style->guess && !facts->counts_epoch_ms &&
        of_start.shift != UNIT_S.shift)
        style->guess = "in the unit of the starts";
}

bool time_style_choose(struct time_style *style, const struct time_survey *survey,
                       const struct time_facts *facts, struct error *err)
{
    *style = (struct time_style){0};
    struct unit *units = style->units;
    memcpy(units, facts->units, sizeof style->units);
    struct magnitudes seen = joined(survey->columns[TIME_START], survey->columns[TIME_END]);
    if (!unit_is_set(units[TIME_START]) && !unit_is_set(units[TIME_END]) &&
        survey->long_day_counts > 1 && survey->day_counts == seen.numbers) {
        style->counts_days = style->needs_all_rows = true;
        style->guess = "a spreadsheet's dates, though they could be seconds";
        units[TIME_START] = UNIT_DAYS;
    }
    if (!unit_is_set(units[TIME_START]))
        units[TIME_START] =
            unit_is_set(units[TIME_END]) ? units[TIME_END] : guess_by_size(style, seen, facts);
    if (!unit_is_set(units[TIME_END]))
        units[TIME_END] = units[TIME_START];
    choose_duration_unit(style, survey, facts);
    for (size_t time = 0; time < TIME_COUNT; time++) {
        style->is_assumed[time] = !unit_is_set(units[time]);
        if (style->is_assumed[time])
            units[time] = UNIT_S;
    }
    style->is_provisional |=
        survey->needs_date_order && !survey->has_day_first && !survey->has_month_first;
    style->needs_all_rows |=
        survey->comma.line && !survey->has_decimal_point && !survey->has_decimal_comma;
    return choose_marks(style, survey, facts, err);
}
