/* Numbers and times, from text and back. A time is int64 nanoseconds and never passes through a
 * double when it comes from text. Parsers take the whole text, ignore the locale, and leave the
 * result alone when they return false. */
#ifndef LAYUP_BASE_NUMBER_H
#define LAYUP_BASE_NUMBER_H
#include "layup/base/text.h"

/* Times lie within plus or minus this (127 years), so that any difference of two fits. */
#define TIME_LIMIT INT64_C(4000000000000000000)
#define NS_PER_SECOND INT64_C(1000000000)
#define NS_PER_MS INT64_C(1000000)

/* A unit of time: nanoseconds = value * 10^shift * multiplier / divisor. Zeroed, it is unset. */
struct unit {
    int shift;
    int64_t multiplier, divisor;
};
#define UNIT_NS ((struct unit){0, 1, 1})
#define UNIT_US ((struct unit){3, 1, 1})
#define UNIT_MS ((struct unit){6, 1, 1})
#define UNIT_S ((struct unit){9, 1, 1})

static inline bool unit_is_set(struct unit unit)
{
    return unit.divisor != 0;
}

bool parse_integer(struct text text, int64_t *value); /* decimal, with an optional sign */
bool parse_real(struct text text, double *value);     /* finite; a decimal comma is a point */

/* A decimal number times 10^shift, rounded half up, within TIME_LIMIT. It may have a sign, a
 * point or comma, and an exponent. Some 5 ns for plain digits. */
bool parse_scaled(struct text text, int shift, int64_t *value);
bool parse_in_unit(struct text text, struct unit unit, int64_t *ns);

/* "ns", "us", "µs", "ms", "s", "min", "h", their long names, or a clock rate such as "1.41GHz". */
bool parse_unit(struct text text, struct unit *unit);
/* A time as people type it: "1.5" (seconds), "200ms", "-30us". */
bool parse_time(struct text text, int64_t *ns);
/* "512", "64k", "10GB", "1.5GiB": the letters count in powers of 1024. */
bool parse_size(struct text text, int64_t *bytes);

/* For binary formats that store seconds as doubles. False for NaN and beyond TIME_LIMIT. */
bool seconds_to_ns(double seconds, int64_t *ns);

/* value * multiplier / divisor, rounded down, through 128 bits. The divisor is positive. */
int64_t scale_down(int64_t value, int64_t multiplier, int64_t divisor);

/* Returned by value, for use as `printf("%s", format_duration(ns).text)`. */
struct short_text {
    char text[40];
};

struct short_text format_seconds(int64_t ns, int digits); /* "1.500000"; 0 to 9 digits, half up */
struct short_text format_duration(int64_t ns);            /* "40.457 ms", "30.000 us", "7 ns" */
struct short_text format_time_exactly(int64_t ns);        /* "1.5s": parse_time gives ns back */
struct short_text format_size(uint64_t bytes);            /* "1.2 GB", in powers of 1024 */
struct short_text format_count(uint64_t count);           /* "19,264" */
struct short_text format_real(double value);              /* six digits: "0.25", "310.496 M" */

int64_t monotonic_ns(void);
#endif
