/* Applies each packet to the state of its sequence, and passes its content on. */
#include "reader.h"

#include <stdatomic.h>

enum { INTERNED_ID = 1, INTERNED_TEXT };

void reader_warn(const struct reader *reader, const char *what)
{
    if (reader->pass != PASS_SURVEY)
        sink_warn(reader->sink, AT_BYTE, reader->at, "%s", what);
}

void reader_ask_again(struct reader *reader)
{
    struct error cause;
    fail(&cause, "its events are out of order");
    atomic_store(reader->reading->asks_again, true);
    sink_stop_in_file(reader->sink, cause);
    reader->has_stopped = true;
}

bool reader_accept_time(struct reader *reader, uint32_t clock, uint64_t timestamp, int64_t *time)
{
    *time = (int64_t)timestamp;
    if (clock != reader->first_clock) {
        if (clock_is_own(clock)) {
            reader_warn(reader, "skipped an event whose clock was lost or never described");
            return false;
        }
        if (clock != reader->clocks.main && reader->pass == PASS_QUICK) {
            reader_ask_again(reader); /* its snapshot may still come */
            return false;
        }
        if (reader->first_clock)
            reader_warn(reader,
                        "an event's clock is not tied to the others; took its time as it is");
        else
            reader->first_clock = clock;
        reader->clocks.is_main_fixed = true;
    }
    if (*time < -TIME_LIMIT || *time > TIME_LIMIT) {
        reader_warn(reader, "skipped an event that lies more than 127 years from zero");
        return false;
    }
    reader->last_time = MAX(reader->last_time, *time);
    return true;
}

bool reader_time(struct reader *reader, uint32_t clock, uint64_t timestamp, int64_t *time)
{
    clock = clocks_convert(&reader->clocks, &reader->sequence->clocks, clock, &timestamp);
    return reader_accept_time(reader, clock, timestamp, time);
}

static uint64_t string_key(enum interned table, uint64_t id)
{
    return hash_number(id, table);
}

uint32_t sequence_string(const struct sequence *sequence, enum interned table, uint64_t id)
{
    return map_get(&sequence->strings, string_key(table, id));
}

static void read_interned(struct reader *reader, struct text interned)
{
    struct sequence *sequence = reader->sequence;
    for (struct protobuf field = protobuf_of(interned); protobuf_next(&field);) {
        if (field.number > INTERNED_ARGUMENT_NAME && field.number != INTERNED_ARGUMENT_TEXT)
            continue;
        uint64_t key = string_key(field.number, protobuf_find(field.bytes, INTERNED_ID).value);
        uint32_t string =
            names_add(&reader->strings, protobuf_find(field.bytes, INTERNED_TEXT).bytes);
        uint32_t before = map_get(&sequence->strings, key);
        if (before != NO_ID && before != string)
            map_free(&sequence->kinds);
        map_put(&sequence->strings, key, string);
    }
}

static void read_defaults(struct reader *reader, struct text defaults)
{
    struct protobuf track = protobuf_find(protobuf_find(defaults, PACKET_EVENT).bytes, EVENT_TRACK);
    reader->sequence->clock = (uint32_t)protobuf_find(defaults, PACKET_CLOCK).value;
    if (track.number)
        reader->sequence->track = track_of(reader, track.value);
}

static void clear_state(struct sequence *sequence)
{
    map_free(&sequence->strings);
    map_free(&sequence->kinds);
    map_free(&sequence->total_places);
    sequence->totals.count = 0;
    sequence->clock = 0;
    sequence->track = NULL;
    sequence->is_whole = true;
}

void sequences_free(struct reader *reader)
{
    for (size_t i = 0; i < reader->sequences.count; i++) {
        struct sequence *sequence = reader->sequences.items[i];
        clear_state(sequence);
        free(sequence->totals.items);
        free(sequence->clocks.items);
        free(sequence);
    }
    free(reader->sequences.items);
    memset(&reader->sequences, 0, sizeof reader->sequences);
    map_free(&reader->sequence_places);
    memset(reader->recent_sequences, 0, sizeof reader->recent_sequences);
    reader->sequence = NULL;
}

static struct sequence *sequence_of(struct reader *reader, uint32_t id)
{
    uint32_t place = map_get(&reader->sequence_places, id);
    if (place != NO_ID)
        return reader->sequences.items[place];
    if (reader->sequences.count == THREAD_LIMIT) {
        sink_stop_at_limit(reader->sink, THREAD_LIMIT, "sequences of packets");
        reader->has_stopped = true;
    }
    struct sequence *sequence = xcalloc(1, sizeof *sequence);
    sequence->id = id;
    map_put(&reader->sequence_places, id, (uint32_t)reader->sequences.count);
    ARRAY_PUSH(&reader->sequences, sequence);
    return sequence;
}

static void read_statistics(struct reader *reader, struct text statistics)
{
    enum { BUFFER = 1, CHUNKS_OVERWRITTEN = 3, CHUNKS_DISCARDED = 18 };
    for (struct protobuf field = protobuf_of(statistics); protobuf_next(&field);)
        reader->has_overflowed |=
            field.number == BUFFER && (protobuf_find(field.bytes, CHUNKS_OVERWRITTEN).value ||
                                       protobuf_find(field.bytes, CHUNKS_DISCARDED).value);
}

