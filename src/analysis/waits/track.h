/* A run of records in order of time, in a derived file: blocks of varints, and an index of them. */
#ifndef LAYUP_ANALYSIS_TRACK_H
#define LAYUP_ANALYSIS_TRACK_H

#include "derived_file.h"

#include "layup/base/cursor.h"

/* Set the file and zero the rest. Add a record's bytes to `block`, then call track_end_record(). */
struct track_writer {
    struct derived_file *file;
    struct buffer block, index;
    int64_t previous; /* the end of the block's last record, or 0: times are relative to it */
    int64_t reach;    /* the latest end so far */
};

bool track_end_record(struct track_writer *writer, int64_t end, struct error *err);
/* Gives the index, which is empty if there are no records. */
bool track_finish(struct track_writer *writer, struct blob *index, struct error *err);
void track_writer_free(struct track_writer *writer);

/* Zeroed, it is ready for track_seek(), and may be used for one track after another. */
struct track_reader {
    struct derived_file *file;
    struct buffer block, index;
    size_t next_block;
    struct cursor cursor;
    int64_t previous; /* as the writer's; whoever decodes a record sets it */
    struct error *err;
    bool has_failed;
};

/* Goes to the first block with a record that ends at or after `from`. O(blocks). */
void track_seek(struct track_reader *reader, struct derived_file *file, struct blob index,
                int64_t from, struct error *err);
size_t track_block_count(const struct track_reader *reader);
bool track_load_block(struct track_reader *reader, size_t block); /* false past the last */
/* False if reading failed. */
bool track_reader_close(struct track_reader *reader);

/* Whether the cursor is at a record. */
static inline bool track_has_record(struct track_reader *reader)
{
    return cursor_left(&reader->cursor) || track_load_block(reader, reader->next_block);
}

#endif
