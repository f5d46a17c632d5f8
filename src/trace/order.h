/* The order of states: natural, with "Running" last. */
#ifndef LAYUP_TRACE_ORDER_H
#define LAYUP_TRACE_ORDER_H

#include "layup/base/text.h"

static inline bool is_last_state(const char *name)
{
    return name[0] == 'R' && strcmp(name, "Running") == 0;
}

int compare_state_names(const char *a, const char *b);
#endif
