#include "layup/base/number.h"

#include <assert.h>

#include "layup/base/scan.h"

#include <math.h>

__extension__ typedef __int128 int128;

enum { EXACT_DIGITS = 18, EXPONENT_LIMIT = 9999 };

static const uint64_t powers_of_ten[EXACT_DIGITS + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
};

static bool take_char(struct text *rest, const char *choices)
{
    if (!rest->size || !rest->data[0] || !strchr(choices, rest->data[0]))
        return false;
    *rest = text_after(*rest, 1);
    return true;
}

static bool take_minus(struct text *rest)
{
    bool is_negative = rest->size && rest->data[0] == '-';
    if (is_negative || (rest->size && rest->data[0] == '+'))
        *rest = text_after(*rest, 1);
    return is_negative;
}

static struct text take_digits(struct text *rest)
{
    struct text digits = {rest->data, 0};
    while (digits.size < rest->size && is_digit(rest->data[digits.size]))
        digits.size++;
    *rest = text_after(*rest, digits.size);
    return digits;
}

bool parse_integer(struct text text, int64_t *value)
{
    bool is_negative = take_minus(&text);
    int64_t negated = 0; /* there is one more negative number than positive */
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.data[i]) || __builtin_mul_overflow(negated, 10, &negated) ||
            __builtin_sub_overflow(negated, text.data[i] - '0', &negated))
            return false;
    if (text.size == 0 || (!is_negative && negated == INT64_MIN))
        return false;
    *value = is_negative ? negated : -negated;
    return true;
}

struct decimal {
    bool is_negative;
    struct text whole, fraction;
    int exponent;
};

static bool split_decimal(struct text text, struct decimal *number)
{
    *number = (struct decimal){.is_negative = take_minus(&text)};
    number->whole = take_digits(&text);
    if (take_char(&text, ".,"))
        number->fraction = take_digits(&text);
    if (number->whole.size + number->fraction.size == 0)
        return false;
    if (!take_char(&text, "eE"))
        return text.size == 0;
    int64_t exponent;
    if (!parse_integer(text, &exponent))
        return false;
    number->exponent = (int)CLAMP(exponent, -EXPONENT_LIMIT, EXPONENT_LIMIT);
    return true;
}

static int digit_at(const struct decimal *number, int64_t index)
{
    size_t at = (size_t)index;
    if (index < 0 || at >= number->whole.size + number->fraction.size)
        return 0;
    if (at < number->whole.size)
        return number->whole.data[at] - '0';
    return number->fraction.data[at - number->whole.size] - '0';
}

/* The number times 10^shift, rounded, if it is at most `limit`. */
static bool scale_decimal(struct text text, int shift, int128 limit, int128 *value)
{
    struct decimal number;
    if (!split_decimal(text, &number))
        return false;
    int64_t kept = (int64_t)number.whole.size + number.exponent + shift;
    int128 sum = 0;
    for (int64_t i = 0; i < kept && sum <= limit; i++)
        sum = sum * 10 + digit_at(&number, i);
    sum += digit_at(&number, kept) >= 5;
    *value = number.is_negative ? -sum : sum;
    return sum <= limit;
}

/* The common case: no sign, no exponent, and no more decimals than the shift keeps. */
static bool scale_plain(struct text text, size_t shift, int64_t *value)
{
    uint64_t sum = 0;
    size_t at = 0, decimals = 0;
    for (; at < text.size && is_digit(text.data[at]); at++)
        sum = sum * 10 + (uint64_t)(text.data[at] - '0');
    if (at == 0 || at + shift > EXACT_DIGITS + 1)
        return false;
    if (at < text.size) {
        decimals = text.size - at - 1;
        if (text.data[at] != '.' || decimals > shift)
            return false;
        uint64_t faults = 0;
        for (at++; at + 8 <= text.size; at += 8)
            sum = sum * powers_of_ten[8] + digits_value(text.data + at, 8, &faults);
        if (faults)
            return false;
        for (; at < text.size; at++) {
            if (!is_digit(text.data[at]))
                return false;
            sum = sum * 10 + (uint64_t)(text.data[at] - '0');
        }
    }
    sum *= powers_of_ten[shift - decimals];
    if (sum > TIME_LIMIT)
        return false;
    *value = (int64_t)sum;
    return true;
}

bool parse_scaled(struct text text, int shift, int64_t *value)
{
    if (shift >= 0 && scale_plain(text, (size_t)shift, value))
        return true;
    int128 scaled;
    if (!scale_decimal(text, shift, TIME_LIMIT, &scaled))
        return false;
    *value = (int64_t)scaled;
    return true;
}

