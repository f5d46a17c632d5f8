#include "times.h"

#include "layup/base/array.h"

#include <inttypes.h>
#include <stdio.h>

enum { CELL_SIZE = 64 }; /* more than any time needs */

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

/* ---- Dates and clock readings ---- */

/* Takes up to 9 digits, and the one character after them into *next. -1 if there are none. */
static int64_t take_number(struct text *rest, char *next)
{
    size_t digits = leading_digits(*rest);
    int64_t number = -1;
    if (digits <= 9)
        parse_integer((struct text){rest->data, digits}, &number);
    *next = digits < rest->size ? rest->data[digits] : '\0';
    *rest = text_after(*rest, digits + 1);
    return number;
}

/* "10:00:01.5", "1-02:00:00" as Slurm writes days, or "3:00:01 PM". */
static bool parse_clock(struct text cell, int64_t *ns)
{
    char next;
    int64_t days = 0, hours = take_number(&cell, &next), seconds;
    if (next == '-') {
        days = hours;
        hours = take_number(&cell, &next);
    }
    if (next != ':' || days < 0 || days > 9999 || hours < 0 || hours > 99999)
        return false;
    int64_t minutes = take_number(&cell, &next);
    if (next != ':' || minutes < 0 || minutes > 59)
        return false;
    if (!parse_scaled(text_split(&cell, ' '), 9, &seconds) || seconds < 0 ||
        seconds >= 61 * NS_PER_SECOND)
        return false;
    if (text_is_any_case(cell, "AM") || text_is_any_case(cell, "PM"))
        hours = hours % 12 + (text_is_any_case(cell, "PM") ? 12 : 0);
    else if (cell.size > 0)
        return false;
    *ns = ((days * 24 + hours) * 60 + minutes) * 60 * NS_PER_SECOND + seconds;
    return true;
}

/* A date in numbers, such as "2026/03/01" or "25.12.26", and what follows it. */
struct date {
    int64_t year, first, second;
    bool year_leads;
    struct text clock;
};

static bool split_date(struct text cell, struct date *date)
{
    char marks[3];
    int64_t parts[3];
    bool year_leads = leading_digits(cell) == 4;
    for (size_t i = 0; i < 3; i++) {
        parts[i] = take_number(&cell, &marks[i]);
        if (parts[i] < 0)
            return false;
    }
    if (!marks[0] || !strchr("/.-", marks[0]) || marks[1] != marks[0] || !strchr(" T,", marks[2]))
        return false;
    *date = (struct date){parts[year_leads ? 0 : 2], parts[year_leads], parts[year_leads + 1],
                          year_leads, text_trim(cell)};
    if (date->year < 100)
        date->year += date->year < 70 ? 2000 : 1900;
    return date->first >= 1 && date->first <= 31 && date->second >= 1 && date->second <= 31;
}

static bool parse_date(struct text cell, enum date_order order, int64_t *ns)
{
    struct date date;
    if (!split_date(cell, &date))
        return false;
    if (date.year_leads || date.first == date.second)
        order = MONTH_FIRST;
    if (order == ORDER_UNKNOWN)
        return false;

    char iso[2 * CELL_SIZE];
    int64_t month = order == DAY_FIRST ? date.second : date.first;
    int size = snprintf(iso, CELL_SIZE, "%04" PRId64 "-%02" PRId64 "-%02" PRId64 "T", date.year,
                        month, date.first + date.second - month);
    int64_t clock = 0;
    struct text rest = date.clock;
    if (rest.size == 0 || parse_clock(rest, &clock))
        rest = TEXT("00:00:00");
    const char *zero = leading_digits(rest) == 1 ? "0" : "";
    snprintf(iso + size, CELL_SIZE, "%s%.*s", zero, TEXT_ARGS(rest));
    if (!parse_date_time(text_of(iso), ns))
        return false;
    *ns += clock;
    return *ns <= TIME_LIMIT;
}

static bool parse_unusual(const struct time_style *style, size_t time, struct text cell,
                          int64_t *ns)
{
    if (cell.size == 0 || cell.size > CELL_SIZE)
        return false;
    char digits[CELL_SIZE];
    struct text number = ungrouped(cell, style->group_mark, digits);
    if (parse_date_time(cell, ns) || parse_in_unit(number, style->units[time], ns) ||
        parse_date(cell, style->date_order, ns) || parse_clock(cell, ns))
        return true;
    return !is_digit(cell.data[cell.size - 1]) && cell.data[cell.size - 1] != '.' &&
           parse_time(number, ns);
}

