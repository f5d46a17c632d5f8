/* Growable arrays of any type, and small helpers for numbers. A zeroed array is empty; release
 * one with free(array.items). Growing moves the items. */
#ifndef LAYUP_BASE_ARRAY_H
#define LAYUP_BASE_ARRAY_H
#include "layup/base/memory.h"

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof *(fixed))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b))) /* -1, 0 or 1, for qsort */

#define ARRAY(type)                                           \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                               \
    }

/* Reserves space for `needed` items in all. */
#define ARRAY_RESERVE(array, needed)                                                        \
    ((array)->items && (needed) <= (array)->capacity                                        \
         ? (void)0                                                                          \
         : array_grow(&(array)->items, &(array)->capacity, needed, sizeof *(array)->items), \
     (array)->items ? (void)0 : __builtin_unreachable())

#define ARRAY_PUSH(array, ...)                 \
    (ARRAY_RESERVE(array, (array)->count + 1), \
     (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

/* qsort, which an empty array may not be given to. */
#define ARRAY_SORT(array, compare)                                                               \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                        : (void)0)

/* `items` is the address of the pointer to the items. */
void array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Sums of times and counts stick at SUM_OVERFLOW, which is never shown as a number. */
#define SUM_OVERFLOW INT64_MAX
static inline int64_t sum_add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SUM_OVERFLOW : sum;
}
#endif
