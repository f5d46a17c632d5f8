#include "layup/base/number.h"

#include "layup/base/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

static uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* ns / 10^shift with `digits` decimals, of which there are at most `shift`. */
static struct short_text format_fixed(int64_t ns, int shift, int digits, const char *suffix)
{
    uint64_t dropped = 1, kept = 1;
    for (int i = 0; i < shift; i++)
        *(i < digits ? &kept : &dropped) *= 10;
    uint64_t rounded = (magnitude_of(ns) + dropped / 2) / dropped;
    const char *sign = ns < 0 && rounded ? "-" : "";

    struct short_text out;
    if (digits > 0)
        snprintf(out.text, sizeof out.text, "%s%" PRIu64 ".%0*" PRIu64 "%s", sign, rounded / kept,
                 digits, rounded % kept, suffix);
    else
        snprintf(out.text, sizeof out.text, "%s%" PRIu64 "%s", sign, rounded, suffix);
    return out;
}

struct short_text format_seconds(int64_t ns, int digits)
{
    assert(digits >= 0 && digits <= 9);
    return format_fixed(ns, 9, CLAMP(digits, 0, 9), "");
}

struct short_text format_duration(int64_t ns)
{
    uint64_t size = magnitude_of(ns);
    if (size >= 999999500)
        return format_fixed(ns, 9, 3, " s");
    if (size >= 1000000)
        return format_fixed(ns, 6, 3, " ms");
    return size >= 1000 ? format_fixed(ns, 3, 3, " us") : format_fixed(ns, 0, 0, " ns");
}

struct short_text format_time_exactly(int64_t ns)
{
    int digits = 9;
    for (int64_t rest = ns; digits > 0 && rest % 10 == 0; rest /= 10)
        digits--;
    return format_fixed(ns, 9, digits, "s");
}

struct short_text format_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1000; unit++)
        size /= 1024;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", unit > 0 && size < 100, size, units[unit]);
    return out;
}

struct short_text format_real(double value)
{
    static const char *const prefixes[] = {"", " M", " G", " T", " P"};
    size_t at = 0;
    double scale = 1;
    for (double next = 1e6; fabs(value) >= next * 0.9999995 && at + 1 < COUNT_OF(prefixes); at++) {
        scale = next;
        next *= 1e3;
    }
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.6g%s", value / scale,
             isfinite(value) ? prefixes[at] : "");
    return out;
}

struct short_text format_count(uint64_t count)
{
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct short_text out = {{0}};
    for (int from = 0, to = 0; from < size; from++) {
        if (from > 0 && (size - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits[from];
    }
    return out;
}

int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}
