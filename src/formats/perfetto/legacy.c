/* Events from Chrome's older macros, which have the phases of Chrome JSON. */
#include "layup/trace/attributes.h"
#include "reader.h"

enum { PHASE = 2, DURATION, UNSCOPED_ID = 6, ID_SCOPE, BIND_ID, LOCAL_ID = 10, GLOBAL_ID };
enum { BINDS_TO_ENCLOSING = 12, FLOW_DIRECTION };

/* What ties an async interval's events together, or a flow's. */
static uint64_t chain_of(struct reader *reader, const struct track_event *event)
{
    uint64_t seed = text_hash(event_category(reader, event), sink_file_key(reader->sink));
    seed = text_hash(protobuf_find(event->legacy, ID_SCOPE).bytes, seed);
    struct protobuf local = protobuf_find(event->legacy, LOCAL_ID);
    if (local.number)
        return hash_number(local.value, hash_number((uint64_t)event->track->pid, seed));
    return hash_number(protobuf_find(event->legacy, UNSCOPED_ID).value |
                           protobuf_find(event->legacy, GLOBAL_ID).value,
                       seed);
}

static void add_async(struct reader *reader, const struct track_event *event, bool begins)
{
    uint32_t lanes = sink_lanes(reader->sink, track_process(reader, event->track), TEXT("async"));
    struct text name = event_name(reader, event);
    uint64_t chain = chain_of(reader, event);
    struct boundary boundary = {event->time, chain,
                                begins || name.size ? text_hash(name, chain) | 1 : 0,
                                reader->packet_count};
    struct detail detail = {.attributes = event->attributes};
    if (begins)
        sink_named_begin(reader->sink, lanes, event_kind(reader, event), boundary, &detail);
    else
        sink_named_end(reader->sink, lanes, boundary, &detail);
}

static void add_flow_point(struct reader *reader, const struct track_event *event, uint64_t key,
                           enum end_role role, bool binds_next)
{
    struct arrow_end end = {.key = key,
                            .role = role,
                            .type = ARROW_FLOW,
                            .thread = event_point_thread(reader, event),
                            .kind = event_kind(reader, event),
                            .time = event->time,
                            .binds_next = binds_next};
    sink_arrow_end(reader->sink, &end);
}

static void add_flow_phase(struct reader *reader, const struct track_event *event,
                           enum end_role role)
{
    uint64_t chain = chain_of(reader, event);
    add_flow_point(reader, event, text_hash(event_name(reader, event), chain), role,
                   role == END_CHAIN_FINISH &&
                       !protobuf_find(event->legacy, BINDS_TO_ENCLOSING).value);
}

static void add_bound_flow(struct reader *reader, const struct track_event *event)
{
    static const enum end_role roles[] = {END_CHAIN_FINISH, END_CHAIN_START, END_CHAIN_STEP};
    uint64_t direction = protobuf_find(event->legacy, FLOW_DIRECTION).value;
    uint64_t id = protobuf_find(event->legacy, BIND_ID).value;
    if (direction >= 1 && direction <= COUNT_OF(roles))
        add_flow_point(reader, event, hash_number(id, ~sink_file_key(reader->sink)),
                       roles[direction - 1], false);
}

static void add_samples(struct reader *reader, const struct track_event *event)
{
    struct buffer series = {0}, number = {0}, *name = &reader->words;
    uint32_t process = track_process(reader, event->track);
    double value;
    for (struct text rest = event->attributes; attributes_next(&rest, &series, &number);) {
        if (!parse_real(buffer_text(&number), &value))
            continue;
        buffer_clear(name);
        buffer_add_text(name, event_name(reader, event));
        if (!text_is(buffer_text(&series), "value"))
            buffer_printf(name, " %s", buffer_string(&series));
        sink_sample(reader->sink, sink_counter(reader->sink, process, NO_ID, buffer_text(name)),
                    event->time, value);
    }
    buffer_free(&series);
    buffer_free(&number);
}

static void add_whole(struct reader *reader, const struct track_event *event)
{
    uint64_t microseconds = protobuf_find(event->legacy, DURATION).value;
    if (microseconds > TIME_LIMIT / 1000) {
        reader_warn(reader, "skipped an event whose duration is negative");
        return;
    }
    sink_interval(reader->sink, track_thread(reader, event->track), event_kind(reader, event),
                  (struct range){event->time, event->time + (int64_t)microseconds * 1000},
                  &(struct detail){.attributes = event->attributes});
}

static bool is_among(uint64_t phase, const char *phases)
{
    return phase > 0 && phase < 128 && strchr(phases, (int)phase);
}

static void read_phase(struct reader *reader, const struct track_event *event, uint64_t phase)
{
    bool writes = reader->pass != PASS_SURVEY;
    if (phase == 'B')
        track_begin(reader, event, writes ? event_kind(reader, event) : 0);
    else if (phase == 'E')
        track_end(reader, event);
    else if (!writes)
        return;
    else if (phase == 'X')
        add_whole(reader, event);
    else if (is_among(phase, "bSeF"))
        add_async(reader, event, is_among(phase, "bS"));
    else if (is_among(phase, "stf"))
        add_flow_phase(reader, event,
                       phase == 's'   ? END_CHAIN_START
                       : phase == 't' ? END_CHAIN_STEP
                                      : END_CHAIN_FINISH);
    else if (phase == 'C')
        add_samples(reader, event);
    else if (is_among(phase, "iIRnTp"))
        sink_instant(reader->sink, event_point_thread(reader, event), event_kind(reader, event),
                     event->time, &(struct detail){.attributes = event->attributes});
    else if (!is_among(phase, "MPNODvVc()="))
        reader_warn(reader, "skipped an event of an unknown type");
}

void read_legacy_event(struct reader *reader, const struct track_event *event)
{
    if (event->packet->type == TYPE_NONE)
        read_phase(reader, event, protobuf_find(event->legacy, PHASE).value);
    if (reader->pass != PASS_SURVEY)
        add_bound_flow(reader, event);
}
