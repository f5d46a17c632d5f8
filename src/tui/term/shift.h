/* Finds the part of a picture that has only moved. A terminal can move lines, or the cells of one
 * line, for a few bytes. */
#ifndef LAYUP_TUI_TERM_SHIFT_H
#define LAYUP_TUI_TERM_SHIFT_H
#include <stddef.h>
#include <stdint.h>

/* A cell as a number that is the same for cells that look the same. 0 is a blank. */
typedef uint64_t look;

/* Items that can move: the cells of a line, or lines. Item i is `size` cells from i * size on. */
struct sequence {
    const look *wanted;
    look *shown;
    const uint8_t *costs; /* about how many bytes each wanted cell takes to send */
    int count, size;
};

/* The items from `from` to before `to` take the looks of those `by` further on. Those that are left
 * behind become blank. */
struct shift {
    int from, to, by;
    int gain; /* about how many bytes it saves; not positive if none */
};

struct shift shift_by(const struct sequence *items, int by); /* the best one. O(cells) */
/* Judges each distance up to half of the items by a few cells of each. O(count²). */
struct shift shift_find(const struct sequence *items);
void shift_apply(const struct sequence *items, struct shift shift); /* to what is shown */

/* As a terminal does it: first delete |by| items at one place, then insert as many at another. */
static inline int shift_deletes_at(struct shift shift)
{
    return shift.by > 0 ? shift.from : shift.to + shift.by;
}

static inline int shift_inserts_at(struct shift shift)
{
    return shift.by > 0 ? shift.to : shift.from + shift.by;
}
#endif
