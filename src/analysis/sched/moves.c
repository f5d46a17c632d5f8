#include "layup/analysis/moves.h"

struct finder {
    const struct trace *trace;
    struct store_reader *reader;
    bool *kinds;
    struct hit *hit;
    struct error *err;
};

/* Takes the hit to the nearest interval on any cpu but that one, unless it is lost already. */
static bool step(const struct finder *finder, enum direction direction, int32_t other_than)
{
    struct hit *hit = finder->hit;
    hit->is_found &= direction == FORWARD || hit->interval.index > 0;
    for (size_t i = 0; i < finder->trace->kind_count; i++) {
        int32_t cpu = finder->trace->kinds[i].cpu;
        finder->kinds[i] = cpu != NO_CPU && cpu != other_than;
    }
    return !hit->is_found ||
           store_find(finder->reader, hit->thread, hit->interval.index + (uint64_t)direction,
                      direction, finder->kinds, &hit->interval, &hit->is_found, finder->err);
}

static int32_t cpu_of(const struct finder *finder)
{
    return finder->hit->is_found ? finder->trace->kinds[finder->hit->interval.kind].cpu : NO_CPU;
}

bool thread_next_move(struct store *store, enum direction direction, struct hit *hit,
                      int32_t *from_cpu, struct error *err)
{
    const struct trace *trace = store_trace(store);
    struct finder finder = {trace, store_take_reader(store, NULL),
                            xcalloc(trace->kind_count, sizeof(bool)), hit, err};
    bool ok = true;
    if (direction == BACKWARD)
        ok = step(&finder, BACKWARD, NO_CPU) && step(&finder, BACKWARD, cpu_of(&finder));
    else if (cpu_of(&finder) == NO_CPU)
        ok = step(&finder, FORWARD, NO_CPU);
    *from_cpu = cpu_of(&finder);
    ok = ok && step(&finder, FORWARD, *from_cpu);
    store_give_back(finder.reader);
    free(finder.kinds);
    return ok;
}
