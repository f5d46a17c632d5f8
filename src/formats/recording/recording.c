/* A file of layup's own recorder: its header, its blocks, and the calls that it leaves open. */

#include "layup/base/file.h"
#include "reader.h"

#include <fcntl.h>
#include <unistd.h>

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return text_starts(head, RECORDING_MAGIC) ? LIKE_SURELY : LIKE_NOT;
}

static bool is_block(const struct recording_block *block)
{
    return block->magic == RECORDING_BLOCK_MAGIC && block->size % RECORDING_UNIT == 0 &&
           block->size <= RECORDING_BLOCK_LIMIT && block->used >= sizeof *block &&
           block->used <= block->size && block->time >= 0 && is_recorded_time(block->time);
}

/* The file is written through a mapping, so only its headers show that it has gained events. */
static bool hash_content(const char *path, uint64_t *hash, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_to_open(path, err);
    struct recording_header header;
    struct recording_block block;
    ssize_t got = pread(fd, &header, sizeof header, 0);
    if (got == sizeof header && memcmp(header.magic, RECORDING_MAGIC, sizeof header.magic) == 0) {
        *hash = text_hash((struct text){(const char *)&header, sizeof header}, *hash);
        for (uint64_t at = sizeof header; at < header.size; at += block.size) {
            got = pread(fd, &block, sizeof block, (off_t)at);
            if (got != sizeof block || !is_block(&block))
                break;
            *hash = hash_number(block.used, hash_number(block.rewrites, *hash));
        }
    }
    bool ok = got >= 0 || fail_to_open(path, err);
    *hash = recorded_stacks_hash(path, *hash);
    close(fd);
    return ok;
}

/* ---- The header ---- */

static bool is_clock(struct recording_clock clock)
{
    return is_recorded_time(clock.time) && clock.base >= -RECORDED_TIME_LIMIT &&
           clock.base <= TIME_LIMIT;
}

static bool read_header(struct input *input, struct recording_header *header, struct error *err)
{
    size_t size = input_read_at(input, 0, header, sizeof *header);
    if (recognise((struct text){header->magic, MIN(size, sizeof header->magic)}, NULL) == LIKE_NOT)
        return fail(err, "this is not a recording of layup's");
    if (size < sizeof *header)
        return fail(err, "the recording is cut short within its header; copy it again");
    if (header->version < 1 || header->version > RECORDING_VERSION)
        return fail(
            err, "this recording is of version %u, and this layup reads up to %d; try a newer one",
            header->version, RECORDING_VERSION);
    if (!is_clock(header->clocks[0]) || !is_clock(header->clocks[1]) ||
        !is_recorded_time(header->last_time))
        return fail(err, "the recording's header is damaged (its clock makes no sense)");
    return true;
}

static double drift_of(const struct recording_header *header)
{
    const struct recording_clock *clocks = header->clocks;
    if (header->clock_count < 2 || clocks[1].time <= clocks[0].time)
        return 0;
    double drift =
        (double)(clocks[1].base - clocks[0].base) / (double)(clocks[1].time - clocks[0].time);
    return CLAMP(drift, -0.5, 0.5);
}

#define TEXT_IN(field) ((struct text){field, strnlen(field, sizeof(field))})

static void describe_process(struct recording_reader *reader)
{
    const struct recording_header *header = &reader->header;
    struct sink *sink = reader->sink;
    reader->process = sink_process(sink, TEXT("0"));
    sink_name_process(sink, reader->process, TEXT_IN(header->program));
    sink_set_node(sink, reader->process, TEXT_IN(header->node));
    if (header->rank >= 0)
        sink_set_rank(sink, reader->process, header->rank);
    if (header->flags & RECORDING_STOPPED)
        sink_warn(sink, AT_NOWHERE, 0,
                  "the recorder stopped early, as on a full disk; the rest of the run is missing");
}

/* ---- Threads ---- */

uint32_t recording_thread_id(struct recording_reader *reader, uint32_t number)
{
    bool main_is_absent = number > 0 && !(reader->header.flags & RECORDING_HAS_MAIN);
    return sink_numbered_thread(reader->sink, reader->process, number - main_is_absent);
}

static struct recorded_thread *thread_numbered(struct recording_reader *reader, uint32_t number)
{
    uint32_t place = map_get(&reader->thread_places, number);
    if (place != NO_ID)
        return &reader->threads.items[place];

    const struct recording_header *header = &reader->header;
    struct recorded_thread thread = {.id = recording_thread_id(reader, number)};
    if (header->flags & RECORDING_IS_FORKED)
        sink_name_thread(reader->sink, thread.id,
                         text_of(arena_printf(&reader->arena, "child %d", header->pid)));
    map_put(&reader->thread_places, number, (uint32_t)reader->threads.count);
    ARRAY_PUSH(&reader->threads, thread);
    return &reader->threads.items[reader->threads.count - 1];
}

