#include "lanes.h"

static void grow(struct lanes *lanes)
{
    size_t capacity = MAX(2 * lanes->capacity, 1);
    int64_t *tree = xcalloc(2 * capacity, sizeof *tree);
    for (size_t lane = 0; lane < capacity; lane++)
        tree[capacity + lane] =
            lane < lanes->capacity ? lanes->free_from[lanes->capacity + lane] : INT64_MIN;
    for (size_t at = capacity - 1; at > 0; at--)
        tree[at] = MIN(tree[2 * at], tree[2 * at + 1]);
    free(lanes->free_from);
    *lanes = (struct lanes){tree, capacity};
}

uint32_t lanes_first_free(struct lanes *lanes, int64_t time)
{
    if (!lanes->capacity || lanes->free_from[1] > time)
        grow(lanes);
    size_t at = 1;
    while (at < lanes->capacity)
        at = 2 * at + (lanes->free_from[2 * at] > time);
    return (uint32_t)(at - lanes->capacity);
}

void lanes_set_free_from(struct lanes *lanes, uint32_t lane, int64_t time)
{
    size_t at = lanes->capacity + lane;
    lanes->free_from[at] = time;
    for (at /= 2; at > 0; at /= 2)
        lanes->free_from[at] = MIN(lanes->free_from[2 * at], lanes->free_from[2 * at + 1]);
}

void lanes_free(struct lanes *lanes)
{
    free(lanes->free_from);
    *lanes = (struct lanes){0};
}
