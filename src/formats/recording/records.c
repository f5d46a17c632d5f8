/* A recording's records, but for messages. Each function reads what follows its record's type, and
 * does nothing if that is cut short. */
#include "reader.h"

#include <inttypes.h>
#include <stdio.h>

static struct text read_text(struct cursor *cursor)
{
    return cursor_bytes(cursor, cursor_varint(cursor));
}

/* ---- States ---- */

static struct recorded_state *add_state(struct recording_reader *reader, uint64_t number,
                                        struct text name, struct text category)
{
    struct recorded_state state = {
        .name = text_of(arena_copy(&reader->arena, name)),
        .kind = {sink_state(reader->sink, name), sink_category(reader->sink, category), NO_CPU, 0},
        .kind_id = NO_ID,
        .counter = NO_ID,
        .holds_code = text_is(name, PARALLEL_STATE) || text_is(name, TASK_STATE),
        .starts_running = text_is(category, "MPI") || text_is(name, THREAD_START_STATE),
        .ends_running = text_is(name, "MPI_Finalize") || text_is(name, THREAD_END_STATE),
    };
    ARRAY_PUSH(&reader->states, state);
    map_put(&reader->state_places, number, (uint32_t)reader->states.count - 1);
    return &reader->states.items[reader->states.count - 1];
}

static bool read_state(struct recording_reader *reader, struct recorded_thread *thread,
                       struct cursor *cursor)
{
    (void)thread;
    uint64_t number = cursor_varint(cursor), colour = cursor_varint(cursor);
    struct text name = read_text(cursor), category = read_text(cursor);
    if (cursor->failed || map_get(&reader->state_places, number) != NO_ID)
        return !cursor->failed;
    const struct recorded_state *state = add_state(reader, number, name, category);
    if (colour <= 0xffffff)
        sink_colour_state(reader->sink, state->kind.state, (uint32_t)colour);
    return true;
}

/* NULL if the cursor has failed. */
static struct recorded_state *state_numbered(struct recording_reader *reader, uint64_t number,
                                             const struct cursor *cursor)
{
    if (cursor->failed)
        return NULL;
    uint32_t place = map_get(&reader->state_places, number);
    if (place != NO_ID)
        return &reader->states.items[place];
    sink_warn(reader->sink, AT_NOWHERE, 0, "a state's name is lost; it goes by its number");
    return add_state(reader, number,
                     text_of(arena_printf(&reader->arena, "state %" PRIu64, number)), TEXT(""));
}

static uint32_t kind_on(struct recording_reader *reader, struct recorded_state *state, int32_t cpu)
{
    if (state->kind_id == NO_ID || state->kind.cpu != cpu) {
        state->kind.cpu = cpu;
        state->kind_id = sink_kind(reader->sink, state->kind);
    }
    return state->kind_id;
}

/* ---- Intervals ---- */

static int64_t take_step(struct recording_reader *reader, struct recorded_thread *thread,
                         uint64_t step, struct cursor *cursor)
{
    cursor->failed |= step > (uint64_t)(RECORDED_TIME_LIMIT - thread->time);
    if (!cursor->failed)
        thread->time += (int64_t)step;
    return without_drift(reader, thread->time);
}

bool recording_hide_calls(struct recorded_thread *thread, uint64_t count)
{
    if (count > DEPTH_LIMIT - thread->depth)
        return false;
    thread->depth += (uint32_t)count;
    return true;
}

static bool read_begin(struct recording_reader *reader, struct recorded_thread *thread,
                       struct cursor *cursor)
{
    uint64_t number = cursor_varint(cursor);
    int64_t before = thread->time, time = take_step(reader, thread, cursor_varint(cursor), cursor);
    struct recorded_state *state = state_numbered(reader, number, cursor);
    if (!state || thread->depth == DEPTH_LIMIT)
        return false;
    recording_fill(reader, thread, (struct range){before, thread->time}, number);
    thread->is_running = (thread->is_running || state->starts_running) && !state->ends_running;
    thread->latest_call = 0;
    struct recorded_call call = {.kind = kind_on(reader, state, thread->cpu),
                                 .depth = thread->depth++,
                                 .begin = time,
                                 .holds_code = state->holds_code,
                                 .file = NO_ID,
                                 .waker = NO_ID};
    ARRAY_PUSH(&thread->open, call);
    return true;
}

static bool read_end(struct recording_reader *reader, struct recorded_thread *thread,
                     struct cursor *cursor)
{
    int64_t before = thread->time, time = take_step(reader, thread, cursor_varint(cursor), cursor);
    if (cursor->failed || thread->depth == 0)
        return false;
    recording_fill(reader, thread, (struct range){before, thread->time}, 0);
    const struct recorded_call *call = innermost_call(thread);
    thread->depth--;
    if (!call)
        return true;
    thread->open.count--;
    thread->latest_call = call->site ? call->site << 32 : call->kind;
    struct detail detail = recording_detail(reader, call);
    sink_nested_interval(reader->sink, thread->id, call->kind, (struct range){call->begin, time},
                         call->depth, &detail);
    recording_add_wake_up(reader, thread, call);
    return true;
}

