/* Questions about instants, arrows and counters, all of which are series. */
#include "reader.h"

#include "arrows.h"
#include "series.h"

#include <math.h>

struct series_walk {
    struct store_reader *reader;
    uint32_t part;
    uint64_t address;
    int64_t shift;
    int64_t from, last_moment;
    /* Optional. True if it has dealt with a whole block, whose points are then not visited. */
    bool (*at_block)(struct series_walk *walk, const struct series_block *block);
    enum step (*at_point)(struct series_walk *walk, int64_t time,
                          struct text payload); /* STEP_FAIL: damaged */
    void *context;
    struct error *err;
};

static bool is_within_trace(const struct trace *trace, int64_t time)
{
    return trace->extent.from <= time && time <= trace->extent.to;
}

static enum step walk_block(struct series_walk *walk, const struct series_block *block)
{
    struct cursor cursor =
        cursor_over(buffer_text(&walk->reader->series_block.bytes), LITTLE_END_FIRST);
    int64_t time = block->first_time;
    while (cursor_left(&cursor)) {
        uint64_t gap = cursor_varint(&cursor);
        struct text payload = cursor_bytes(&cursor, cursor_varint(&cursor));
        if (cursor.failed || gap > (uint64_t)(block->last_time - time))
            return STEP_FAIL;
        time += (int64_t)gap;
        if (time > walk->last_moment)
            return STEP_STOP;
        enum step step = time < walk->from ? STEP_PAST : walk->at_point(walk, time, payload);
        if (step != STEP_PAST)
            return step;
    }
    return STEP_PAST;
}

