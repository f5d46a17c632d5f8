/* Starts a tree or a series with what the previous snapshot holds before the track's first change.
 */
#include "live.h"
#include "store/reader.h"
#include "store/tree_writing.h"

struct resumption {
    struct build_worker *worker_state;
    struct store_reader *reader; /* of the previous snapshot */
    int64_t changed_from;        /* on the file's own clock, as all times in writers are */
    struct track_place place;
};

/* ---- Trees ---- */

static bool add_slice(void *context, const struct slice_shares *slice)
{
    struct sketch *sketch = context;
    for (size_t i = 0; i < slice->count; i++) {
        double time = (double)slice->shares[i] * (double)(slice->end - slice->begin);
        ARRAY_PUSH(&sketch->entries, (struct slice_entry){slice->begin >> sketch->shift,
                                                          (int64_t)(time + 0.5), slice->kinds[i]});
    }
    return true;
}

static bool keep_node(struct walk *walk, const struct tree_node *node, struct range time)
{
    struct tree_writer *writer = ((struct resumption *)walk->context)->worker_state->tree;
    struct store_reader *reader = walk->reader;
    struct text sketch;
    if (!walk_read_sums(walk, node) || !walk_read_sketch(walk, node, &sketch))
        return false;
    struct level *level = &writer->levels[node->branch->level];
    struct summary *summary = &level->children[level->count++];
    summary->time = time;
    summary->count = node->count;
    summary->address = node->address;
    summary->has_sums = true;
    summary->sums.count = 0;
    for (size_t i = 0; i < reader->all_sums.count; i++)
        ARRAY_PUSH(&summary->sums, reader->all_sums.items[i]);
    tree_count_sums(writer, summary);

    summary->sketch.shift = sketch_shift(time);
    summary->sketch.entries.count = 0;
    ARRAY_RESERVE(&reader->sketch_palette, sketch.size);
    struct sketch_frame frame = {
        time, 0, time, 0, (uint32_t)writer->kind_count, reader->sketch_palette.items};
    struct shape_visitor visitor = {.slice = add_slice, .context = &summary->sketch};
    bool has_stopped = false;
    return reader_check(reader, 0, sketch_visit(sketch, &frame, &visitor, &has_stopped), walk->err);
}

/* A node without its sums or its sketch is written again, since its parent needs them. */
static enum step keep_or_enter(struct walk *walk, const struct tree_node *node)
{
    const struct resumption *self = walk->context;
    const struct thread *thread = &walk->reader->trace->threads[walk->thread];
    struct range time = {node->time.from - thread->shift, node->time.to - thread->shift};
    if (time.to >= self->changed_from || !node->sums_size || !node->sketch_size ||
        node->first_index + node->count == thread->interval_count)
        return STEP_INTO;
    return keep_node(walk, node, time) ? STEP_PAST : STEP_FAIL;
}

static enum step reopen_chunk(struct walk *walk, struct chunk *old)
{
    struct resumption *self = walk->context;
    struct tree_writer *writer = self->worker_state->tree;
    const struct thread *thread = &walk->reader->trace->threads[walk->thread];
    self->place = (struct track_place){old->intervals.items[old->carried].index,
                                       old->time.from - thread->shift};
    if (self->place.count == 0)
        return STEP_STOP;
    writer->count = self->place.count;
    writer->life = (struct range){thread->life.from - thread->shift, self->place.time};
    writer->chunk.carried = writer->chunk.intervals.count = old->carried;
    tree_open_chunk(writer, self->place.time);
    for (size_t i = 0; i < old->carried; i++) {
        struct interval *interval = &writer->chunk.intervals.items[i];
        *interval = old->intervals.items[i];
        interval->begin -= thread->shift;
        interval->end -= thread->shift;
        writer->life.to = MAX(writer->life.to, interval->end);
    }
    return STEP_STOP;
}

static bool resume_tree(struct resumption *self, uint32_t track, struct error *err)
{
    const struct store *store = self->reader->store;
    uint32_t thread =
        track < store->catalog.threads.count ? store->resolved.thread_places[track] : NO_ID;
    struct walk walk = {.reader = self->reader,
                        .thread = thread,
                        .at_node = keep_or_enter,
                        .at_chunk = reopen_chunk,
                        .context = self,
                        .err = err};
    return thread == NO_ID || walk_tree(&walk);
}

/* ---- Series ---- */

static uint64_t series_address(const struct store_layout *layout, size_t stream, uint32_t track)
{
    if (stream == STREAM_SAMPLES)
        return track < layout->counters.count ? layout->counters.items[track].samples : NO_ADDRESS;
    if (track >= layout->threads.count)
        return NO_ADDRESS;
    const struct thread_data *data = &layout->threads.items[track];
    return stream == STREAM_INSTANTS ? data->instants : data->arrows;
}

static bool resume_series(struct resumption *self, size_t stream, uint32_t track, struct error *err)
{
    struct store_reader *reader = self->reader;
    uint64_t address = series_address(&reader->store->layout, stream, track);
    if (address == NO_ADDRESS)
        return true;
    if (!reader_hold(reader, &reader->series_index, 0, address, err))
        return false;
    struct text index = buffer_text(&reader->series_index.bytes);
    for (size_t next = 1; next < series_block_count(index); next++) {
        struct series_block block = series_block_at(index, next - 1);
        int64_t next_time = series_block_at(index, next).first_time;
        if (next_time >= self->changed_from)
            break;
        series_keep_block(&self->worker_state->series, block);
        self->place = (struct track_place){self->place.count + block.count, next_time};
    }
    return true;
}

bool live_merge(struct build_worker *worker_state, size_t stream, struct track_range tracks,
                const struct merge_setup *setup, const struct track_consumer *consumer,
                struct error *err)
{
    const struct spill *spill = &worker_state->builder->spills[stream];
    struct store_reader *reader =
        store_take_reader(worker_state->builder->live->previous, setup->cancel);
    bool ok = true;
    for (uint32_t track = tracks.first; ok && track < tracks.end; track++) {
        struct resumption self = {
            worker_state, reader, spill->indexes.items[track].changed_from, {0}};
        ok = (stream == STREAM_INTERVALS ? resume_tree(&self, track, err)
                                         : resume_series(&self, stream, track, err)) &&
             spill_merge_from(spill, track, self.place, setup, consumer, err);
    }
    store_give_back(reader);
    return ok;
}
