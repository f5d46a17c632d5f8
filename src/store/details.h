/* Details lie apart from their events, in compressed blocks, and an event keeps a reference: the
 * block's address and a place in it. A block holds neighbours of one thread, so reading a thread's
 * details in order unpacks each block once. */
#ifndef LAYUP_STORE_DETAILS_H
#define LAYUP_STORE_DETAILS_H
#include "layup/trace/events.h"
#include "object_file.h"

#include <zstd.h>

enum { DETAIL_PLACE_BITS = 10 };

/* For one thread. Zeroed, it is ready. */
struct detail_writer {
    ZSTD_CCtx *packer;
    struct buffer block, packed, references;
};

/* Writes a sorted batch's payloads to the object file, and leaves references (varints) in their
 * place. */
bool details_detach(struct detail_writer *writer, struct batch *batch,
                    struct object_file_writer *objects, struct error *err);
void detail_writer_free(struct detail_writer *writer);

/* For one thread. Zeroed, it is ready. */
struct detail_reader {
    ZSTD_DCtx *unpacker;
    const char *path; /* with `address`, the block that is held */
    uint64_t address;
    struct buffer packed, block;
    ARRAY(struct text) details;
};

bool details_read(struct detail_reader *reader, struct object_file_reader *objects,
                  uint64_t reference, struct detail *detail, struct error *err);
void detail_reader_free(struct detail_reader *reader);
#endif
