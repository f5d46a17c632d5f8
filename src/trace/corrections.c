#include "registry.h"

static const struct clock_lead no_lead;

static uint64_t process_key(const char *path, const char *process)
{
    return text_hash(text_of(process), text_hash(text_of(path), 0));
}

void corrections_add(struct corrections *corrections, const char *path, const char *process,
                     struct clock_lead lead)
{
    ARRAY_PUSH(&corrections->leads, lead);
    map_put(&corrections->by_process, process_key(path, process),
            (uint32_t)corrections->leads.count - 1);
}

const struct clock_lead *corrections_find(const struct corrections *corrections, const char *path,
                                          const char *process)
{
    uint32_t place = map_get(&corrections->by_process, process_key(path, process));
    return place == NO_ID ? &no_lead : &corrections->leads.items[place];
}

void corrections_free(struct corrections *corrections)
{
    free(corrections->leads.items);
    map_free(&corrections->by_process);
}

void registry_set_corrections(struct registry *registry, const struct corrections *corrections)
{
    registry->corrections = corrections;
}

/* Returns the process's place in the corrections plus 1, or 0 if it has none. */
static uint32_t look_up(struct sink *sink, uint32_t track)
{
    const struct catalog *catalog = sink_lock(sink);
    if (!catalog)
        return 0;
    const struct catalog_process *process =
        &catalog->processes
             .items[track & COUNTER_BIT ? catalog->counters.items[track & ~COUNTER_BIT].process
                                        : catalog->threads.items[track].process];
    uint64_t key = process_key(catalog->sources.items[process->source].path, process->id);
    sink_unlock(sink);
    return map_get(&sink->registry->corrections->by_process, key) + 1;
}

int64_t sink_correct(struct sink *sink, uint32_t track, int64_t time)
{
    track &= ~LANES_BIT;
    uint32_t place = map_get(&sink->lead_places, track);
    if (place == NO_ID) {
        place = look_up(sink, track);
        map_put(&sink->lead_places, track, place);
    }
    return place ? without_lead(&sink->registry->corrections->leads.items[place - 1], time) : time;
}
