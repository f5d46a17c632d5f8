/* Track events become intervals, instants, samples and arrows. */
#include "reader.h"

struct text event_name(const struct reader *reader, const struct track_event *event)
{
    if (event->packet->name.size || !event->name_id)
        return event->packet->name;
    uint32_t name = sequence_string(reader->sequence, INTERNED_NAME, event->name_id);
    if (name == NO_ID)
        reader_warn(reader, "an event's name was in a packet that was lost");
    return string_at(reader, name);
}

static void add_category(struct buffer *list, struct text category)
{
    if (list->size > NAME_LIMIT)
        return;
    buffer_add_string(list, list->size && category.size ? "," : "");
    buffer_add_text(list, category);
}

static struct text interned_category(const struct reader *reader, uint64_t id)
{
    return string_at(reader, sequence_string(reader->sequence, INTERNED_CATEGORY, id));
}

struct text event_category(struct reader *reader, const struct track_event *event)
{
    const struct packet *packet = event->packet;
    if (!(packet->traits & HAS_CATEGORY_LIST))
        return packet->category_id ? interned_category(reader, packet->category_id) : TEXT("");
    buffer_clear(&reader->words);
    struct protobuf field = protobuf_of(protobuf_find(packet->bytes, PACKET_EVENT).bytes);
    while (protobuf_next(&field)) {
        struct cursor ids = cursor_over(field.bytes, LITTLE_END_FIRST);
        while (field.number == EVENT_CATEGORY_ID && cursor_left(&ids))
            add_category(&reader->words, interned_category(reader, cursor_varint(&ids)));
        if (field.number == EVENT_CATEGORY)
            add_category(&reader->words, field.bytes);
    }
    return buffer_text(&reader->words);
}

uint32_t event_kind(struct reader *reader, const struct track_event *event)
{
    const struct packet *packet = event->packet;
    bool is_interned = !packet->name.size && !(packet->traits & HAS_CATEGORY_LIST) &&
                       (event->name_id | packet->category_id) <= UINT32_MAX;
    uint64_t key = packet->category_id << 32 | event->name_id;
    uint32_t kind = is_interned ? map_get(&reader->sequence->kinds, key) : NO_ID;
    if (kind != NO_ID)
        return kind;
    struct text name = event_name(reader, event);
    kind = sink_named_kind(reader->sink, name.size ? name : TEXT("(unnamed)"),
                           event_category(reader, event), NO_CPU);
    if (is_interned && name.size)
        map_put(&reader->sequence->kinds, key, kind);
    return kind;
}

/* Lanes are dealt out only later, so what happens at a point of one goes to the writer's thread. */
uint32_t event_point_thread(struct reader *reader, const struct track_event *event)
{
    uint32_t thread = track_thread(reader, event->track);
    return event->track->shares_lanes && reader->sequence->track
               ? track_thread(reader, reader->sequence->track)
               : thread;
}

static void add_flows(struct reader *reader, const struct track_event *event)
{
    for (struct protobuf field = protobuf_of(event->bytes); protobuf_next(&field);) {
        bool is_old = field.number == EVENT_OLD_FLOW || field.number == EVENT_OLD_FLOW_STOP;
        bool stops = field.number == EVENT_FLOW_STOP || field.number == EVENT_OLD_FLOW_STOP;
        if (!is_old && !stops && field.number != EVENT_FLOW)
            continue;
        struct arrow_end end = {
            .role = stops ? END_TRAIL_STOP : END_TRAIL_STEP,
            .type = ARROW_FLOW,
            .thread = event_point_thread(reader, event),
            .kind = sink_named_kind(reader->sink, TEXT("flow"), TEXT(""), NO_CPU),
            .time = event->time,
        };
        bool are_varints = field.type == WIRE_SIZED ? is_old : field.type == WIRE_VARINT;
        for (struct cursor ids = cursor_over(field.bytes, LITTLE_END_FIRST); cursor_left(&ids);) {
            end.key = hash_number(are_varints ? cursor_varint(&ids) : cursor_u64(&ids),
                                  sink_file_key(reader->sink));
            if (!ids.failed)
                sink_arrow_end(reader->sink, &end);
        }
    }
}

/* The steps of an incremental counter add up within one sequence. */
static double add_step(struct sequence *sequence, const struct track *track, double step)
{
    uint32_t place = map_get(&sequence->total_places, track->uuid);
    if (place == NO_ID) {
        place = (uint32_t)sequence->totals.count;
        map_put(&sequence->total_places, track->uuid, place);
        ARRAY_PUSH(&sequence->totals, 0);
    }
    return sequence->totals.items[place] += step;
}

