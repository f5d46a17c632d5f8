/* Holds what is worked out from a trace, as pieces of bytes with checksums. It is in memory for a
 * small trace, and else in a file, which the cache keeps beside the trace's own. Any thread may
 * add and read. */
#ifndef LAYUP_ANALYSIS_DERIVED_FILE_H
#define LAYUP_ANALYSIS_DERIVED_FILE_H

#include "layup/base/buffer.h"
#include "layup/store/store.h"

struct derived_file;

/* A piece of the file. Zeroed, it is empty. */
struct blob {
    uint64_t offset;
    uint32_t size, checksum;
};

/* Traces with fewer intervals and arrows are quick to analyse again. Only tests change it. */
extern uint64_t derived_file_least_events;

/* `key` stands for all that the contents depend on, apart from the trace's files. */
struct derived_file *derived_file_create(const struct store *store, uint64_t key,
                                         struct error *err);
/* Ends the writing, and hands the file to the cache if there is one. `head` leads to the rest. */
bool derived_file_finish(struct derived_file *file, struct text head, struct error *err);
/* A finished file from the cache, with its head; NULL if there is no sound one. */
struct derived_file *derived_file_open(const struct store *store, uint64_t key,
                                       struct buffer *head);
void derived_file_close(struct derived_file *file); /* accepts NULL */

/* Appends the bytes; or, if the blob is not empty, replaces its bytes with as many new ones. */
bool derived_file_write(struct derived_file *file, struct text bytes, struct blob *blob,
                        struct error *err);
/* Replaces what the buffer holds. A damaged file is removed from the cache. */
bool derived_file_read(struct derived_file *file, struct blob blob, struct buffer *bytes,
                       struct error *err);

/* Only the build that wrote a file reads it, so plain structs are stored as they are. */
static inline struct text bytes_of(const void *items, size_t size)
{
    return (struct text){items ? items : "", size};
}

#endif
