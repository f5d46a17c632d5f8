/* The traits of each format. They go by its name, which is all that a stored file keeps. */
#include "layup/trace/trace.h"

static const struct {
    const char *format;
    unsigned traits;
} formats[] = {
    {"sched", TRAIT_SCHEDULER | TRAIT_CPU_TURNS | TRAIT_RUN_QUEUE},
    {"perf", TRAIT_SAMPLES | TRAIT_CPU_TURNS},
    {"perfetto", TRAIT_SCHEDULER | TRAIT_CPU_TURNS | TRAIT_RUN_QUEUE},
    {"chrome", TRAIT_RUN_QUEUE},
    {"xplane", TRAIT_NAMED_OWNERS},
    {"slog1", TRAIT_CPU_TURNS},
    {"warps", TRAIT_SM_CLOCKS},
    {"recording", TRAIT_NODE_CLOCKS | TRAIT_ALL_MESSAGES},
};

bool source_has(const struct source *source, enum source_trait trait)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].format, source->format) == 0)
            return formats[i].traits & trait;
    return false;
}
