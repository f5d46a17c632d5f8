#include "drift.h"

#include <math.h>

enum { SEARCH_STEPS = 64 };
#define RATE_LIMIT 0.05 /* real clocks stay within 0.001 */

static int compare_signals(const void *a, const void *b)
{
    const struct signal *x = a, *y = b;
    return x->sent != y->sent ? COMPARE(x->sent, y->sent) : COMPARE(x->length, y->length);
}

static double span(int64_t from, int64_t to)
{
    return (double)sum_add(to, -from);
}

static bool is_below_line(struct signal left, struct signal middle, struct signal right)
{
    return span(left.length, middle.length) * span(left.sent, right.sent) <
           span(left.length, right.length) * span(left.sent, middle.sent);
}

void hull_trim(struct hull *hull)
{
    ARRAY_SORT(&hull->signals, compare_signals);
    struct signal *signals = hull->signals.items;
    size_t kept = 0;
    for (size_t i = 0; i < hull->signals.count; i++) {
        if (kept && signals[kept - 1].sent == signals[i].sent)
            continue;
        while (kept >= 2 && !is_below_line(signals[kept - 2], signals[kept - 1], signals[i]))
            kept--;
        signals[kept++] = signals[i];
    }
    hull->signals.count = hull->trimmed_count = kept;
}

void hull_add(struct hull *hull, const struct hull *more)
{
    for (size_t i = 0; i < more->signals.count; i++)
        ARRAY_PUSH(&hull->signals, more->signals.items[i]);
    if (hull->signals.count >= 2 * hull->trimmed_count + 8)
        hull_trim(hull);
}

/* The quickest way there plus the quickest way back, if the receiver's clock gains at `rate`. It is
 * concave in the rate, and an offset can put all signals in order unless it is negative. */
static double round_trip(const struct hull *there, const struct hull *back, double rate)
{
    struct signal zero = there->signals.items[0];
    double out = INFINITY, home = INFINITY;
    for (size_t i = 0; i < there->signals.count; i++) {
        struct signal signal = there->signals.items[i];
        out = fmin(out, span(zero.length, signal.length) - rate * span(zero.sent, signal.sent));
    }
    for (size_t i = 0; i < back->signals.count; i++) {
        struct signal signal = back->signals.items[i];
        home = fmin(home, span(-zero.length, signal.length) +
                              rate * span(zero.sent, signal.sent + signal.length));
    }
    return out + home;
}

static double roomiest_rate(const struct hull *there, const struct hull *back)
{
    double low = -RATE_LIMIT, high = RATE_LIMIT;
    for (int i = 0; i < SEARCH_STEPS; i++) {
        double left = low + (high - low) * 0.4, right = low + (high - low) * 0.6;
        if (round_trip(there, back, left) < round_trip(there, back, right))
            low = left;
        else
            high = right;
    }
    return (low + high) / 2;
}

/* The rate nearest to `wanted` that fits; `fitting` itself if none does. */
static double nearest_fit(const struct hull *there, const struct hull *back, double fitting,
                          double wanted)
{
    if (round_trip(there, back, wanted) >= 0)
        return wanted;
    for (int i = 0; i < SEARCH_STEPS; i++) {
        double middle = (fitting + wanted) / 2;
        if (round_trip(there, back, middle) >= 0)
            fitting = middle;
        else
            wanted = middle;
    }
    return fitting;
}

/* The slope of the hull in the middle of its time, as if the quickest signals were equally quick.
 */
static struct drift drift_one_way(const struct hull *hull)
{
    const struct signal *signal = hull->signals.items, *last = signal + hull->signals.count - 1;
    if (signal == last)
        return (struct drift){0, RATE_LIMIT};
    double length = span(signal->sent, last->sent);
    while (span(signal[1].sent, last->sent) > length / 2)
        signal++;
    double rate = span(signal->length, signal[1].length) / span(signal->sent, signal[1].sent);
    return fabs(rate) < RATE_LIMIT ? (struct drift){rate, RATE_LIMIT / (1 + length / 1e6)}
                                   : (struct drift){0, RATE_LIMIT};
}

struct drift drift_between(const struct hull *there, const struct hull *back)
{
    if (!back)
        return drift_one_way(there);
    double rate = roomiest_rate(there, back);
    double doubt =
        nearest_fit(there, back, rate, RATE_LIMIT) - nearest_fit(there, back, rate, -RATE_LIMIT);
    /* Few or slow signals allow wild rates, so take at most twice the least that fits. */
    double limit = 2 * fabs(nearest_fit(there, back, rate, 0));
    return (struct drift){CLAMP(rate, -limit, limit), doubt};
}