static void add_sample(struct reader *reader, const struct track_event *event)
{
    struct track *track = event->track;
    struct protobuf real = protobuf_find(event->bytes, EVENT_DOUBLE);
    double value = real.number ? protobuf_double(&real)
                               : (double)(int64_t)protobuf_find(event->bytes, EVENT_INTEGER).value;
    if (track->is_incremental)
        value = add_step(reader->sequence, track, value);
    sink_sample(reader->sink, track_counter(reader, track, event_name(reader, event)), event->time,
                track->multiplier ? value * (double)track->multiplier : value);
}

/* Takes what the packet's own members lack. Old events have their time in microseconds. */
static bool read_more(struct reader *reader, struct track_event *event, uint64_t *old_time)
{
    enum { LEGACY_NAME_ID = 1, LEGACY_PID = 18, LEGACY_TID };
    bool has_old_time = false;
    event->bytes = protobuf_find(event->packet->bytes, PACKET_EVENT).bytes;
    buffer_clear(&reader->attributes);
    for (struct protobuf field = protobuf_of(event->bytes); protobuf_next(&field);) {
        if (field.number == EVENT_ARGUMENT)
            add_argument(reader, field.bytes, &reader->attributes);
        else if (field.number == EVENT_LEGACY)
            event->legacy = field.bytes;
        else if (field.number == EVENT_OLD_TIME_STEP)
            *old_time = reader->sequence->old_time += field.value;
        else if (field.number == EVENT_OLD_TIME)
            *old_time = field.value;
        has_old_time |= field.number == EVENT_OLD_TIME_STEP || field.number == EVENT_OLD_TIME;
    }
    event->attributes = buffer_text(&reader->attributes);
    if (!event->name_id)
        event->name_id = protobuf_find(event->legacy, LEGACY_NAME_ID).value;
    struct protobuf pid = protobuf_find(event->legacy, LEGACY_PID);
    struct protobuf tid = protobuf_find(event->legacy, LEGACY_TID);
    if ((pid.number || tid.number) && !(event->packet->traits & HAS_TRACK))
        event->track = track_of_thread(reader, pid.number ? (int64_t)pid.value : event->track->pid,
                                       (int64_t)(tid.number ? tid.value : pid.value));
    return has_old_time;
}

static bool find_time(struct reader *reader, struct track_event *event, uint64_t timestamp,
                      uint32_t clock)
{
    uint64_t old_time = 0;
    if (event->packet->traits & HAS_MORE_EVENT && read_more(reader, event, &old_time))
        return reader_time(reader, CLOCK_ID_MONOTONIC, old_time * 1000, &event->time);
    if (event->packet->traits & HAS_TIMESTAMP)
        return reader_accept_time(reader, clock, timestamp, &event->time);
    reader_warn(reader, "skipped an event that has no time");
    return false;
}

void read_track_event(struct reader *reader, const struct packet *packet, uint64_t timestamp,
                      uint32_t clock)
{
    struct track_event event = {
        .packet = packet, .name_id = packet->name_id, .track = reader->sequence->track};
    if (packet->traits & HAS_TRACK || !event.track)
        event.track = track_of(reader, packet->track);
    if (!find_time(reader, &event, timestamp, clock))
        return;

    bool writes = reader->pass != PASS_SURVEY;
    if (packet->type == TYPE_BEGIN) {
        if (event.attributes.size && read_rocprof_begin(reader, &event))
            return;
        track_begin(reader, &event, writes ? event_kind(reader, &event) : 0);
    } else if (packet->type == TYPE_END) {
        track_end(reader, &event);
    } else if (packet->type == TYPE_INSTANT || packet->type == TYPE_STATE) {
        if (writes && (packet->type == TYPE_INSTANT || event.name_id || packet->name.size))
            sink_instant(reader->sink, event_point_thread(reader, &event),
                         event_kind(reader, &event), event.time,
                         &(struct detail){.attributes = event.attributes});
    } else if (packet->type == TYPE_COUNTER && writes) {
        add_sample(reader, &event);
    } else if (packet->type != TYPE_NONE || !event.legacy.size) {
        reader_warn(reader, "skipped an event of an unknown type");
    }
    if (event.legacy.size)
        read_legacy_event(reader, &event);
    if (event.bytes.size && writes)
        add_flows(reader, &event);
}
