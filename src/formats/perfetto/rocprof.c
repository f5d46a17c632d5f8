/* rocprofv3 writes plain track events, whose arguments tell of devices and launches. It puts out
 * one kind of call after another, so a begin's own length is safer than pairing by time. */
#include "layup/trace/attributes.h"
#include "reader.h"

static bool number_in(const struct track_event *event, const char *name, int64_t *number)
{
    return parse_integer(attributes_find(event->attributes, name), number);
}

/* One track may hold a stream's work on several GPUs. An agent is "Agent-2", "GPU-0" or a number.
 */
static uint32_t stream_of(struct reader *reader, struct track *track, struct text agent)
{
    uint64_t key = text_hash(agent, track->uuid);
    uint32_t thread = map_get(&reader->device_threads, key);
    if (thread != NO_ID)
        return thread;
    uint32_t process = track_process(reader, track);
    struct text name = string_at(reader, track->name), type = TEXT("Agent");
    if (agent.size && !is_digit(agent.data[0]))
        type = text_split(&agent, '-');
    struct buffer *words = &reader->words;
    buffer_clear(words);
    buffer_printf(words, "%.*s %.*s", TEXT_ARGS(type), TEXT_ARGS(agent));
    size_t device_size = words->size;
    buffer_printf(words, " %.*s", TEXT_ARGS(name));
    thread = sink_thread(reader->sink, process, buffer_text(words));
    sink_set_device(reader->sink, thread, text_trim((struct text){words->data, device_size}));
    sink_name_thread(reader->sink, thread, name);
    map_put(&reader->device_threads, key, thread);
    return thread;
}

static struct text agent_of(const struct reader *reader, const struct track_event *event,
                            bool is_copy)
{
    bool is_from_device = text_ends(event_name(reader, event), "DEVICE_TO_HOST");
    return attributes_find(event->attributes, !is_copy         ? "agent"
                                              : is_from_device ? "src_agent"
                                                               : "dst_agent");
}

bool read_rocprof_begin(struct reader *reader, const struct track_event *event)
{
    int64_t begin, end, correlation, bytes;
    if (!text_starts(event->attributes, "\"begin_ns\":") || !number_in(event, "begin_ns", &begin) ||
        !number_in(event, "end_ns", &end) || !number_in(event, "corr_id", &correlation) ||
        begin < 0 || end < begin || end > TIME_LIMIT)
        return false;
    event->track->needless_ends++;
    if (reader->pass == PASS_SURVEY)
        return true;

    struct text category = event_category(reader, event);
    bool is_copy = text_is(category, "memory_copy");
    bool is_work = is_copy || text_is(category, "kernel_dispatch");
    uint32_t thread = is_work ? stream_of(reader, event->track, agent_of(reader, event, is_copy))
                              : track_thread(reader, event->track);
    struct detail detail = {.attributes = event->attributes};
    detail_set(&detail, FIELD_CORRELATION, correlation);
    struct arrow_end launch = {
        .key = hash_number((uint64_t)correlation, hash_number(track_process(reader, event->track),
                                                              sink_file_key(reader->sink))),
        .role = is_work ? END_FAN_TARGET : END_FAN_SOURCE,
        .type = ARROW_LAUNCH,
        .thread = thread,
        .kind = sink_named_kind(reader->sink, TEXT("launch"), TEXT(""), NO_CPU),
        .time = event->time,
        .detail = detail,
    };
    if (correlation)
        sink_arrow_end(reader->sink, &launch);
    if (number_in(event, "copy_bytes", &bytes))
        detail_set(&detail, FIELD_BYTES, bytes);
    sink_interval(reader->sink, thread, event_kind(reader, event),
                  (struct range){event->time, event->time + (end - begin)}, &detail);
    return true;
}
