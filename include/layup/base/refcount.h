/* Reference counts for immutable objects that threads share. A new object sets its count to 1. */
#ifndef LAYUP_BASE_REFCOUNT_H
#define LAYUP_BASE_REFCOUNT_H
#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The counts are const because the objects are: a count is no part of an object's value. */
static inline void refcount_add(const atomic_uint *refs)
{
    assert(*refs > 0);
    atomic_fetch_add((atomic_uint *)refs, 1);
}

/* True for the last reference, whose holder must free the object. */
static inline bool refcount_drop(const atomic_uint *refs)
{
    assert(*refs > 0);
    return atomic_fetch_sub((atomic_uint *)refs, 1) == 1;
}
#endif