static bool read_fields(struct recording_reader *reader, struct recorded_thread *thread,
                        struct cursor *cursor)
{
    (void)reader;
    static const enum field in_order[] = {FIELD_COMMUNICATOR, FIELD_ROOT, FIELD_PEER, FIELD_TAG,
                                          FIELD_BYTES};
    uint64_t present = cursor_varint(cursor);
    if (thread->depth == 0 || present >> COUNT_OF(in_order))
        return false;
    struct recorded_call *call = innermost_call(thread);
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        int64_t value = present >> i & 1 ? cursor_signed(cursor) : 0;
        if (call && present >> i & 1 && !cursor->failed)
            detail_set(&call->detail, in_order[i], value);
    }
    return !cursor->failed;
}

static bool read_polls(struct recording_reader *reader, struct recorded_thread *thread,
                       struct cursor *cursor)
{
    uint64_t number = cursor_varint(cursor), step = cursor_varint(cursor);
    uint32_t length = cursor_u32(cursor), calls = cursor_u32(cursor);
    int64_t before = thread->time;
    struct range time = {.from = take_step(reader, thread, step, cursor)};
    recording_fill(reader, thread, (struct range){before, thread->time}, number);
    thread->latest_call = number << 16;
    time.to = take_step(reader, thread, length, cursor);
    struct recorded_state *state = state_numbered(reader, number, cursor);
    if (!state)
        return false;
    char attributes[32];
    snprintf(attributes, sizeof attributes, "\"calls\":%" PRIu32, calls);
    sink_nested_interval(reader->sink, thread->id, kind_on(reader, state, thread->cpu), time,
                         thread->depth, &(struct detail){.attributes = text_of(attributes)});
    return true;
}

/* ---- Points ---- */

static bool read_point(struct recording_reader *reader, struct recorded_thread *thread,
                       struct cursor *cursor)
{
    bool is_counter = reader->record_type == RECORD_COUNTER;
    uint64_t number = cursor_varint(cursor);
    int64_t time = recording_read_time(reader, thread, cursor);
    double value = is_counter ? cursor_f64(cursor) : 0;
    struct recorded_state *state = state_numbered(reader, number, cursor);
    if (!state)
        return false;
    if (!is_counter) {
        sink_instant(reader->sink, thread->id, kind_on(reader, state, NO_CPU), time, NULL);
        return true;
    }
    if (state->counter == NO_ID)
        state->counter = sink_counter(reader->sink, reader->process, NO_ID, state->name);
    sink_sample(reader->sink, state->counter, time, value);
    return true;
}

/* ---- Devices ---- */

static void add_launch_end(struct recording_reader *reader, enum end_role role, uint32_t thread,
                           int64_t time, uint64_t launch, struct detail *of_interval)
{
    if (reader->launch_kind == NO_ID)
        reader->launch_kind = sink_named_kind(reader->sink, TEXT("launch"), TEXT(""), NO_CPU);
    struct arrow_end end = {
        .key = hash_number(launch, sink_file_key(reader->sink)),
        .role = role,
        .type = ARROW_LAUNCH,
        .thread = thread,
        .kind = reader->launch_kind,
        .time = time,
    };
    detail_set(&end.detail, FIELD_CORRELATION, (int64_t)launch);
    sink_arrow_end(reader->sink, &end);
    if (of_interval)
        detail_set(of_interval, FIELD_CORRELATION, (int64_t)launch);
}

static bool read_launch(struct recording_reader *reader, struct recorded_thread *thread,
                        struct cursor *cursor)
{
    uint64_t launch = cursor_varint(cursor);
    int64_t time = recording_read_time(reader, thread, cursor);
    struct recorded_call *call = innermost_call(thread);
    if (!cursor->failed)
        add_launch_end(reader, END_FAN_SOURCE, thread->id, time, launch,
                       call ? &call->detail : NULL);
    return !cursor->failed;
}

static uint32_t stream_thread(struct recording_reader *reader, int32_t device, int32_t stream)
{
    uint64_t key = (uint64_t)(uint32_t)device << 32 | (uint32_t)stream;
    uint32_t thread = map_get(&reader->stream_threads, key);
    if (thread != NO_ID)
        return thread;
    const char *name = arena_printf(&reader->arena, "GPU %" PRId32, device);
    thread = sink_thread(reader->sink, reader->process,
                         text_of(arena_printf(&reader->arena, "%s stream %" PRId32, name, stream)));
    sink_set_device(reader->sink, thread, text_of(name));
    map_put(&reader->stream_threads, key, thread);
    return thread;
}