bool time_parse(const struct time_style *style, size_t time, struct text cell, int64_t *ns)
{
    /* "1,234" would pass for a fraction. */
    bool may_be_grouped = cell.size >= 5 && cell.data[cell.size - 4] == style->group_mark;
    return (!may_be_grouped && parse_in_unit(cell, style->units[time], ns)) ||
           parse_unusual(style, time, cell, ns);
}

/* ---- Choosing a style ---- */

#define MOST_SECONDS (TIME_LIMIT / NS_PER_SECOND)

static void survey_date(struct time_survey *survey, const struct date *date, struct doubt cell)
{
    if (date->year_leads || date->first == date->second)
        return;
    survey->has_day_first |= date->first > 12;
    survey->has_month_first |= date->second > 12;
    if (!survey->date.line)
        survey->date = cell;
}

void time_survey_add(struct time_survey *survey, size_t time, struct text cell, uint64_t line)
{
    struct doubt doubt = {.line = line, .size = MIN(cell.size, sizeof doubt.cell)};
    memcpy(doubt.cell, cell.data, doubt.size);
    struct date date;
    if (split_date(cell, &date)) {
        survey_date(survey, &date, doubt);
        return;
    }

    char digits[CELL_SIZE];
    struct text number = ungrouped(cell, '\0', digits);
    int64_t value, whole;
    if (!parse_scaled(number, 0, &value))
        return;
    enum decimal_mark mark = decimal_mark_of(cell);
    survey->has_decimal_point |= mark == MARK_POINT;
    survey->has_decimal_comma |= mark == MARK_COMMA;
    if (mark == MARK_IN_DOUBT && cell.data[cell.size - 4] == ',' && !survey->comma.line)
        survey->comma = doubt;

    survey->columns[time].numbers++;
    survey->columns[time].fractions += mark != MARK_IN_DOUBT && !parse_integer(number, &whole);
    survey->columns[time].large += value > MOST_SECONDS;
    survey->columns[time].largest = MAX(survey->columns[time].largest, value);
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

/* For a column whose numbers are too large to be seconds; one stray among fractions is not. */
static void guess_by_size(struct time_style *style, const struct time_survey *survey, size_t time)
{
    size_t large = survey->columns[time].large;
    if (large == 0 ||
        (survey->columns[time].fractions && 2 * large <= survey->columns[time].numbers))
        return;

    /* The years 1998 to 2065, since 1970. */
    int64_t largest = survey->columns[time].largest;
    const int64_t first_ms = INT64_C(900000000000), last_ms = INT64_C(3000000000000);
    if (largest >= first_ms && largest < last_ms) {
        style->units[time] = UNIT_MS;
        style->guess = "milliseconds";
    } else if (largest >= first_ms * 1000 && largest < last_ms * 1000) {
        style->units[time] = UNIT_US;
        style->guess = "microseconds";
    } else {
        style->units[time] = UNIT_NS;
        style->guess = "nanoseconds";
    }
}

/* An end is in its start's unit. So is a duration, where its title and size say nothing, unless it
 * has fractions beside whole starts: 1.5 after an epoch time in nanoseconds means seconds. */
static void borrow_unit(struct time_style *style, const struct time_survey *survey,
                        const struct time_facts *facts, size_t time)
{
    size_t other = time == TIME_START ? TIME_OTHER : TIME_START;
    bool only_this_has_fractions =
        survey->columns[time].fractions && !survey->columns[other].fractions;
    if (unit_is_set(style->units[time]) || !unit_is_set(style->units[other]) ||
        !survey->columns[time].numbers)
        return;
    if (facts->other_is_duration && (time == TIME_START || only_this_has_fractions))
        return;
    style->units[time] = style->units[other];
    if (facts->other_is_duration && !style->guess && style->units[time].shift != UNIT_S.shift)
        style->guess = "in the unit of the other time column";
}

bool time_style_choose(struct time_style *style, const struct time_survey *survey,
                       const struct time_facts *facts, struct error *err)
{
    *style = (struct time_style){0};
    for (size_t time = 0; time < TIME_COUNT; time++)
        style->units[time] =
            unit_is_set(facts->title_units[time]) ? facts->title_units[time] : facts->option_unit;
    for (size_t time = 0; time < TIME_COUNT; time++) {
        borrow_unit(style, survey, facts, time);
        if (!unit_is_set(style->units[time]))
            guess_by_size(style, survey, time);
    }
    borrow_unit(style, survey, facts, TIME_START);
    for (size_t time = 0; time < TIME_COUNT; time++) {
        style->is_assumed[time] = !unit_is_set(style->units[time]);
        if (style->is_assumed[time])
            style->units[time] = UNIT_S;
    }
    return choose_marks(style, survey, facts, err);
}
