#include "track.h"

/* A reader of each of 4,096 threads holds one, and a seek decodes half of one. */
enum { BLOCK_BYTES = 2048 };

struct index_entry {
    int64_t reach;
    struct blob blob;
};

static bool flush(struct track_writer *writer, struct error *err)
{
    struct index_entry entry = {.reach = writer->reach};
    if (!derived_file_write(writer->file, buffer_text(&writer->block), &entry.blob, err))
        return false;
    buffer_add(&writer->index, &entry, sizeof entry);
    buffer_clear(&writer->block);
    writer->previous = 0;
    return true;
}

bool track_end_record(struct track_writer *writer, int64_t end, struct error *err)
{
    writer->previous = end;
    writer->reach = MAX(writer->reach, end);
    return writer->block.size < BLOCK_BYTES || flush(writer, err);
}

bool track_finish(struct track_writer *writer, struct blob *index, struct error *err)
{
    *index = (struct blob){0};
    return (!writer->block.size || flush(writer, err)) &&
           derived_file_write(writer->file, buffer_text(&writer->index), index, err);
}

void track_writer_free(struct track_writer *writer)
{
    buffer_free(&writer->block);
    buffer_free(&writer->index);
}

size_t track_block_count(const struct track_reader *reader)
{
    return reader->index.size / sizeof(struct index_entry);
}

static struct index_entry entry_at(const struct track_reader *reader, size_t block)
{
    struct index_entry entry;
    memcpy(&entry, reader->index.data + block * sizeof entry, sizeof entry);
    return entry;
}

void track_seek(struct track_reader *reader, struct derived_file *file, struct blob index,
                int64_t from, struct error *err)
{
    reader->file = file;
    reader->err = err;
    reader->cursor = cursor_over(TEXT(""), LITTLE_END_FIRST);
    reader->has_failed = reader->has_failed || !derived_file_read(file, index, &reader->index, err);
    size_t low = 0;
    for (size_t high = track_block_count(reader); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (entry_at(reader, middle).reach < from)
            low = middle + 1;
        else
            high = middle;
    }
    reader->next_block = low;
}

bool track_load_block(struct track_reader *reader, size_t block)
{
    if (reader->has_failed || block >= track_block_count(reader))
        return false;
    reader->has_failed =
        !derived_file_read(reader->file, entry_at(reader, block).blob, &reader->block, reader->err);
    reader->cursor =
        cursor_over(reader->has_failed ? TEXT("") : buffer_text(&reader->block), LITTLE_END_FIRST);
    reader->next_block = block + 1;
    reader->previous = 0;
    return !reader->has_failed;
}

bool track_reader_close(struct track_reader *reader)
{
    buffer_free(&reader->block);
    buffer_free(&reader->index);
    return !reader->has_failed;
}