static bool read_device_work(struct recording_reader *reader, struct recorded_thread *thread,
                             struct cursor *cursor)
{
    uint64_t number = cursor_varint(cursor);
    int32_t device = (int32_t)cursor_signed(cursor), stream = (int32_t)cursor_signed(cursor);
    int64_t begin = sum_add(thread->time, cursor_signed(cursor));
    int64_t end = sum_add(begin, cursor_signed(cursor));
    uint64_t launch = cursor_varint(cursor);
    const struct recorded_state *state = state_numbered(reader, number, cursor);
    if (!state)
        return false;
    if (!is_recorded_time(begin) || !is_recorded_time(end) || end < begin) {
        sink_warn(reader->sink, AT_NOWHERE, 0, "skipped device work that %s",
                  end < begin ? "ends before it begins" : "is not timed on layup_now()'s clock");
        return true;
    }

    struct kind kind = {state->kind.state, state->kind.category, NO_CPU, 0};
    if (kind.category == 0)
        kind.category = sink_category(reader->sink, TEXT("kernel"));
    struct range time = {without_drift(reader, begin), without_drift(reader, end)};
    uint32_t on = stream_thread(reader, device, stream);
    struct detail detail = {0};
    if (launch)
        add_launch_end(reader, END_FAN_TARGET, on, time.from, launch, &detail);
    sink_interval(reader->sink, on, sink_kind(reader->sink, kind), time, &detail);
    return true;
}

/* ---- Any record ---- */

static bool read_words(struct recording_reader *reader, struct recorded_thread *thread,
                       struct cursor *cursor)
{
    struct text words = read_text(cursor);
    if (cursor->failed)
        return false;
    if (reader->record_type == RECORD_NOTE)
        sink_warn(reader->sink, AT_NOWHERE, 0, "%.*s", TEXT_ARGS(words));
    else
        sink_name_thread(reader->sink, thread->id, words);
    return true;
}

static bool read_hidden(struct recording_reader *reader, struct recorded_thread *thread,
                        struct cursor *cursor)
{
    (void)reader;
    return recording_hide_calls(thread, cursor_varint(cursor)) && !cursor->failed;
}

static bool read_cpu(struct recording_reader *reader, struct recorded_thread *thread,
                     struct cursor *cursor)
{
    (void)reader;
    thread->cpu = (int32_t)cursor_signed(cursor);
    return !cursor->failed;
}

static bool read_thread_id(struct recording_reader *reader, struct recorded_thread *thread,
                           struct cursor *cursor)
{
    thread->kernel_id = cursor_varint(cursor);
    recording_find_samples(reader, thread);
    return !cursor->failed;
}

static const struct {
    record_decoder *decode;
    uint32_t first_version; /* of the format that has this record */
} decoders[] = {
    [RECORD_BEGIN] = {read_begin, 1},
    [RECORD_END] = {read_end, 1},
    [RECORD_HIDDEN] = {read_hidden, 1},
    [RECORD_CPU] = {read_cpu, 1},
    [RECORD_STATE] = {read_state, 1},
    [RECORD_THREAD_NAME] = {read_words, 1},
    [RECORD_FIELDS] = {read_fields, 1},
    [RECORD_POLLS] = {read_polls, 1},
    [RECORD_INSTANT] = {read_point, 1},
    [RECORD_COUNTER] = {read_point, 1},
    [RECORD_SEND] = {recording_read_message, 1},
    [RECORD_SEND_DONE] = {recording_read_send_done, 1},
    [RECORD_RECEIVE] = {recording_read_message, 1},
    [RECORD_LAUNCH] = {read_launch, 1},
    [RECORD_DEVICE_WORK] = {read_device_work, 1},
    [RECORD_NOTE] = {read_words, 1},
    [RECORD_PAUSED_SEND] = {recording_read_message, 2},
    [RECORD_PAUSED_RECEIVE] = {recording_read_message, 2},
    [RECORD_SEND_CANCELLED] = {recording_read_send_done, 2},
    [RECORD_THREAD_ID] = {read_thread_id, 2},
    [RECORD_SITE] = {recording_read_description, 2},
    [RECORD_REGION] = {recording_read_description, 2},
    [RECORD_LOCK] = {recording_read_description, 2},
    [RECORD_WOKEN] = {recording_read_description, 2},
    [RECORD_FILE] = {recording_read_description, 2},
};

bool recording_read_record(struct recording_reader *reader, struct recorded_thread *thread,
                           struct cursor *cursor)
{
    uint8_t type = cursor_u8(cursor);
    reader->record_type = type;
    return type < COUNT_OF(decoders) && decoders[type].decode &&
           decoders[type].first_version <= reader->header.version &&
           decoders[type].decode(reader, thread, cursor);
}
