#include "tree_writing.h"

enum {
    SUMS_KIND_LIMIT = 1 << 14,
    INTERVALS_PER_SUM = 4, /* with fewer, decoding the chunks is as quick as reading the sums */
    LEAST_SKETCHED = 64,
};

struct tree_writer *tree_writer_new(struct object_file_writer *objects,
                                    const struct catalog *catalog)
{
    struct tree_writer *writer = xcalloc(1, sizeof *writer);
    writer->objects = objects;
    writer->catalog = catalog;
    writer->kinds = catalog->kinds.items;
    writer->kind_count = catalog->kinds.count;
    writer->slots = xcalloc_scattered(writer->kind_count * sizeof *writer->slots);
    writer->totals = xcalloc_scattered(writer->kind_count * sizeof *writer->totals);
    memset(writer->slots, 0xff, writer->kind_count * sizeof *writer->slots);
    return writer;
}

void tree_writer_free(struct tree_writer *writer)
{
    if (!writer)
        return;
    for (size_t level = 0; level < TREE_LEVELS; level++) {
        for (size_t i = 0; i < TREE_FANOUT; i++) {
            free(writer->levels[level].children[i].sums.items);
            free(writer->levels[level].children[i].sketch.entries.items);
        }
    }
    free(writer->slots);
    free(writer->totals);
    free(writer->exclusive.items);
    buffer_free(&writer->object);
    buffer_free(&writer->sums);
    buffer_free(&writer->sketches);
    chunk_free(&writer->chunk);
    map_free(&writer->cpus);
    free(writer);
}

static void encode_sums(const struct summary *summary, struct buffer *out)
{
    for (size_t i = 0; i < summary->sums.count; i++) {
        const struct bin_sums *sums = &summary->sums.items[i];
        buffer_add_varint(out, sums->kind);
        buffer_add_varint(out, (uint64_t)sums->exclusive);
        buffer_add_varint(out, (uint64_t)(sums->inclusive - sums->exclusive));
        buffer_add_varint(out, (uint64_t)sums->count);
        if (sums->count) {
            buffer_add_varint(out, (uint64_t)sums->shortest);
            buffer_add_varint(out, (uint64_t)(sums->longest - sums->shortest));
        }
    }
}

static bool add_unless_empty(struct tree_writer *writer, const struct buffer *object,
                             uint64_t *address, struct error *err)
{
    *address = NO_ADDRESS;
    return !object->size || object_file_add(writer->objects, object, address, err);
}

static bool write_branch(struct tree_writer *writer, size_t height, uint64_t *address,
                         struct error *err)
{
    const struct level *level = &writer->levels[height];
    size_t sums_ends[TREE_FANOUT + 1] = {0}, sketch_ends[TREE_FANOUT + 1] = {0};
    buffer_clear(&writer->sums);
    buffer_clear(&writer->sketches);
    for (size_t i = 0; i < level->count; i++) {
        const struct summary *child = &level->children[i];
        if (child->has_sums && child->sums.count * INTERVALS_PER_SUM <= child->count)
            encode_sums(child, &writer->sums);
        if (child->count >= LEAST_SKETCHED && range_length(child->time) > 0)
            sketch_encode(&child->sketch, child->time, writer->slots, &writer->sketches);
        sums_ends[i + 1] = writer->sums.size;
        sketch_ends[i + 1] = writer->sketches.size;
    }
    /* The small sums go next to the branch, so that one page often holds both. */
    uint64_t sums, sketches;
    if (!add_unless_empty(writer, &writer->sketches, &sketches, err) ||
        !add_unless_empty(writer, &writer->sums, &sums, err))
        return false;

    struct buffer *out = &writer->object;
    buffer_clear(out);
    buffer_add_varint(out, height);
    buffer_add_varint(out, level->count);
    buffer_add_varint(out, sums);
    buffer_add_varint(out, sketches);
    for (size_t i = 0; i < level->count; i++) {
        buffer_add_varint(out, (uint64_t)range_length(level->children[i].time));
        buffer_add_varint(out, level->children[i].count);
        buffer_add_varint(out, level->children[i].address);
        buffer_add_varint(out, sums_ends[i + 1] - sums_ends[i]);
        buffer_add_varint(out, sketch_ends[i + 1] - sketch_ends[i]);
    }
    return object_file_add(writer->objects, out, address, err);
}

