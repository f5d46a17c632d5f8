/* How much a thread has to show, judged once for the whole run so that the layout stays put while
 * the user pans. */
#ifndef LAYUP_RENDER_MODEL_THREAD_SURVEY_H
#define LAYUP_RENDER_MODEL_THREAD_SURVEY_H
#include "layup/render/document.h"

enum { SURVEY_DEPTH_LIMIT = 48 };

struct thread_survey {
    int depth;     /* of its call stack, from samples; 1 to SURVEY_DEPTH_LIMIT */
    bool is_quiet; /* it is nearly always idle, or in the same calls throughout */
};

/* The first call for a thread reads a few chunks, in about 0.2 ms. Any thread may call it. */
struct thread_survey thread_survey(const struct document *document, uint32_t thread);
#endif
