/* Finds the first lane that is free at a time, in O(log lanes). Zeroed, all lanes are free. */
#ifndef LAYUP_TRACE_LANES_H
#define LAYUP_TRACE_LANES_H
#include "layup/trace/model.h"

struct lanes {
    int64_t *free_from; /* a binary tree of minima, whose leaves are the lanes */
    size_t capacity;
};

uint32_t lanes_first_free(struct lanes *lanes, int64_t time);
void lanes_set_free_from(struct lanes *lanes, uint32_t lane, int64_t time);
void lanes_free(struct lanes *lanes); /* leaves it zeroed */
#endif
