#include "workload.h"
#include "analysis/core/in_view.h"

#include "rank_times.h"

static int64_t life_of(const struct matching *matching, uint32_t rank)
{
    const struct rank *about = &matching->trace->ranks[rank];
    struct range window = matching->request->selection.window;
    int64_t longest = 0;
    for (uint32_t i = 0; i < about->thread_count; i++) {
        struct range life = matching->trace->threads[about->first_thread + i].life;
        longest = MAX(longest, common_length(life, window));
    }
    return longest;
}

static int64_t work_of(const struct matching *matching, uint32_t rank)
{
    return life_of(matching, rank) - MIN(matching->blocked[rank], TIME_LIMIT);
}

void workload_compute(const struct matching *matching, struct workload *workload)
{
    size_t count = matching->trace->rank_count;
    int64_t *times = xcalloc(count, sizeof *times);
    *workload = (struct workload){.extra = times};
    if (count == 0)
        return;
    /* A process that never blocks, such as a data loader, is no measure for the ranks. */
    size_t peers = 0;
    for (uint32_t rank = 0; rank < count; rank++)
        if (matching->blocked[rank])
            times[peers++] = matching->blocked[rank];
    size_t last = MAX(peers, 1) - 1;
    qsort(times, peers, sizeof *times, compare_times);
    workload->usual_blocked = times[peers / 2];
    workload->spread = MAX(0, times[3 * last / 4] - workload->usual_blocked);

    peers = 0;
    for (uint32_t rank = 0; rank < count; rank++)
        if (matching->blocked[rank])
            times[peers++] = work_of(matching, rank);
    qsort(times, peers, sizeof *times, compare_times);
    int64_t usual_work = times[last / 2];

    /* A rank whose record is merely shorter, or longer, than the others' passes only one test. */
    for (uint32_t rank = 0; rank < count; rank++) {
        int64_t less_blocked = workload->usual_blocked - matching->blocked[rank];
        workload->extra[rank] = MAX(0, MIN(work_of(matching, rank) - usual_work, less_blocked));
        if (rank_is_shown(matching->trace, &matching->request->selection, rank))
            workload->shown_time += (double)life_of(matching, rank);
    }
}