bool parse_in_unit(struct text text, struct unit unit, int64_t *ns)
{
    if (unit.multiplier == 1 && unit.divisor == 1)
        return parse_scaled(text, unit.shift, ns);

    enum { GUARD_DIGITS = 4 }; /* so that an hour's fraction is still right to the nanosecond */
    int128 scaled, divisor = (int128)unit.divisor * powers_of_ten[GUARD_DIGITS];
    if (!scale_decimal(text, unit.shift + GUARD_DIGITS, (int128)1 << 112, &scaled))
        return false;
    scaled *= unit.multiplier;
    scaled = (scaled + (scaled < 0 ? -divisor : divisor) / 2) / divisor;
    if (scaled > TIME_LIMIT || scaled < -TIME_LIMIT)
        return false;
    *ns = (int64_t)scaled;
    return true;
}

bool parse_real(struct text text, double *value)
{
    struct decimal number;
    if (!split_decimal(text, &number))
        return false;
    int64_t count = (int64_t)(number.whole.size + number.fraction.size), used = 0;
    uint64_t digits = 0;
    for (; used < count && digits < powers_of_ten[EXACT_DIGITS]; used++)
        digits = digits * 10 + (uint64_t)digit_at(&number, used);

    int64_t exponent = (int64_t)number.whole.size - used + number.exponent;
    int64_t places = exponent < 0 ? -exponent : exponent;
    long double power =
        places <= EXACT_DIGITS ? (long double)powers_of_ten[places] : powl(10, (long double)places);
    double result = digits ? (double)(exponent < 0 ? digits / power : digits * power) : 0;
    if (!isfinite(result))
        return false;
    *value = number.is_negative ? -result : result;
    return true;
}

/* Splits "1.5 ms" where the number ends. */
static struct text take_quantity(struct text *rest)
{
    struct text whole = text_trim(*rest), number = whole;
    while (number.size && !is_digit(number.data[number.size - 1]) &&
           number.data[number.size - 1] != '.')
        number.size--;
    *rest = text_trim(text_after(whole, number.size));
    return number;
}

static bool parse_clock_rate(struct text text, struct unit *unit)
{
    static const char *const names[] = {"Hz", "kHz", "MHz", "GHz"};
    struct text number = take_quantity(&text);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int64_t hertz;
        if (text_is_any_case(text, names[i]) && parse_scaled(number, 3 * (int)i, &hertz) &&
            hertz > 0) {
            *unit = (struct unit){9, 1, hertz};
            return true;
        }
    }
    return false;
}

bool parse_unit(struct text text, struct unit *unit)
{
    static const struct {
        const char *names[10];
        struct unit unit;
    } units[] = {
        {{"ps", "picosecond", "picoseconds"}, {-3, 1, 1}},
        {{"ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds"}, {0, 1, 1}},
        {{"us", "µs", "μs", "\xb5s", "usec", "usecs", "micros", "microsecond", "microseconds"},
         {3, 1, 1}},
        {{"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}, {6, 1, 1}},
        {{"s", "sec", "secs", "second", "seconds"}, {9, 1, 1}},
        {{"min", "mins", "minute", "minutes"}, {9, 60, 1}},
        {{"h", "hr", "hour", "hours"}, {9, 3600, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *const *name = units[i].names; *name; name++) {
            if (text_is_any_case(text, *name)) {
                *unit = units[i].unit;
                return true;
            }
        }
    }
    return parse_clock_rate(text, unit);
}

bool parse_time(struct text text, int64_t *ns)
{
    struct text number = take_quantity(&text);
    struct unit unit = UNIT_S;
    return (text.size == 0 || parse_unit(text, &unit)) && parse_in_unit(number, unit, ns);
}

bool parse_size(struct text text, int64_t *bytes)
{
    static const char *const prefixes[] = {"kK", "mM", "gG", "tT"};
    struct text number = take_quantity(&text);
    int64_t factor = 1;
    for (size_t i = 0; i < COUNT_OF(prefixes) && factor == 1; i++)
        if (take_char(&text, prefixes[i]))
            factor <<= 10 * (i + 1);
    if (factor > 1)
        take_char(&text, "i");
    take_char(&text, "bB");

    int64_t thousandths;
    if (text.size || !parse_scaled(number, 3, &thousandths) || thousandths < 0 ||
        thousandths / 1000 > TIME_LIMIT / factor)
        return false;
    *bytes = scale_down(thousandths, factor, 1000);
    return true;
}

bool seconds_to_ns(double seconds, int64_t *ns)
{
    if (!(fabs(seconds) < (double)TIME_LIMIT / 1e9))
        return false;
    /* Apart, since the product of a large time would lose its fraction. */
    double whole = floor(seconds);
    *ns = (int64_t)whole * NS_PER_SECOND + llround((seconds - whole) * 1e9);
    return true;
}

int64_t scale_down(int64_t value, int64_t multiplier, int64_t divisor)
{
    assert(divisor > 0);
    int128 product = (int128)value * multiplier;
    int128 quotient = product / divisor - (product < 0 && product % divisor != 0);
    return (int64_t)CLAMP(quotient, INT64_MIN, INT64_MAX);
}
