/* An explicit task has a stack of its own, above the thread's. Where it is suspended, its open
 * regions end as pieces, and task_log.h continues them. */
#include "location.h"

#ifdef LAYUP_HAVE_OTF2
static void add_step(struct location *location, uint32_t kind, bool is_leave)
{
    ARRAY_PUSH(&location->steps, (struct task_step){location->now, kind, is_leave});
}

void tasks_leave_earlier(struct location *location, uint32_t kind)
{
    add_step(location, kind, true);
}

/* Most tasks run from start to end at once, and need no log. */
static void end_run(struct location *location)
{
    location->run.time.to = location->now;
    if (location->is_in_task && (location->steps.count || !location->run.is_complete))
        task_log_add(location->task_log, location->run, &location->steps);
    location->run = (struct task_run){0};
    location->is_in_task = false;
    location->steps.count = 0;
}

void tasks_suspend(struct location *location)
{
    if (!location->is_in_task)
        return;
    for (size_t i = location->run.depth; i < location->depth; i++) {
        uint32_t kind = location->open.items[i].kind;
        regions_write(location, i, sink_flagged_kind(location->sink, kind, KIND_CONTINUES));
        add_step(location, kind, false);
    }
    location->depth = location->run.depth;
    end_run(location);
}

static uint64_t task_key(const struct location *location, OTF2_CommRef team, uint32_t creator,
                         uint32_t generation)
{
    uint64_t of_team = hash_number(team, hash_number((uint64_t)location->row.rank, 0));
    return hash_number((uint64_t)creator << 32 | generation, of_team);
}

/* Generation 0 is a thread's implicit task, whose regions are the thread's own. */
static OTF2_CallbackCode on_switch(EVENT_PARAMETERS, OTF2_CommRef team, uint32_t creator,
                                   uint32_t generation)
{
    struct location *location = data;
    if (!location_advance(location, tick))
        return OTF2_CALLBACK_INTERRUPT;
    uint64_t task = task_key(location, team, creator, generation);
    if (location->is_in_task && location->run.task == task)
        return OTF2_CALLBACK_SUCCESS;
    tasks_suspend(location);
    location->is_in_task = generation != 0;
    if (location->is_in_task)
        location->run = (struct task_run){.task = task,
                                          .time.from = location->now,
                                          .thread = location->row.thread,
                                          .depth = (uint32_t)location->depth};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_complete(EVENT_PARAMETERS, OTF2_CommRef team, uint32_t creator,
                                     uint32_t generation)
{
    struct location *location = data;
    if (location->is_in_task && location->run.task == task_key(location, team, creator, generation))
        location->run.is_complete = true;
    return OTF2_CALLBACK_SUCCESS;
}

/* The records of OTF2 1.0 have the creator and the generation in one number. */
static OTF2_CallbackCode on_old_switch(EVENT_PARAMETERS, uint64_t task)
{
    return on_switch(id, tick, position, data, list, 0, (uint32_t)(task >> 32), (uint32_t)task);
}

static OTF2_CallbackCode on_old_complete(EVENT_PARAMETERS, uint64_t task)
{
    return on_complete(id, tick, position, data, list, 0, (uint32_t)(task >> 32), (uint32_t)task);
}

void tasks_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback(callbacks, on_switch);
    OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback(callbacks, on_complete);
    OTF2_EvtReaderCallbacks_SetOmpTaskSwitchCallback(callbacks, on_old_switch);
    OTF2_EvtReaderCallbacks_SetOmpTaskCompleteCallback(callbacks, on_old_complete);
}

/* A task that still runs keeps its regions open, like the thread's own. */
void tasks_finish(struct location *location)
{
    end_run(location);
    free(location->steps.items);
}
#endif
