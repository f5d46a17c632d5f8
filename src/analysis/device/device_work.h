/* A trace's devices, and the work of each over all its streams, tied to what launched it. */
#ifndef LAYUP_ANALYSIS_DEVICE_DEVICE_WORK_H
#define LAYUP_ANALYSIS_DEVICE_DEVICE_WORK_H
#include "layup/analysis/classes.h"
#include "layup/analysis/selection.h"

/* The threads of one rank that name the same device. */
struct device {
    const uint32_t *streams;
    size_t stream_count;
};

struct devices {
    const struct analysis_request *request;
    const struct trace *trace;
    const struct classes *classes;
    ARRAY(struct device) all; /* by rank and name */
    ARRAY(uint32_t) streams;
    bool *is_work;           /* for each kind: neither an annotation nor a mere wait */
    bool *is_shown_work;     /* likewise, and not hidden */
    struct range *host_life; /* for each source: of its host threads; inverted if it has none */
};

/* O(kinds + threads * log threads). Free them also after a failure. */
void devices_find(struct devices *devices, const struct analysis_request *request,
                  const struct classes *classes);
void devices_free(struct devices *devices);

static inline const char *why_no_device_work(const struct devices *devices)
{
    return devices->all.count ? "no device work is shown in the window"
                              : "the trace has no GPU streams";
}

/* Whether two streams are from different cycles of a profiler, between which nothing is known. */
static inline bool is_later_cycle(const struct devices *devices, uint32_t earlier, uint32_t later)
{
    struct range a = devices->host_life[devices->trace->threads[earlier].source];
    struct range b = devices->host_life[devices->trace->threads[later].source];
    return a.from < a.to && a.to <= b.from && b.from < b.to;
}

/* "GPU 0", or "rank 3 GPU 0" in a trace of several ranks. */
const char *device_name(const struct trace *trace, uint32_t stream, struct arena *arena);

/* A kernel, a copy or a fill. */
struct work {
    struct range time; /* never clipped */
    uint64_t detail;
    uint32_t stream, kind;
    uint32_t launcher;    /* the thread that launched it, or NO_ID */
    int64_t launched;     /* a moment of that call */
    bool is_first;        /* of its stream, among the work that is visited */
    int64_t previous_end; /* the latest on its stream, also before the window; or 0 */
};

enum walk_extent {
    WALK_WINDOW,
    WALK_WITH_NEIGHBOURS, /* also each stream's nearest work before and after the window */
};

/* Visits the selected work that overlaps the window, by begin. The visitor may use the reader, and
 * returns false for a failure. Memory follows the streams. */
typedef bool work_visitor(void *context, const struct work *work, struct error *err);
bool device_walk(const struct devices *devices, const struct device *device,
                 enum walk_extent extent, struct store_reader *reader, work_visitor *visit,
                 void *context, struct error *err);

#endif
