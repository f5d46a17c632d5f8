#include "details.h"

enum {
    BLOCK_DETAILS = 1 << DETAIL_PLACE_BITS,
    BLOCK_BYTES = 64 << 10,
    BLOCK_LIMIT = 2 * ATTRIBUTES_LIMIT,
    ZSTD_LEVEL = 1,
};

static bool write_block(struct detail_writer *writer, struct object_file_writer *objects,
                        uint64_t *address, struct error *err)
{
    size_t bound = ZSTD_compressBound(writer->block.size);
    buffer_clear(&writer->packed);
    char *scratch = buffer_reserve(&writer->packed, bound);
    if (!writer->packer)
        writer->packer = require_memory(ZSTD_createCCtx());
    size_t size = ZSTD_compressCCtx(writer->packer, scratch, bound, writer->block.data,
                                    writer->block.size, ZSTD_LEVEL);
    if (ZSTD_isError(size))
        out_of_memory();
    writer->packed.size = size;
    return object_file_add(objects, &writer->packed, address, err);
}

/* Fills the block from the events at `first` on, and returns the first that is not in it. */
static size_t gather_block(struct detail_writer *writer, const struct batch *batch, size_t first)
{
    enum { PREFETCH_AHEAD = 8 };
    const struct event *events = batch->events.items;
    buffer_clear(&writer->block);
    size_t at = first;
    for (size_t held = 0;
         at < batch->events.count && held < BLOCK_DETAILS && writer->block.size < BLOCK_BYTES;
         at++) {
        if (at + PREFETCH_AHEAD < batch->events.count)
            __builtin_prefetch(batch->payloads.data + events[at + PREFETCH_AHEAD].payload);
        if (!events[at].payload)
            continue;
        struct text payload = batch_payload(batch, &events[at]);
        const char *with_size = batch->payloads.data + events[at].payload - 1;
        buffer_add(&writer->block, with_size, (size_t)(payload.data - with_size) + payload.size);
        held++;
    }
    return at;
}

static void refer(struct buffer *references, struct event *event, uint64_t reference)
{
    size_t start = references->size;
    buffer_add_varint(references, 0);
    buffer_add_varint(references, reference);
    references->data[start] = (char)(references->size - start - 1);
    event->payload = (uint32_t)start + 1;
}

bool details_detach(struct detail_writer *writer, struct batch *batch,
                    struct object_file_writer *objects, struct error *err)
{
    if (batch->payloads.size == 0)
        return true;
    buffer_clear(&writer->references);
    for (size_t at = 0; at < batch->events.count;) {
        size_t end = gather_block(writer, batch, at);
        uint64_t address = NO_ADDRESS;
        if (writer->block.size && !write_block(writer, objects, &address, err))
            return false;
        for (uint64_t reference = address << DETAIL_PLACE_BITS; at < end; at++)
            if (batch->events.items[at].payload)
                refer(&writer->references, &batch->events.items[at], reference++);
    }
    buffer_clear(&batch->payloads);
    buffer_add_text(&batch->payloads, buffer_text(&writer->references));
    return true;
}

void detail_writer_free(struct detail_writer *writer)
{
    ZSTD_freeCCtx(writer->packer);
    buffer_free(&writer->block);
    buffer_free(&writer->packed);
    buffer_free(&writer->references);
    *writer = (struct detail_writer){0};
}

static bool load_block(struct detail_reader *reader, struct object_file_reader *objects,
                       uint64_t address, struct error *err)
{
    reader->path = NULL;
    if (!object_file_read(objects, address, &reader->packed, err))
        return false;
    unsigned long long size = ZSTD_getFrameContentSize(reader->packed.data, reader->packed.size);
    if (size > BLOCK_LIMIT)
        return fail_damaged(err, objects->path, "a block of attributes has no size");

    buffer_free(&reader->block);
    char *scratch = buffer_reserve(&reader->block, size);
    if (!reader->unpacker)
        reader->unpacker = require_memory(ZSTD_createDCtx());
    if (ZSTD_decompressDCtx(reader->unpacker, scratch, size, reader->packed.data,
                            reader->packed.size) != size)
        return fail_damaged(err, objects->path, "a block of attributes does not unpack");

    struct cursor cursor = cursor_over((struct text){scratch, size}, LITTLE_END_FIRST);
    reader->details.count = 0;
    while (cursor_left(&cursor) && reader->details.count < BLOCK_DETAILS)
        ARRAY_PUSH(&reader->details, cursor_bytes(&cursor, cursor_varint(&cursor)));
    reader->path = objects->path;
    reader->address = address;
    return true;
}

bool details_read(struct detail_reader *reader, struct object_file_reader *objects,
                  uint64_t reference, struct detail *detail, struct error *err)
{
    uint64_t address = reference >> DETAIL_PLACE_BITS, place = reference % BLOCK_DETAILS;
    if ((reader->path != objects->path || reader->address != address) &&
        !load_block(reader, objects, address, err))
        return false;
    struct cursor cursor = cursor_over(
        place < reader->details.count ? reader->details.items[place] : TEXT(""), LITTLE_END_FIRST);
    return detail_decode(&cursor, detail) ||
           fail_damaged(err, objects->path, "a detail is missing");
}

void detail_reader_free(struct detail_reader *reader)
{
    ZSTD_freeDCtx(reader->unpacker);
    buffer_free(&reader->packed);
    buffer_free(&reader->block);
    free(reader->details.items);
}