/* For calls whose ends may have been lost: they last only as far as is known. */
static void break_off_calls(struct recording_reader *reader, struct recorded_thread *thread,
                            int64_t time)
{
    for (size_t i = 0; i < thread->open.count; i++) {
        const struct recorded_call *call = &thread->open.items[i];
        struct detail detail = recording_detail(reader, call);
        sink_nested_interval(
            reader->sink, thread->id, sink_flagged_kind(reader->sink, call->kind, KIND_UNFINISHED),
            (struct range){call->begin, without_drift(reader, time)}, call->depth, &detail);
    }
    thread->open.count = thread->depth = 0;
}

/* On a copy of the thread. */
static void end_thread(struct recording_reader *reader, struct recorded_thread *thread)
{
    struct cursor polls = cursor_over(buffer_text(&thread->last_polls), LITTLE_END_FIRST);
    if (cursor_left(&polls))
        thread->has_lost_records = !recording_read_record(reader, thread, &polls);
    if (reader->has_gaps || reader->cut || thread->has_lost_records)
        break_off_calls(reader, thread, thread->time);
    else if (reader->header.flags & RECORDING_STOPPED)
        break_off_calls(reader, thread, MAX(thread->time, reader->header.last_time));
    else
        recording_fill_to_end(reader, thread);
    for (size_t i = 0; i < thread->open.count; i++) {
        const struct recorded_call *call = &thread->open.items[i];
        struct detail detail = recording_detail(reader, call);
        sink_begin(reader->sink, thread->id, call->kind, call->begin, 0, &detail);
    }
}

/* ---- Blocks ---- */

static void warn_of_damage(struct recording_reader *reader, uint64_t offset)
{
    sink_warn(reader->sink, AT_BYTE, offset, "skipped a damaged part of the recording");
}

static bool is_last_run_of_polls(struct cursor cursor)
{
    enum { LENGTH_AND_CALLS = 8 };
    if (cursor_u8(&cursor) != RECORD_POLLS)
        return false;
    cursor_varint(&cursor);
    cursor_varint(&cursor);
    return cursor_left(&cursor) == LENGTH_AND_CALLS;
}

/* Reads on in a thread's latest block. A whole block leaves its last run of polls if that may grow.
 */
static void read_records(struct recording_reader *reader, struct recorded_thread *thread,
                         struct text records, bool is_whole, bool may_grow)
{
    struct cursor cursor = cursor_over(records, LITTLE_END_FIRST);
    while (cursor_left(&cursor) && !thread->has_lost_records &&
           !(may_grow && is_last_run_of_polls(cursor))) {
        size_t place = thread->block_read + records.size - cursor_left(&cursor);
        thread->has_lost_records = !recording_read_record(reader, thread, &cursor);
        if (thread->has_lost_records && is_whole)
            warn_of_damage(reader, thread->block_offset + sizeof(struct recording_block) + place);
    }
    size_t left = thread->has_lost_records ? 0 : cursor_left(&cursor);
    thread->block_read += records.size - left;
    buffer_clear(&thread->last_polls);
    if (may_grow && left)
        buffer_add_text(&thread->last_polls, text_after(records, records.size - left));
}

static struct recorded_thread *enter_block(struct recording_reader *reader,
                                           const struct recording_block *block, uint64_t offset)
{
    struct recorded_thread *thread = thread_numbered(reader, block->thread);
    read_records(reader, thread, buffer_text(&thread->last_polls), true, false);
    if (thread->has_lost_records || block->sequence != thread->next_sequence ||
        block->depth != thread->depth || block->time != thread->time) {
        if (!thread->has_lost_records && block->sequence == thread->next_sequence)
            warn_of_damage(reader, offset + sizeof *block);
        break_off_calls(reader, thread, thread->time);
        thread->has_lost_records = !recording_hide_calls(thread, block->depth);
    }
    thread->next_sequence = block->sequence + 1;
    thread->time = block->time;
    thread->cpu = NO_CPU;

    thread->block_offset = offset;
    thread->block_read = 0;
    return thread;
}

static void read_block(struct recording_reader *reader, const struct reading *reading,
                       struct recorded_thread *thread, const struct recording_block *block,
                       char *records)
{
    size_t done = sizeof *block + thread->block_read, wanted = block->used - MIN(done, block->used);
    size_t size = input_read_at(reading->input, thread->block_offset + done, records, wanted);
    if (size < wanted)
        reader->cut = input_size(reading->input);
    if (size == wanted || !reading->place)
        read_records(reader, thread, (struct text){records, size}, size == wanted, reading->place);
}

/* While the file is written, the header's size and each block's `used` are read before what they
 * cover, and so give a whole past of every thread. */
