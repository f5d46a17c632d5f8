#include "series.h"

#include "bits.h"

enum { BLOCK_POINTS = 256, INDEX_ENTRY_SIZE = 7 * 8 };

static void extend(struct series_block *block, int64_t time, double value)
{
    if (block->count++ == 0)
        *block = (struct series_block){NO_ADDRESS, 1, time, time, value, value, value};
    block->last_time = time;
    block->least = MIN(block->least, value);
    block->most = MAX(block->most, value);
    block->last = value;
}

static void add_word(struct buffer *out, const void *native)
{
    uint64_t word;
    unsigned char bytes[sizeof word];
    memcpy(&word, native, sizeof word);
    store_word(bytes, word);
    buffer_add(out, bytes, sizeof bytes);
}

static void index_block(struct series_writer *writer, const struct series_block *block)
{
    const void *members[] = {&block->address, &block->count, &block->first_time, &block->last_time,
                             &block->least,   &block->most,  &block->last};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        add_word(&writer->index, members[i]);
}

void series_keep_block(struct series_writer *writer, struct series_block block)
{
    index_block(writer, &block);
    extend(&writer->whole, block.first_time, block.least);
    extend(&writer->whole, block.last_time, block.most);
    writer->whole.count += block.count - 2;
}

static bool write_block(struct series_writer *writer, struct error *err)
{
    struct series_block *block = &writer->block;
    if (!object_file_add(writer->objects, &writer->points, &block->address, err))
        return false;
    index_block(writer, block);
    block->count = 0;
    buffer_clear(&writer->points);
    return true;
}

bool series_add(struct series_writer *writer, int64_t time, struct text payload, double value,
                struct error *err)
{
    assert(writer->whole.count == 0 || time >= writer->whole.last_time);
    if (writer->block.count == BLOCK_POINTS && !write_block(writer, err))
        return false;
    buffer_add_varint(&writer->points,
                      writer->block.count ? (uint64_t)(time - writer->block.last_time) : 0);
    buffer_add_varint(&writer->points, payload.size);
    buffer_add_text(&writer->points, payload);
    extend(&writer->block, time, value);
    extend(&writer->whole, time, value);
    return true;
}

bool series_end(struct series_writer *writer, struct series_block *whole, struct error *err)
{
    *whole = writer->whole;
    bool ok = write_block(writer, err) &&
              object_file_add(writer->objects, &writer->index, &whole->address, err);
    writer->whole.count = 0;
    buffer_clear(&writer->index);
    return ok;
}

void series_writer_free(struct series_writer *writer)
{
    buffer_free(&writer->points);
    buffer_free(&writer->index);
}

size_t series_block_count(struct text index)
{
    return index.size / INDEX_ENTRY_SIZE;
}

struct series_block series_block_at(struct text index, size_t number)
{
    assert(number < series_block_count(index));
    struct series_block block;
    void *members[] = {&block.address, &block.count, &block.first_time, &block.last_time,
                       &block.least,   &block.most,  &block.last};
    const unsigned char *entry = (const unsigned char *)index.data + number * INDEX_ENTRY_SIZE;
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        uint64_t word = load_word(entry + i * sizeof word);
        memcpy(members[i], &word, sizeof word);
    }
    return block;
}
