#include "shift.h"

#include "layup/base/array.h"

#include <stdlib.h>
#include <string.h>

/* The run of items that gains most, by every `stride`th cell of each item. */
static struct shift best_run(const struct sequence *items, int by, int stride)
{
    struct shift best = {.by = by}, run = {.from = MAX(-by, 0), .by = by};
    ptrdiff_t size = items->size, source = by * size;
    for (int i = run.from; i < items->count - MAX(by, 0); i++) {
        for (ptrdiff_t at = i * size; at < (i + 1) * size; at += stride) {
            look wanted = items->wanted[at];
            run.gain += items->costs[at] *
                        ((wanted == items->shown[at + source]) - (wanted == items->shown[at]));
        }
        run.to = i + 1;
        if (run.gain > best.gain)
            best = run;
        else if (run.gain <= 0)
            run = (struct shift){.from = i + 1, .by = by};
    }
    return best;
}

struct shift shift_by(const struct sequence *items, int by)
{
    struct shift shift = best_run(items, by, 1);
    ptrdiff_t first = (ptrdiff_t)shift_inserts_at(shift) * items->size;
    ptrdiff_t end = shift.gain > 0 ? first + (ptrdiff_t)abs(by) * items->size : first;
    for (ptrdiff_t at = first; at < end; at++)
        if (items->wanted[at] && items->wanted[at] == items->shown[at])
            shift.gain -= items->costs[at];
    return shift;
}

struct shift shift_find(const struct sequence *items)
{
    enum { SAMPLES = 16 };
    struct shift best = {0};
    for (int distance = 1; distance <= items->count / 2; distance++) {
        for (int by = -distance; by <= distance; by += 2 * distance) {
            struct shift shift = best_run(items, by, items->size / SAMPLES + 1);
            if (shift.gain > best.gain)
                best = shift;
        }
    }
    return best.by ? shift_by(items, best.by) : best;
}

void shift_apply(const struct sequence *items, struct shift shift)
{
    ptrdiff_t size = items->size;
    memmove(items->shown + shift.from * size, items->shown + (shift.from + shift.by) * size,
            (size_t)((shift.to - shift.from) * size) * sizeof(look));
    memset(items->shown + shift_inserts_at(shift) * size, 0,
           (size_t)(abs(shift.by) * size) * sizeof(look));
}
