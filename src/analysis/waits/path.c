/* The track runs backward, so its times are counted back from the end of the trace. */
#include "path.h"

/* Reads a thread's waits from the last to the first, a block at a time. */
struct backward_reader {
    struct track_reader track;
    size_t blocks_left;
    ARRAY(struct timed_cause {
        int64_t end;
        uint32_t cause;
    })
    waits;
};

/* Takes the latest wait that is left and ends by `time`. False if there is none. */
static bool take_wait(const struct wait_log *log, struct backward_reader *reader, uint32_t thread,
                      int64_t time, struct timed_cause *taken, struct error *err)
{
    if (!reader->track.err) {
        track_seek(&reader->track, log->file, log->tracks[thread], time + 1, err);
        reader->blocks_left = MIN(reader->track.next_block + 1, track_block_count(&reader->track));
    }
    for (;;) {
        while (reader->waits.count) {
            *taken = reader->waits.items[--reader->waits.count];
            if (taken->end <= time)
                return true;
        }
        if (!reader->blocks_left || !track_load_block(&reader->track, --reader->blocks_left))
            return false;
        struct logged_call call;
        while (cursor_left(&reader->track.cursor) && wait_log_next(&reader->track, thread, &call))
            if (range_length(call.wait.time) > 0)
                ARRAY_PUSH(&reader->waits,
                           (struct timed_cause){call.wait.time.to, call.wait.cause});
    }
}

/* The last to end among the threads that take part; if none does, among all. */
static uint32_t last_thread(const struct trace *trace, const bool *takes_part)
{
    uint32_t last = 0;
    for (uint32_t thread = 1; thread < trace->thread_count; thread++) {
        int order = COMPARE(takes_part[thread], takes_part[last]);
        if (order > 0 ||
            (order == 0 && trace->threads[thread].life.to > trace->threads[last].life.to))
            last = thread;
    }
    return last;
}

bool path_write(const struct wait_log *log, const bool *takes_part, const atomic_bool *cancel,
                struct blob *track, struct error *err)
{
    const struct trace *trace = log->matching->trace;
    struct backward_reader *readers = xcalloc(trace->thread_count, sizeof *readers);
    struct track_writer writer = {.file = log->file};
    struct timed_cause at = {.cause = last_thread(trace, takes_part)};
    at.end = trace->threads[at.cause].life.to;
    bool ok = true;
    for (bool has_waited = true; ok && has_waited;) {
        struct timed_cause next;
        has_waited = take_wait(log, &readers[at.cause], at.cause, at.end, &next, err);
        if (!has_waited)
            next = (struct timed_cause){trace->threads[at.cause].life.from, NO_ID};
        if (next.end < at.end) {
            buffer_add_varint(&writer.block, at.cause);
            buffer_add_signed(&writer.block, trace->span - at.end - writer.previous);
            buffer_add_varint(&writer.block, (uint64_t)(at.end - next.end));
            ok = track_end_record(&writer, trace->span - next.end, err);
        }
        ok = ok && (!is_cancelled(cancel) || fail_cancelled(err));
        at = next;
    }
    for (size_t i = 0; i < trace->thread_count; i++) {
        ok &= track_reader_close(&readers[i].track);
        free(readers[i].waits.items);
    }
    ok = ok && track_finish(&writer, track, err);
    track_writer_free(&writer);
    free(readers);
    return ok;
}

bool path_visit(const struct wait_log *log, struct range window, stretch_visitor *visit,
                void *context, struct error *err)
{
    const struct trace *trace = log->matching->trace;
    struct track_reader reader = {0};
    track_seek(&reader, log->file, log->tracks[trace->thread_count], trace->span - window.to, err);
    while (track_has_record(&reader)) {
        uint32_t thread = (uint32_t)cursor_varint(&reader.cursor);
        int64_t to = trace->span - reader.previous - cursor_signed(&reader.cursor);
        int64_t from = to - (int64_t)cursor_varint(&reader.cursor);
        reader.previous = trace->span - from;
        if (to <= window.from)
            break;
        if (from < window.to && window.from < window.to)
            visit(context,
                  (struct path_stretch){thread, {MAX(from, window.from), MIN(to, window.to)}});
    }
    return track_reader_close(&reader);
}