static void read_blocks(struct recording_reader *reader, const struct reading *reading,
                        char *records)
{
    struct recording_block block;
    reader->cut = 0;
    for (struct recorded_thread *thread = reader->threads.items;
         thread && thread < reader->threads.items + reader->threads.count; thread++)
        if (input_read_at(reading->input, thread->block_offset, &block, sizeof block) ==
                sizeof block &&
            is_block(&block))
            read_block(reader, reading, thread, &block, records);

    while (reader->next_block < reader->header.size && !reader->cut &&
           !sink_stopped(reader->sink)) {
        uint64_t at = reader->next_block;
        if (input_read_at(reading->input, at, &block, sizeof block) < sizeof block) {
            reader->cut = input_size(reading->input);
        } else if (is_block(&block)) {
            read_block(reader, reading, enter_block(reader, &block, at), &block, records);
            reader->is_in_gap = false;
            reader->next_block += block.size;
        } else {
            if (!reader->is_in_gap)
                warn_of_damage(reader, at);
            reader->has_gaps = reader->is_in_gap = true;
            reader->next_block += RECORDING_UNIT;
        }
    }
}

/* ---- The steps ---- */

static bool start(void *state, const struct reading *reading, struct error *err)
{
    struct recording_reader *reader = state;
    const struct recording_header *header = &reader->header;
    reader->sink = reading->sinks[0];
    reader->message_kind = reader->launch_kind = NO_ID;
    reader->next_block = RECORDING_UNIT;
    reader->first_names_size = UINT64_MAX;
    if (!read_header(reading->input, &reader->header, err))
        return false;
    reader->drift = drift_of(header);
    sink_set_clock(reader->sink, header->clocks[0].base);
    sink_set_job(reader->sink, header->job, header->flags & RECORDING_IS_JOB);
    if (!(header->flags & RECORDING_IS_JOB))
        describe_process(reader);
    return true;
}

static bool read_header_again(struct recording_reader *reader, struct input *input,
                              struct error *err)
{
    struct recording_header *header = &reader->header, now;
    if (!read_header(input, &now, err))
        return false;
    header->size = MAX(header->size, now.size);
    header->last_time = now.last_time;
    header->failure = now.failure;
    return memcmp(header, &now, sizeof now) == 0 || fail(err, "its header has changed");
}

static bool advance(void *state, const struct reading *reading, struct error *err)
{
    struct recording_reader *reader = state;
    reader->sink = reading->sinks[0];
    if (reading->place && !read_header_again(reader, reading->input, err))
        return false;
    if (reader->header.flags & RECORDING_IS_JOB)
        return true;
    recording_load_stacks(reader, reading->path);
    /* Addresses are named some time after they are met, and what has been read keeps its names. */
    reader->first_names_size = MIN(reader->first_names_size, reader->stacks.names_size);
    if (reader->stacks.names_size > 2 * reader->first_names_size)
        return fail(err, "many addresses have got their names");
    char *records = xmalloc(RECORDING_BLOCK_LIMIT);
    read_blocks(reader, reading, records);
    free(records);
    return true;
}

static bool conclude(void *state, const struct reading *reading, struct error *err)
{
    (void)err;
    struct recording_reader *reader = state;
    reader->sink = reading->sinks[0];
    if (reader->header.flags & RECORDING_IS_JOB) {
        sink_note_time(reader->sink, reader->header.last_time);
        sink_set_failure(reader->sink, (uint8_t)reader->header.failure);
    }
    if (reader->cut)
        sink_warn(reader->sink, AT_BYTE, reader->cut,
                  "the recording is cut short; kept what came before");
    for (size_t i = 0; i < reader->threads.count; i++) {
        struct recorded_thread copy = reader->threads.items[i];
        end_thread(reader, &copy);
    }
    recording_flush_sends(reader);
    return true;
}

static void release(void *state)
{
    struct recording_reader *reader = state;
    for (size_t i = 0; i < reader->threads.count; i++) {
        free(reader->threads.items[i].open.items);
        buffer_free(&reader->threads.items[i].last_polls);
    }
    free(reader->threads.items);
    free(reader->states.items);
    free(reader->sends.items);
    map_free(&reader->thread_places);
    map_free(&reader->state_places);
    map_free(&reader->send_places);
    map_free(&reader->stream_threads);
    recorded_stacks_free(&reader->stacks);
    names_free(&reader->files);
    free(reader->lenders.items);
    map_free(&reader->lender_places);
    buffer_free(&reader->scratch);
    arena_free(&reader->arena);
}

const struct format recording_format = {
    .name = "recording",
    .title = "its own recordings",
    .needs_seek = true,
    .recognise = recognise,
    .steps = &(const struct read_steps){sizeof(struct recording_reader), start, advance, conclude,
                                        release},
    .ending = RECORDING_ENDING,
    .hash_content = hash_content,
    .shared_file = RECORDING_JOB_FILE,
};
