/* Where a call was made, as the attributes "caller" and "source" of a recording say. */
#ifndef LAYUP_ANALYSIS_CORE_CALL_SITE_H
#define LAYUP_ANALYSIS_CORE_CALL_SITE_H
#include "layup/analysis/selection.h"
#include "layup/base/buffer.h"

/* Working memory. Zeroed, it is ready. */
struct site_reader {
    struct buffer name, value, text;
};

static inline bool thread_has_sites(const struct trace *trace, uint32_t thread)
{
    return strcmp(trace->sources[trace->threads[thread].source].format, "recording") == 0;
}

/* " in solve at heat.c:12", to follow a state's name; empty if it is not known. It lasts until the
 * next call. */
struct text site_text(struct site_reader *sites, const struct detail *detail);
void site_reader_free(struct site_reader *sites);

/* The same for the thread's call of a state that is open at a moment, or begins or ends then. It
 * is in the arena, and empty after a failure too. O(log n). */
const char *site_at(const struct analysis_request *request, uint32_t thread, uint32_t state,
                    int64_t time, struct arena *arena);
#endif
