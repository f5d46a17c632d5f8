/* The order of states: natural, with "Running" last. */
#ifndef LAYUP_TRACE_ORDER_H
#define LAYUP_TRACE_ORDER_H

int compare_state_names(const char *a, const char *b);
#endif
