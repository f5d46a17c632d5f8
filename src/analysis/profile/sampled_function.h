/* Names a sampled function in a sentence, with its caller: the function itself may be a mere
 * helper. */
#ifndef LAYUP_ANALYSIS_PROFILE_SAMPLED_FUNCTION_H
#define LAYUP_ANALYSIS_PROFILE_SAMPLED_FUNCTION_H
#include "layup/analysis/selection.h"

struct function_use {
    uint32_t state, thread;
    struct range time;
    uint32_t usual_thread; /* whose time in it is taken off; or NO_ID */
    bool is_serial;        /* only outside parallel regions */
};

/* "dot (within solve)", if one caller with a symbol has most of the function's own time; else
 * "dot", also after a failure. In the arena. O(the threads' sampled intervals in that time). */
const char *function_text(const struct analysis_request *request, struct function_use use,
                          struct arena *arena);
#endif