static size_t first_block_reaching(const struct series_walk *walk, struct text index)
{
    size_t low = 0, high = series_block_count(index);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sum_add(series_block_at(index, middle).last_time, walk->shift) < walk->from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool walk_series(struct series_walk *walk)
{
    struct store_reader *reader = walk->reader;
    if (walk->address == NO_ADDRESS || walk->last_moment < walk->from)
        return true;
    if (!reader_hold(reader, &reader->series_index, walk->part, walk->address, walk->err))
        return false;
    struct text index = buffer_text(&reader->series_index.bytes);
    enum step step = STEP_PAST;
    for (size_t i = first_block_reaching(walk, index);
         step == STEP_PAST && i < series_block_count(index); i++) {
        struct series_block block = series_block_at(index, i);
        block.first_time = sum_add(block.first_time, walk->shift);
        block.last_time = sum_add(block.last_time, walk->shift);
        if (!is_within_trace(reader->trace, block.first_time) ||
            !is_within_trace(reader->trace, block.last_time) || block.last_time < block.first_time)
            step = STEP_FAIL;
        else if (block.first_time > walk->last_moment)
            step = STEP_STOP;
        else if (walk->at_block && walk->at_block(walk, &block))
            continue;
        else if (reader_hold(reader, &reader->series_block, walk->part, block.address, walk->err))
            step = walk_block(walk, &block);
        else
            return false;
    }
    return reader_check(reader, walk->part, step == STEP_FAIL ? DECODING_DAMAGED : DECODED,
                        walk->err);
}

static struct series_walk walk_of_window(struct store_reader *reader, struct range window,
                                         void *context, struct error *err)
{
    /* The trace's last point must be within reach too, as its last interval's end is. */
    bool is_closed = window.to == reader->trace->extent.to;
    return (struct series_walk){
        .reader = reader,
        .from = window.from,
        .last_moment = is_closed ? window.to : reader_last_moment(reader, window),
        .context = context,
        .err = err,
    };
}

static void aim_at_thread(struct series_walk *walk, uint32_t thread, enum point_sort sort)
{
    const struct thread_data *data = reader_thread_data(walk->reader, thread);
    walk->part = sort == POINTS_INSTANTS ? data->part : 0;
    walk->address = sort == POINTS_INSTANTS ? data->instants : data->arrows;
    walk->shift = walk->reader->trace->threads[thread].shift;
}

static void aim_at_counter(struct series_walk *walk, uint32_t counter)
{
    const struct store *store = walk->reader->store;
    const struct counter_data *data =
        &store->layout.counters.items[store->resolved.counter_origins[counter]];
    walk->part = data->part;
    walk->address = data->samples;
    walk->shift = walk->reader->trace->counters[counter].shift;
}

struct visiting {
    uint32_t thread;
    instant_visitor *visit_instant;
    arrow_visitor *visit_arrow;
    sample_visitor *visit_sample;
    void *context;
};

static enum step at_instant(struct series_walk *walk, int64_t time, struct text payload)
{
    const struct visiting *visiting = walk->context;
    struct cursor cursor = cursor_over(payload, LITTLE_END_FIRST);
    uint32_t kind_base = reader_thread_data(walk->reader, visiting->thread)->kind_base;
    uint64_t kind = cursor_varint(&cursor);
    if (kind >= walk->reader->trace->kind_count - kind_base)
        return STEP_FAIL;
    struct instant instant = {time, cursor_varint(&cursor), kind_base + (uint32_t)kind};
    return visiting->visit_instant(visiting->context, &instant) ? STEP_PAST : STEP_STOP;
}

bool store_instants(struct store_reader *reader, uint32_t thread, struct range window,
                    instant_visitor *visit, void *context, struct error *err)
{
    struct visiting visiting = {.thread = thread, .visit_instant = visit, .context = context};
    struct series_walk walk = walk_of_window(reader, window, &visiting, err);
    aim_at_thread(&walk, thread, POINTS_INSTANTS);
    walk.at_point = at_instant;
    return walk_series(&walk);
}

static enum step at_arrow(struct series_walk *walk, int64_t time, struct text payload)
{
    const struct visiting *visiting = walk->context;
    const struct store *store = walk->reader->store;
    const struct trace *trace = walk->reader->trace;
    struct stored_arrow stored;
    if (!stored_arrow_decode(payload, &stored) || stored.other.kind >= trace->kind_count ||
        stored.other.thread >= store->catalog.threads.count)
        return STEP_FAIL;
    struct arrow_point here = {visiting->thread, time, stored.binds_next};
    struct arrow_point there = {store->resolved.thread_places[stored.other.thread], 0,
                                stored.other.binds_next};
    if (there.thread == NO_ID)
        return STEP_FAIL;
    there.time = sum_add(stored.other.time, trace->threads[there.thread].shift);
    if (!is_within_trace(trace, there.time))
        return STEP_FAIL;

    struct arrow arrow = {
        .tail = stored.at_head ? there : here,
        .head = stored.at_head ? here : there,
        .type = stored.other.type,
        .kind = stored.other.kind,
        .detail = stored.other.detail,
    };
    arrow.posted = MAX(arrow.head.time - stored.other.posted_before, -TIME_LIMIT);
    arrow.completed = MIN(arrow.tail.time + stored.other.completed_after, TIME_LIMIT);
    return visiting->visit_arrow(visiting->context, &arrow, stored.at_head) ? STEP_PAST : STEP_STOP;
}

bool store_arrows(struct store_reader *reader, uint32_t thread, struct range window,
                  arrow_visitor *visit, void *context, struct error *err)
{
    struct visiting visiting = {.thread = thread, .visit_arrow = visit, .context = context};
    struct series_walk walk = walk_of_window(reader, window, &visiting, err);
    aim_at_thread(&walk, thread, POINTS_ARROW_ENDS);
    walk.at_point = at_arrow;
    return walk_series(&walk);
}

static double value_in(struct text payload)
{
    struct cursor cursor = cursor_over(payload, LITTLE_END_FIRST);
    double value = cursor_f64(&cursor);
    return isfinite(value) ? value : 0;
}

static enum step at_sample(struct series_walk *walk, int64_t time, struct text payload)
{
    const struct visiting *visiting = walk->context;
    return visiting->visit_sample(visiting->context, time, value_in(payload)) ? STEP_PAST
                                                                              : STEP_STOP;
}

bool store_samples(struct store_reader *reader, uint32_t counter, struct range window,
                   sample_visitor *visit, void *context, struct error *err)
{
    struct visiting visiting = {.visit_sample = visit, .context = context};
    struct series_walk walk = walk_of_window(reader, window, &visiting, err);
    aim_at_counter(&walk, counter);
    walk.at_point = at_sample;
    return walk_series(&walk);
}

struct binning {
    const int64_t *edges;
    size_t bins, bin;
    uint64_t *counts;
    struct counter_bin *values;
};

static struct counter_bin holding(struct counter_bin before)
{
    return (struct counter_bin){before.is_known, before.last, before.last, before.last};
}

/* Moves on to the bin of a time, carrying a counter's value along. */
static void reach(struct binning *binning, int64_t time)
{
    for (; binning->bin + 1 < binning->bins && binning->edges[binning->bin + 1] <= time;
         binning->bin++)
        if (binning->values)
            binning->values[binning->bin + 1] = holding(binning->values[binning->bin]);
}

static void add_to_bin(struct binning *binning, const struct series_block *points)
{
    if (binning->counts) {
        binning->counts[binning->bin] += points->count;
        return;
    }
    struct counter_bin *bin = &binning->values[binning->bin];
    struct counter_bin added = {true, points->least, points->most, points->last};
    if (points->last_time < binning->edges[0])
        added = holding(added);
    else if (bin->is_known)
        added = (struct counter_bin){true, MIN(bin->least, added.least), MAX(bin->most, added.most),
                                     added.last};
    *bin = added;
}

static bool bin_block(struct series_walk *walk, const struct series_block *block)
{
    struct binning *binning = walk->context;
    reach(binning, block->first_time);
    bool is_before = block->last_time < binning->edges[0];
    bool is_within = block->first_time >= binning->edges[binning->bin] &&
                     block->last_time < binning->edges[binning->bin + 1];
    if (is_before || is_within)
        add_to_bin(binning, block);
    return is_before || is_within;
}

static enum step bin_point(struct series_walk *walk, int64_t time, struct text payload)
{
    struct binning *binning = walk->context;
    double value = binning->values ? value_in(payload) : 0;
    reach(binning, time);
    add_to_bin(binning, &(struct series_block){NO_ADDRESS, 1, time, time, value, value, value});
    return STEP_PAST;
}

static bool walk_bins(struct series_walk *walk, struct range window)
{
    struct binning *binning = walk->context;
    walk->at_block = bin_block;
    walk->at_point = bin_point;
    if (binning->bins == 0)
        return true;
    binning->edges = reader_edges(walk->reader, window, binning->bins);
    if (!walk_series(walk))
        return false;
    reach(binning, INT64_MAX);
    return true;
}

bool store_count_points(struct store_reader *reader, uint32_t thread, enum point_sort sort,
                        struct range window, size_t bins, uint64_t *counts, struct error *err)
{
    struct binning binning = {.bins = bins, .counts = memset(counts, 0, bins * sizeof *counts)};
    struct series_walk walk = walk_of_window(reader, window, &binning, err);
    aim_at_thread(&walk, thread, sort);
    return walk_bins(&walk, window);
}

bool store_counter_bins(struct store_reader *reader, uint32_t counter, struct range window,
                        size_t bins, struct counter_bin *values, struct error *err)
{
    struct binning binning = {.bins = bins, .values = memset(values, 0, bins * sizeof *values)};
    struct series_walk walk = walk_of_window(reader, window, &binning, err);
    aim_at_counter(&walk, counter);
    walk.from = INT64_MIN; /* for the value that is carried in; earlier blocks are not read */
    return walk_bins(&walk, window);
}