static void merge_sums(struct summary *parent, const struct level *level, uint32_t *slots)
{
    size_t total = 0;
    parent->has_sums = true;
    parent->sums.count = 0;
    for (size_t i = 0; i < level->count; i++) {
        parent->has_sums &= level->children[i].has_sums;
        total += level->children[i].sums.count;
    }
    if (!parent->has_sums)
        return;
    ARRAY_RESERVE(&parent->sums, total);

    for (size_t c = 0; c < level->count; c++) {
        for (size_t i = 0; i < level->children[c].sums.count; i++) {
            const struct bin_sums *sums = &level->children[c].sums.items[i];
            if (slots[sums->kind] == NO_ID) {
                slots[sums->kind] = (uint32_t)parent->sums.count;
                parent->sums.items[parent->sums.count++] = *sums;
            } else {
                bin_sums_add(&parent->sums.items[slots[sums->kind]], sums);
            }
        }
    }
    for (size_t i = 0; i < parent->sums.count; i++)
        slots[parent->sums.items[i].kind] = NO_ID;
    parent->has_sums = parent->sums.count <= SUMS_KIND_LIMIT;
}

static struct summary *add_summary(struct tree_writer *writer, size_t height, struct error *err);

/* Writes a level's branch, and leaves its summary in the level above. */
static bool close_level(struct tree_writer *writer, size_t height, struct error *err)
{
    struct level *level = &writer->levels[height];
    struct summary *parent = add_summary(writer, height + 1, err);
    if (!parent || !write_branch(writer, height, &parent->address, err))
        return false;

    const struct sketch *sketches[TREE_FANOUT];
    parent->time =
        (struct range){level->children[0].time.from, level->children[level->count - 1].time.to};
    parent->count = 0;
    for (size_t i = 0; i < level->count; i++) {
        parent->count += level->children[i].count;
        sketches[i] = &level->children[i].sketch;
    }
    merge_sums(parent, level, writer->slots);
    sketch_merge(&parent->sketch, parent->time, sketches, level->count, writer->slots);
    level->count = 0;
    return true;
}

/* A summary to fill in, at the end of a level. */
static struct summary *add_summary(struct tree_writer *writer, size_t height, struct error *err)
{
    assert(height < TREE_LEVELS);
    struct level *level = &writer->levels[height];
    if (level->count == TREE_FANOUT && !close_level(writer, height, err))
        return NULL;
    struct summary *summary = &level->children[level->count++];
    summary->sketch.kinds_limit = writer->cpus.count > 1 ? SLICE_KINDS_LIMIT : SLICE_KINDS_USUAL;
    return summary;
}

static void make_palette(struct tree_writer *writer)
{
    struct chunk *chunk = &writer->chunk;
    size_t count = chunk->intervals.count, size = 0;
    ARRAY_RESERVE(&chunk->slots, count);
    ARRAY_RESERVE(&chunk->palette, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t kind = chunk->intervals.items[i].kind;
        if (writer->slots[kind] == NO_ID) {
            __builtin_prefetch(&writer->kinds[kind]);
            __builtin_prefetch(&writer->totals[kind]);
            writer->slots[kind] = (uint32_t)size;
            chunk->palette.items[size++] = kind;
        }
        chunk->slots.items[i] = writer->slots[kind];
    }
    chunk->palette.count = size;

    for (size_t i = 0; i < size; i++)
        writer->slots[chunk->palette.items[i]] = NO_ID;
}

void tree_count_sums(struct tree_writer *writer, const struct summary *summary)
{
    for (size_t i = 0; i < summary->sums.count; i++) {
        const struct bin_sums *sums = &summary->sums.items[i];
        struct kind_total *total = &writer->totals[sums->kind];
        total->exclusive = sum_add(total->exclusive, sums->exclusive);
        total->count += sums->count;
        int32_t cpu = writer->kinds[sums->kind].kind.cpu;
        if (cpu != NO_CPU)
            map_put(&writer->cpus, (uint64_t)cpu, 0);
    }
}

static void summarise_chunk(struct tree_writer *writer, struct summary *summary)
{
    struct chunk *chunk = &writer->chunk;
    struct chunk_summer summer = {0};
    chunk->pieces.count = 0;
    make_palette(writer);
    chunk_find_pieces(chunk);
    chunk_bin_sums(chunk, &summer, chunk->time, true);
    ARRAY_RESERVE(&summary->sums, chunk->all_sums.count);

    summary->time = chunk->time;
    summary->count = chunk->intervals.count - chunk->carried;
    summary->has_sums = true;
    summary->sums.count = chunk->all_sums.count;
    memcpy(summary->sums.items, chunk->all_sums.items,
           summary->sums.count * sizeof *summary->sums.items);
    tree_count_sums(writer, summary);
    sketch_of_chunk(&summary->sketch, chunk);
}

/* Starts the next chunk with the intervals that are still open. */
static void carry_over(struct tree_writer *writer)
{
    struct chunk *chunk = &writer->chunk;
    ARRAY_RESERVE(&writer->exclusive, chunk->intervals.count);
    chunk_exclusive_until(chunk, chunk->time.to, writer->exclusive.items);
    chunk->carried = 0;
    for (size_t i = 0; i < chunk->intervals.count; i++) {
        if (chunk->intervals.items[i].end > chunk->time.to) {
            chunk->intervals.items[i].exclusive = writer->exclusive.items[i];
            chunk->intervals.items[chunk->carried++] = chunk->intervals.items[i];
        }
    }
    chunk->intervals.count = chunk->carried;
}

