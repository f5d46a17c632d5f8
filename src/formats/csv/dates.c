#include "dates.h"

#include "layup/base/array.h"

#include <time.h>

enum { DATE_SIZE = 64, FIRST_YEAR = 1850, LAST_YEAR = 2095 };

static const struct {
    const char *format;
    enum date_order order;
} date_formats[] = {
    {"%Y-%m-%d", ORDER_UNKNOWN}, {"%Y/%m/%d", ORDER_UNKNOWN},     {"%Y.%m.%d", ORDER_UNKNOWN},
    {"%d/%m/%Y", DAY_FIRST},     {"%d.%m.%Y", DAY_FIRST},         {"%d-%m-%Y", DAY_FIRST},
    {"%m/%d/%Y", MONTH_FIRST},   {"%m.%d.%Y", MONTH_FIRST},       {"%m-%d-%Y", MONTH_FIRST},
    {"%d %b %Y", ORDER_UNKNOWN}, {"%d-%b-%Y", ORDER_UNKNOWN},     {"%b %d, %Y", ORDER_UNKNOWN},
    {"%b %d %Y", ORDER_UNKNOWN}, {"%a, %d %b %Y", ORDER_UNKNOWN},
};

static bool take_prefix(struct text *rest, const char *prefix)
{
    bool is_there = text_starts_any_case(*rest, prefix);
    if (is_there)
        *rest = text_after(*rest, strlen(prefix));
    return is_there;
}

static bool take_char(struct text *rest, char wanted)
{
    bool is_there = rest->size > 0 && *rest->data == wanted;
    *rest = text_after(*rest, is_there);
    return is_there;
}

static bool take_number(struct text *rest, int64_t highest, int64_t *number)
{
    size_t size = 0;
    for (*number = 0; size < rest->size && is_digit(rest->data[size]) && *number <= highest; size++)
        *number = *number * 10 + (rest->data[size] - '0');
    *rest = text_after(*rest, size);
    return size > 0 && *number <= highest;
}

/* strptime() has no fractions and no hours past 23, so a clock is read here. */
static bool take_clock(struct text *rest, int64_t last_hour, bool needs_seconds, int64_t *ns)
{
    int64_t hours, minutes, seconds = 0;
    if (!take_number(rest, last_hour, &hours) || !take_char(rest, ':') ||
        !take_number(rest, 59, &minutes))
        return false;
    if (take_char(rest, ':')) {
        struct text digits = {rest->data, 0};
        while (digits.size < rest->size &&
               (is_digit(rest->data[digits.size]) || rest->data[digits.size] == '.' ||
                rest->data[digits.size] == ','))
            digits.size++;
        if (!parse_scaled(digits, 9, &seconds) || seconds >= 61 * NS_PER_SECOND)
            return false;
        *rest = text_after(*rest, digits.size);
    } else if (needs_seconds) {
        return false;
    }
    *rest = text_trim(*rest);
    if (rest->size > 0 && take_prefix(rest, "AM"))
        hours %= 12;
    else if (rest->size > 0 && take_prefix(rest, "PM"))
        hours = hours % 12 + 12;
    *ns = (hours * 60 + minutes) * 60 * NS_PER_SECOND + seconds;
    return true;
}

bool parse_clock(struct text cell, int64_t *ns)
{
    int64_t days, clock;
    struct text rest = cell;
    if (!take_number(&rest, 9999, &days) || !take_char(&rest, '-')) {
        days = 0;
        rest = cell;
    }
    if (!take_clock(&rest, 99999, true, &clock) || rest.size > 0)
        return false;
    *ns = days * 24 * 3600 * NS_PER_SECOND + clock;
    return true;
}

/* Returns what follows the date, or NULL. */
static const char *take_date(const char *cell, enum date_order order, int64_t *seconds)
{
    for (size_t i = 0; i < COUNT_OF(date_formats); i++) {
        if (date_formats[i].order != ORDER_UNKNOWN && date_formats[i].order != order)
            continue;
        struct tm date = {0};
        const char *rest = strptime(cell, date_formats[i].format, &date);
        int year = date.tm_year + 1900, day = date.tm_mday;
        if (year < 100 && date_formats[i].format[1] != 'Y')
            year += year < 70 ? 2000 : 1900;
        if (!rest || year < FIRST_YEAR || year > LAST_YEAR)
            continue;
        date.tm_year = year - 1900;
        *seconds = timegm(&date);
        return date.tm_mday == day ? rest : NULL; /* 30 February has moved on to March */
    }
    return NULL;
}

bool parse_date(struct text cell, enum date_order order, int64_t *ns)
{
    char string[DATE_SIZE];
    if (cell.size == 0 || cell.size >= sizeof string || memchr(cell.data, '\0', cell.size))
        return false;
    memcpy(string, cell.data, cell.size);
    string[cell.size] = '\0';

    int64_t midnight, clock = 0;
    const char *after = take_date(string, order, &midnight);
    if (!after)
        return false;
    struct text rest = text_of(after + strspn(after, "Tt, "));
    if (rest.size > 0 && is_digit(*rest.data) && !take_clock(&rest, 24, false, &clock))
        return false;
    rest = text_trim(rest);
    struct tm zone = {0};
    if (rest.size > 0 && !text_is_any_case(rest, "Z") && !text_is(rest, "UTC") &&
        !text_is(rest, "GMT") && strptime(rest.data, "%z", &zone) != rest.data + rest.size)
        return false;
    *ns = (midnight - zone.tm_gmtoff) * NS_PER_SECOND + clock;
    return true;
}

bool parse_day_count(struct text cell, int64_t *ns)
{
    const int64_t parts = INT64_C(1000000000000), day_of_1970 = 25569, ms_per_day = 86400000;
    int64_t count;
    if (!parse_scaled(cell, 12, &count) || count < day_of_1970 * parts ||
        count > (day_of_1970 + INT64_C(365) * (LAST_YEAR - 1970)) * parts)
        return false;
    *ns = (scale_down(count - day_of_1970 * parts, 2 * ms_per_day, parts) + 1) / 2 * 1000000;
    return true;
}
