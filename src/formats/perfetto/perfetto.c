/* Perfetto's protobuf. Blocks of packets are decoded side by side, and take effect in file order.
 */
#include "formats/blocks.h"
#include "reader.h"

enum { SCANNED_LIMIT = 1 << 15 }; /* a block's further packets are decoded in its turn */

struct shared {
    struct reader *reader;
    uint64_t *overhang; /* the bytes of the last block's last packet that are still to come */
};

struct worker {
    struct reader *reader;
    struct sink *sink;
    ARRAY(struct packet) packets;
    struct text unscanned;
    struct finished finished;
};

static size_t cut(const void *context, struct text text)
{
    uint64_t *overhang = ((const struct shared *)context)->overhang;
    if (*overhang >= text.size) {
        *overhang -= text.size;
        return 0;
    }
    size_t at = (size_t)*overhang + packets_measure(text_after(text, (size_t)*overhang));
    uint64_t size = at == 0 ? packet_size(text) : 0;
    *overhang = size > text.size && size != NO_PACKET ? size - text.size : 0;
    return at;
}

static void *new_worker(void *context, struct sink *sink)
{
    struct worker *worker = xcalloc(1, sizeof *worker);
    *worker = (struct worker){.reader = ((struct shared *)context)->reader, .sink = sink};
    return worker;
}

static void free_worker(void *context)
{
    struct worker *worker = context;
    free(worker->packets.items);
    free(worker->finished.intervals.items);
    buffer_free(&worker->finished.attributes);
    free(worker);
}

static void scan(void *context, const struct block *block)
{
    struct worker *worker = context;
    size_t limit = MIN(block->text.size / 2, SCANNED_LIMIT);
    worker->unscanned = block->text;
    ARRAY_RESERVE(&worker->packets, limit);
    worker->packets.count = packets_take(&worker->unscanned, worker->packets.items, limit);
}

static void take(struct reader *reader, const struct block *block, const struct packet *packet)
{
    reader->at = block->offset + (uint64_t)(packet->bytes.data - block->text.data);
    reader_take(reader, packet);
}

/* Of a cut packet, only compressed content is of use: it is many packets. */
static void take_cut_packet(struct reader *reader, struct text rest)
{
    struct protobuf field = protobuf_of(rest);
    reader_warn(reader, "the file ends inside a packet; kept what came before");
    bool has_head = protobuf_head(&field);
    if (has_head && protobuf_head(&field) &&
        (field.number == PACKET_DEFLATED || field.number == PACKET_ZSTD))
        read_compressed(reader, field.number, cursor_bytes(&field.rest, cursor_left(&field.rest)));
}

static size_t settle(void *context, const struct block *block)
{
    struct worker *worker = context;
    struct reader *reader = worker->reader;
    reader->sink = worker->sink;
    reader->finished = &worker->finished;
    for (size_t i = 0, count = worker->packets.count; i < count && !reader->has_stopped; i++) {
        i += take_plain_packets(reader, worker->packets.items + i, count - i);
        if (i < count)
            take(reader, block, &worker->packets.items[i]);
    }
    struct text rest = worker->unscanned;
    for (struct packet packet; !reader->has_stopped && packets_take(&rest, &packet, 1);)
        take(reader, block, &packet);
    if (reader->has_stopped || !rest.size)
        return block->text.size;

    reader->at = block->offset + block->text.size - rest.size;
    if (packet_size(rest) == NO_PACKET) {
        reader_warn(reader, "the file is damaged; kept what came before");
        reader->has_stopped = true;
    } else if (block->is_last) {
        take_cut_packet(reader, rest);
    } else {
        return block->text.size - rest.size;
    }
    return block->text.size;
}

static void emit(void *context, const struct block *block)
{
    (void)block;
    struct worker *worker = context;
    finished_flush(&worker->finished, worker->sink);
}

static bool read_pass(struct reader *reader, enum pass pass, struct error *err)
{
    static const struct block_parser parser = {cut, new_worker, free_worker, scan, settle, emit};
    uint64_t overhang = 0;
    reader->pass = pass;
    reader->packet_count = reader->first_clock = 0;
    reader->last_time = -TIME_LIMIT;
    reader->has_stopped = false;
    bool ok = blocks_parse(reader->reading, &parser, &(struct shared){reader, &overhang}, err);
    sequences_free(reader);
    return ok;
}

static bool read_carefully(struct reader *reader, struct error *err)
{
    const struct reading *reading = reader->reading;
    if (!input_allow_rewind(reading->input, reading->scratch_folder, err) ||
        !read_pass(reader, PASS_SURVEY, err))
        return false;
    input_rewind(reading->input);
    for (size_t i = 0; i < reader->tracks.count; i++)
        reader->tracks.items[i]->needless_ends = 0;
    return read_pass(reader, PASS_CAREFUL, err);
}

static void free_reader(struct reader *reader)
{
    arena_free(&reader->arena);
    names_free(&reader->strings);
    clocks_free(&reader->clocks);
    map_free(&reader->track_places);
    map_free(&reader->namesakes);
    map_free(&reader->device_threads);
    free(reader->tracks.items);
    sorter_free(&reader->kernel_events);
    buffer_free(&reader->attributes);
    buffer_free(&reader->words);
    buffer_free(&reader->unpacked);
}

static bool read_perfetto(const struct reading *reading, struct error *err)
{
    struct reader reader = {.reading = reading,
                            .clocks.main = CLOCK_ID_BOOT,
                            .kernel_events = {.folder = reading->scratch_folder, .fd = -1}};
    bool ok =
        reading->asks_again ? read_pass(&reader, PASS_QUICK, err) : read_carefully(&reader, err);

    struct sink *sink = reader.sink = reading->sinks[0];
    sink_set_block(sink, UINT64_MAX);
    for (size_t i = 0; i < reader.tracks.count; i++)
        track_close(&reader, reader.tracks.items[i]);
    ok = ok && kernel_finish(&reader, err);
    tasks_pass_names(&reader);
    sink_note_time(sink, reader.last_time);
    if (reader.first_clock == reader.clocks.main)
        sink_set_clock(sink, reader.clocks.base);
    if (reader.has_overflowed)
        sink_warn(
            sink, AT_NOWHERE, 0,
            "the recorder's buffer was full, so events are missing; record with a larger one");
    free_reader(&reader);
    return ok;
}

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return packets_are_perfetto(head) ? LIKE_SURELY : LIKE_NOT;
}

const struct format perfetto_format = {
    .name = "perfetto",
    .title = "Perfetto",
    .recognise = recognise,
    .read = read_perfetto,
};
