#include "state_times.h"

#include "layup/store/running.h"

struct state_times {
    const struct analysis_request *request;
    const struct matching *matching;
    struct derived_file *file;
    bool *kinds;
    struct thread_times {
        struct blob index;
        struct track_reader reader;
        struct range current;
    } * threads;
};

struct listing {
    const bool *kinds;
    struct track_writer writer;
    struct error *err;
    bool ok, has_any;
};

/* They come in order of begin, and may overlap. */
static bool add_range(struct listing *listing, int64_t from, int64_t to)
{
    struct track_writer *writer = &listing->writer;
    listing->has_any = true;
    from = MAX(from, writer->reach);
    if (from >= to || !listing->ok)
        return listing->ok;
    buffer_add_varint(&writer->block, (uint64_t)(from - writer->previous));
    buffer_add_varint(&writer->block, (uint64_t)(to - from));
    listing->ok = track_end_record(writer, to, listing->err);
    return listing->ok;
}

static bool add_intervals(void *context, const struct interval *intervals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_range(context, intervals[i].begin, intervals[i].end))
            return false;
    return true;
}

static bool add_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct listing *listing = context;
    for (size_t i = 0; i < count; i++)
        if (listing->kinds[pieces[i].kind] && !add_range(listing, pieces[i].begin, pieces[i].end))
            return false;
    return true;
}

/* Running has no intervals, but is in the thread's shape. */
static bool list_thread(void *context, unsigned worker, struct store_reader *reader, size_t thread,
                        struct error *err)
{
    (void)worker;
    struct state_times *times = context;
    struct scan scan = {(uint32_t)thread, times->request->selection.window, times->kinds,
                        .exclusive = EXCLUSIVE_UNWANTED};
    struct listing listing = {times->kinds, {.file = times->file}, err, .ok = true};
    struct shape_visitor shape = {.pieces = add_pieces, .context = &listing};
    if (!times->matching->tapes[thread].calls)
        return true;
    bool ok = store_scan(reader, &scan, add_intervals, &listing, err) &&
              (listing.has_any ||
               store_shape_with_running(reader, scan.thread, scan.window, 0, &shape, err)) &&
              listing.ok && track_finish(&listing.writer, &times->threads[thread].index, err);
    track_writer_free(&listing.writer);
    return ok;
}

struct state_times *state_times_new(const struct analysis_request *request,
                                    const struct matching *matching, const bool *states,
                                    struct error *err)
{
    const struct trace *trace = matching->trace;
    struct state_times *times = xmalloc(sizeof *times);
    *times = (struct state_times){request, matching, derived_file_create(request->store, 0, err),
                                  xcalloc(trace->kind_count, sizeof *times->kinds),
                                  xcalloc(trace->thread_count, sizeof *times->threads)};
    for (uint32_t i = 0; i < trace->kind_count; i++)
        times->kinds[i] = states[trace_state_of(trace, i)];
    if (!times->file || !run_in_view(request, trace->thread_count, list_thread, times, err)) {
        state_times_close(times);
        return NULL;
    }
    for (size_t i = 0; i < trace->thread_count; i++)
        track_seek(&times->threads[i].reader, times->file, times->threads[i].index, 0, err);
    return times;
}

int64_t state_times_within(struct state_times *times, uint32_t thread, struct range range)
{
    struct track_reader *reader = &times->threads[thread].reader;
    struct range *current = &times->threads[thread].current;
    int64_t sum = common_length(*current, range);
    while (current->to < range.to && track_has_record(reader)) {
        current->from = reader->previous + (int64_t)cursor_varint(&reader->cursor);
        current->to = reader->previous = current->from + (int64_t)cursor_varint(&reader->cursor);
        sum += common_length(*current, range);
    }
    return sum;
}

bool state_times_close(struct state_times *times)
{
    if (!times)
        return true;
    bool ok = true;
    for (size_t i = 0; i < times->matching->trace->thread_count; i++)
        ok &= track_reader_close(&times->threads[i].reader);
    derived_file_close(times->file);
    free(times->kinds);
    free(times->threads);
    free(times);
    return ok;
}
