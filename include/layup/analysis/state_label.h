/* A state's name as it fits in a sentence: a kernel's may be thousands of characters long. */
#ifndef LAYUP_ANALYSIS_STATE_LABEL_H
#define LAYUP_ANALYSIS_STATE_LABEL_H
#include "layup/trace/trace.h"

/* No other state of the trace has the same label. It is in the arena. O(states) for a long name. */
const char *state_label(const struct trace *trace, uint32_t state, struct arena *arena);

bool is_state_name(const void *trace, const char *text); /* for struct short_names */
#endif