/* What must be known before the packet's content. False if that is to be left out. */
static bool read_setting(struct reader *reader, const struct packet *packet)
{
    bool follows_loss = false, is_first = !reader->sequence->has_begun;
    uint64_t machine = 0;
    for (struct protobuf field = protobuf_of(packet->bytes); protobuf_next(&field);) {
        if (field.number == PACKET_INTERNED)
            read_interned(reader, field.bytes);
        else if (field.number == PACKET_DEFAULTS)
            read_defaults(reader, field.bytes);
        else if (field.number == PACKET_MACHINE)
            machine = field.value;
        follows_loss |= field.number == PACKET_FOLLOWS_LOSS && field.value;
        is_first |= field.number == PACKET_IS_FIRST && field.value;
    }
    if (follows_loss && !is_first)
        reader_warn(reader, "the recorder lost packets; record with a larger buffer");
    if (follows_loss && !(packet->traits & CLEARS_STATE))
        reader->sequence->is_whole = false;
    if (reader->packet_count == 1)
        reader->machine = machine;
    if (machine && machine != reader->machine)
        reader_warn(reader, "skipped a packet from a further machine");
    return !machine || machine == reader->machine;
}

static void read_old_thread(struct reader *reader, struct text descriptor)
{
    enum { REFERENCE_TIME = 6 };
    reader->sequence->track = tracks_describe_thread(reader, descriptor);
    reader->sequence->old_time = protobuf_find(descriptor, REFERENCE_TIME).value;
}

static void count_unused(const struct reader *reader, uint32_t field)
{
    static const struct {
        uint32_t field;
        const char *warning;
    } unused[] = {
        {7, "left out a reading of the system's statistics"},
        {9, "left out a reading of processes' statistics"},
        {37, "left out a heap profile"},
        {38, "left out a reading of the battery"},
        {39, "left out a batch of log lines"},
        {40, "left out a reading of the power rails"},
        {52, "left out a reading of a GPU's counters"},
        {53, "left out a GPU's render stage"},
        {54, "left out a batch of stack samples"},
        {66, "left out a stack sample"},
        {76, "left out an event of the frame timeline"},
    };
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (unused[i].field == field)
            reader_warn(reader, unused[i].warning);
}

static void read_content(struct reader *reader, const struct packet *packet)
{
    for (struct protobuf field = protobuf_of(packet->bytes); protobuf_next(&field);) {
        if (field.number == PACKET_TRACK && reader->pass != PASS_CAREFUL)
            tracks_describe(reader, field.bytes);
        else if (field.number == PACKET_SNAPSHOT)
            clocks_add_snapshot(&reader->clocks, &reader->sequence->clocks, field.bytes);
        else if (field.number == PACKET_KERNEL_EVENTS && reader->pass != PASS_SURVEY)
            kernel_read_bundle(reader, field.bytes);
        else if (field.number == PACKET_PROCESS_TREE)
            tasks_read_tree(reader, field.bytes);
        else if (field.number == PACKET_OLD_PROCESS)
            tracks_describe_process(reader, field.bytes);
        else if (field.number == PACKET_OLD_THREAD)
            read_old_thread(reader, field.bytes);
        else if (field.number == PACKET_SYSTEM)
            kernel_read_system(reader, field.bytes);
        else if (field.number == PACKET_STATISTICS)
            read_statistics(reader, field.bytes);
        else if (field.number == PACKET_DEFLATED || field.number == PACKET_ZSTD)
            read_compressed(reader, field.number, field.bytes);
        else
            count_unused(reader, field.number);
    }
}

void reader_take(struct reader *reader, const struct packet *packet)
{
    uint32_t traits = packet->traits;
    reader->packet_count++;
    if (traits & IS_DAMAGED) {
        reader_warn(reader, "skipped a packet that cannot be read");
        return;
    }
    struct sequence **recent = &reader->recent_sequences[(uint8_t)packet->sequence];
    if (!*recent || (*recent)->id != packet->sequence)
        *recent = sequence_of(reader, packet->sequence);
    struct sequence *sequence = reader->sequence = *recent;
    if (traits & CLEARS_STATE)
        clear_state(sequence);
    if (traits & HAS_MORE && !read_setting(reader, packet))
        return;
    sequence->has_begun = true;

    /* A packet of any kind moves an incremental clock on. */
    uint64_t timestamp = packet->timestamp;
    uint32_t clock = packet->clock ? packet->clock : sequence->clock;
    if (!clock)
        clock = CLOCK_ID_BOOT;
    if (clock != reader->clocks.main && traits & HAS_TIMESTAMP)
        clock = clocks_convert(&reader->clocks, &sequence->clocks, clock, &timestamp);

    if (traits & HAS_EVENT && traits & NEEDS_STATE && !sequence->is_whole)
        reader_warn(reader,
                    "skipped an event whose names and times were in packets that were lost");
    else if (traits & HAS_EVENT)
        read_track_event(reader, packet, timestamp, clock);
    else if (traits & HAS_MORE)
        read_content(reader, packet);
}
