#include "path.h"
#include "sweep.h"

enum { BLOCKS = 1, HAS_CAUSE = 2, FLAG_BITS = 2 };

struct logging {
    const struct matching *matching;
    struct track_writer *writers;
    bool *takes_part; /* for each thread: it waits, or is waited for */
};

static bool log_call(void *context, const struct swept_call *swept, struct delays *delays,
                     struct error *err)
{
    (void)delays;
    struct logging *logging = context;
    const struct matching *matching = logging->matching;
    const struct tape_call *call = swept->call;
    const struct wait *wait = &swept->wait;
    bool blocks = call_blocks(matching, call), has_cause = wait->cause != NO_ID;
    if (!has_cause && (!blocks || call->leave == call->enter))
        return true;
    struct track_writer *writer = &logging->writers[swept->thread];
    struct buffer *out = &writer->block;
    buffer_add_varint(out, (uint64_t)wait->type << FLAG_BITS | (blocks ? BLOCKS : 0) |
                               (has_cause ? HAS_CAUSE : 0));
    buffer_add_varint(out, call->kind);
    buffer_add_signed(out, call->enter - writer->previous);
    buffer_add_varint(out, (uint64_t)(call->leave - call->enter));
    if (has_cause) {
        buffer_add_varint(out, wait->cause);
        buffer_add_varint(out, (uint64_t)(call->leave - wait->time.to));
        logging->takes_part[swept->thread] = true;
        logging->takes_part[wait->cause] |= range_length(wait->time) > 0;
    }
    if (swept->collective) {
        const struct collective *collective = swept->collective;
        int64_t entry = wait->cause == collective->awaited_thread ? collective->awaited_entry
                                                                  : collective->shortest.from;
        buffer_add_varint(out, collective->members);
        buffer_add_signed(out, entry - wait->time.to);
    }
    return track_end_record(writer, call->leave, err);
}

bool wait_log_next(struct track_reader *reader, uint32_t thread, struct logged_call *call)
{
    if (!track_has_record(reader))
        return false;
    struct cursor cursor = reader->cursor;
    struct wait *wait = &call->wait;
    uint64_t flags = cursor_varint(&cursor);
    call->blocks = flags & BLOCKS;
    call->kind = (uint32_t)cursor_varint(&cursor);
    wait->type = (enum wait_type)(flags >> FLAG_BITS);
    wait->thread = thread;
    wait->time.from = reader->previous + cursor_signed(&cursor);
    wait->leave = reader->previous = wait->time.from + (int64_t)cursor_varint(&cursor);
    wait->cause = flags & HAS_CAUSE ? (uint32_t)cursor_varint(&cursor) : NO_ID;
    wait->time.to =
        flags & HAS_CAUSE ? wait->leave - (int64_t)cursor_varint(&cursor) : wait->time.from;
    bool is_collective = wait->type == WAIT_COLLECTIVE;
    call->members = is_collective ? (uint32_t)cursor_varint(&cursor) : 0;
    call->cause_entry = is_collective ? wait->time.to + cursor_signed(&cursor) : 0;
    reader->cursor = cursor;
    return true;
}

void wait_log_visit(const struct wait_log *log, struct track_reader *reader, uint32_t thread,
                    struct range window, logged_call_visitor *visit, void *context,
                    struct error *err)
{
    struct logged_call call;
    track_seek(reader, log->file, log->tracks[thread], window.from, err);
    while (wait_log_next(reader, thread, &call) && call.wait.time.from <= window.to)
        if (call.wait.leave >= window.from && !visit(context, &call))
            break;
}

static bool build(struct wait_log *log, const atomic_bool *cancel, struct error *err)
{
    const struct trace *trace = log->matching->trace;
    size_t count = trace->thread_count;
    struct logging logging = {log->matching, xcalloc(count, sizeof *logging.writers),
                              xcalloc(count, sizeof *logging.takes_part)};
    for (size_t i = 0; i < count; i++)
        logging.writers[i].file = log->file;
    bool ok = sweep_run(
        &(struct sweep){log->matching, trace->extent, cancel, &logging, .call = log_call}, err);
    for (size_t i = 0; i < count; i++) {
        ok = ok && track_finish(&logging.writers[i], &log->tracks[i], err);
        track_writer_free(&logging.writers[i]);
    }
    ok = ok && path_write(log, logging.takes_part, cancel, &log->tracks[count], err) &&
         derived_file_finish(log->file, bytes_of(log->tracks, (count + 1) * sizeof *log->tracks),
                             err);
    free(logging.writers);
    free(logging.takes_part);
    return ok;
}

struct wait_log *wait_log_new(const struct analysis_request *request,
                              const struct matching *matching, struct error *err)
{
    size_t size = (matching->trace->thread_count + 1) * sizeof(struct blob);
    uint64_t key = text_hash(TEXT("waits"), matching->key);
    struct buffer head = {0};
    struct wait_log *log = xmalloc(sizeof *log);
    *log = (struct wait_log){matching, derived_file_open(request->store, key, &head),
                             xcalloc(1, size)};
    bool ok = true;
    if (log->file) {
        memcpy(log->tracks, head.data, MIN(size, head.size));
    } else if (matching->has_calls) {
        log->file = derived_file_create(request->store, key, err);
        ok = log->file && build(log, request->cancel, err);
    }
    buffer_free(&head);
    if (ok)
        return log;
    wait_log_free(log);
    return NULL;
}

void wait_log_free(struct wait_log *log)
{
    if (!log)
        return;
    derived_file_close(log->file);
    free(log->tracks);
    free(log);
}
