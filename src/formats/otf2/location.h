/* One location while its events are read. regions.c, tasks.c, messages.c and metrics.c each take
 * some of them, with a `struct location` as the callbacks' data. */
#ifndef LAYUP_FORMATS_OTF2_LOCATION_H
#define LAYUP_FORMATS_OTF2_LOCATION_H
#include "layup/base/buffer.h"
#include "rows.h"
#include "task_log.h"

#ifdef LAYUP_HAVE_OTF2
/* What every event's callback starts with. The library decides their parameters. */
#define EVENT_PARAMETERS                                                     \
    OTF2_LocationRef id, OTF2_TimeStamp tick, uint64_t position, void *data, \
        OTF2_AttributeList *list
#pragma GCC diagnostic ignored "-Wunused-parameter"

struct open_region {
    OTF2_RegionRef region;
    uint32_t kind;
    int64_t begin;
    struct detail detail; /* its typed fields */
    unsigned mixed;       /* the fields on which its messages disagree */
    struct buffer attributes;
};

/* Zeroed apart from its first four members, it is ready. */
struct location {
    const struct definitions *definitions;
    struct location_row row;
    struct sink *sink;
    struct task_log *task_log;

    OTF2_TimeStamp latest_tick;
    int64_t now; /* the time of the event at hand */

    ARRAY(struct open_region) open; /* those past `depth` only keep their memory */
    size_t depth;
    uint64_t searched; /* open regions that Leaves have looked past */
    struct map kinds;  /* by region */

    struct task_run run; /* of the explicit task at hand, if `is_in_task` */
    bool is_in_task;
    task_steps steps; /* that run's */

    ARRAY(struct request) requests;
    struct map requests_by_id;
    struct map remote_groups; /* by intercommunicator */

    ARRAY(struct metric_series) series;
    struct map series_places; /* by metric and member */
};

static inline bool ticks_to_time(const struct definitions *definitions, OTF2_TimeStamp tick,
                                 int64_t *time)
{
    int64_t ticks = (int64_t)(tick - definitions->first_tick);
    int64_t rate = (int64_t)definitions->ticks_per_second;
    double seconds_limit = (double)TIME_LIMIT / NS_PER_SECOND;
    double size = ticks < 0 ? -(double)ticks : (double)ticks;
    if (size > seconds_limit * (double)rate)
        return false;
    *time = rate == NS_PER_SECOND ? ticks : scale_down(ticks, NS_PER_SECOND, rate);
    return true;
}

/* Sets `now`. False if reading must stop, since only damage makes a location's time go back. */
static inline bool location_advance(struct location *location, OTF2_TimeStamp tick)
{
    if (tick < location->latest_tick || !ticks_to_time(location->definitions, tick, &location->now))
        return false;
    location->latest_tick = tick;
    return true;
}

static inline struct open_region *location_innermost(struct location *location) /* or NULL */
{
    return location->depth ? &location->open.items[location->depth - 1] : NULL;
}

/* Writes the open region at `index` as ending now. */
void regions_write(struct location *location, size_t index, uint32_t kind);

/* Ends the run of the explicit task at hand, if any, and goes back to the thread's own regions. */
void tasks_suspend(struct location *location);
/* Takes a Leave of a region that the task at hand entered in an earlier run. */
void tasks_leave_earlier(struct location *location, uint32_t kind);

void regions_listen(OTF2_EvtReaderCallbacks *callbacks);
void tasks_listen(OTF2_EvtReaderCallbacks *callbacks);
void messages_listen(OTF2_EvtReaderCallbacks *callbacks);
void metrics_listen(OTF2_EvtReaderCallbacks *callbacks);

/* Each writes what is still open, and frees its members of the location. */
void tasks_finish(struct location *location);
void regions_finish(struct location *location);
void messages_finish(struct location *location);
void metrics_finish(struct location *location);
#endif
#endif
