/* Growable arrays of any type, and small helpers for numbers. A zeroed array is empty; release
 * one with free(array.items). Growing moves the items. */
#ifndef LAYUP_BASE_ARRAY_H
#define LAYUP_BASE_ARRAY_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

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

/* Makes room for `needed` items in all. False if memory ran out; the array is then unchanged. */
#define ARRAY_RESERVE(array, needed)                                                     \
    (((array)->items && (needed) <= (array)->capacity) ||                                \
     (array_grow(&(array)->items, &(array)->capacity, needed, sizeof *(array)->items) && \
      (array)->items))

/* Appends a value. False if memory ran out. */
#define ARRAY_PUSH(array, ...)                   \
    (ARRAY_RESERVE(array, (array)->count + 1) && \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* qsort, which an empty array may not be given to. */
#define ARRAY_SORT(array, compare)                                                               \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                        : (void)0)

/* `items` is the address of the pointer to the items. */
bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* How often an array or buffer could not grow on this thread. Code that has no way to fail, such as
 * drawing, is checked by comparing this before and after. */
size_t growth_failures(void);

/* calloc that gives NULL only when memory ran out, also for a count of 0. */
static inline void *allocate(size_t count, size_t item_size)
{
    return calloc(count ? count : 1, item_size);
}

/* The same, for memory that is read all over: where it is large, it asks for large pages. */
void *allocate_scattered(size_t size);

/* Sums of times and counts stick at SUM_OVERFLOW, which is never shown as a number. */
#define SUM_OVERFLOW INT64_MAX
static inline int64_t sum_add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SUM_OVERFLOW : sum;
}
#endif