static bool write_chunk(struct tree_writer *writer, int64_t end, struct error *err)
{
    assert(end >= writer->chunk.time.from);
    struct summary *summary = add_summary(writer, 0, err);
    if (!summary)
        return false;
    writer->chunk.time.to = end;
    summarise_chunk(writer, summary);
    buffer_clear(&writer->object);
    chunk_encode(&writer->chunk, &writer->object);
    if (!object_file_add(writer->objects, &writer->object, &summary->address, err))
        return false;
    carry_over(writer);
    return true;
}

static bool fail_too_deep(const struct catalog *catalog, uint32_t thread, struct error *err)
{
    const struct catalog_thread *about = &catalog->threads.items[thread];
    return fail(err,
                "%s: thread %s has more than %s intervals open at once, which is layup's limit; "
                "check the trace's ends and durations",
                catalog->sources.items[catalog->processes.items[about->process].source].path,
                about->id, format_count(DEPTH_LIMIT).text);
}

/* Under a deep stack chunks are longer, or most of each would be the stack again. */
void tree_open_chunk(struct tree_writer *writer, int64_t begin)
{
    struct chunk *chunk = &writer->chunk;
    chunk->time.from = begin;
    writer->chunk_limit = chunk->carried + MAX(CHUNK_INTERVALS, 2 * chunk->carried);
    ARRAY_RESERVE(&chunk->intervals, writer->chunk_limit);
}

static bool start_chunk(struct tree_writer *writer, const struct event *first, struct error *err)
{
    struct chunk *chunk = &writer->chunk;
    int64_t begin = first->time;
    if (writer->count == 0)
        writer->life = (struct range){begin, begin};
    else if (!write_chunk(writer, begin, err))
        return false;
    if (chunk->carried > DEPTH_LIMIT)
        return fail_too_deep(writer->catalog, first->track, err);

    tree_open_chunk(writer, begin);
    return true;
}

bool tree_add(struct tree_writer *writer, const struct event *event, struct text payload,
              struct error *err)
{
    struct chunk *chunk = &writer->chunk;
    if (chunk->intervals.count == writer->chunk_limit && !start_chunk(writer, event, err))
        return false;
    __builtin_prefetch(&writer->slots[event->kind]); /* there may be a million */
    struct cursor cursor = cursor_over(payload, LITTLE_END_FIRST);
    int64_t end = event->time + (int64_t)event->length;
    chunk->intervals.items[chunk->intervals.count++] = (struct interval){
        .begin = event->time,
        .end = end,
        .index = writer->count++,
        .detail = payload.size ? cursor_varint(&cursor) : 0,
        .kind = event->kind,
    };
    writer->life.to = MAX(writer->life.to, end);
    return true;
}

static int compare_cpus(const void *a, const void *b)
{
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static void hand_over_cpus(struct map *cpus, struct catalog_thread *thread)
{
    if (cpus->count == 0)
        return;
    thread->cpus = xcalloc(cpus->count, sizeof *thread->cpus);
    for (size_t i = 0; i < cpus->capacity; i++)
        if (cpus->slots[i].value != NO_ID)
            thread->cpus[thread->cpu_count++] = (int32_t)cpus->slots[i].key;
    qsort(thread->cpus, thread->cpu_count, sizeof *thread->cpus, compare_cpus);
    map_clear(cpus);
}

static bool has_level_above(const struct tree_writer *writer, size_t height)
{
    while (++height < TREE_LEVELS)
        if (writer->levels[height].count)
            return true;
    return false;
}

bool tree_end_thread(struct tree_writer *writer, struct catalog_thread *thread, uint64_t *root,
                     struct error *err)
{
    assert(writer->count > 0);
    if (!write_chunk(writer, writer->life.to, err))
        return false;
    size_t height = 0;
    for (; has_level_above(writer, height); height++)
        if (!close_level(writer, height, err))
            return false;
    if (!write_branch(writer, height, root, err))
        return false;

    thread->life = writer->life;
    thread->interval_count = writer->count;
    writer->levels[height].count = 0;
    writer->count = writer->chunk_limit = 0;
    hand_over_cpus(&writer->cpus, thread);
    return true;
}

void tree_add_totals(const struct tree_writer *writer, struct catalog *catalog)
{
    for (size_t i = 0; i < writer->kind_count; i++) {
        struct catalog_kind *kind = &catalog->kinds.items[i];
        kind->exclusive = sum_add(kind->exclusive, writer->totals[i].exclusive);
        kind->count += writer->totals[i].count;
    }
}
