/* The facts of a store file that can be read without opening its trace. */
#ifndef LAYUP_STORE_STORE_FILE_H
#define LAYUP_STORE_STORE_FILE_H
#include "layup/base/buffer.h"

/* Which part of a divided import a file is. */
struct shard {
    uint32_t number, count; /* the count is 0 in any other file */
    uint64_t import;        /* the same in all its parts, and not 0 */
    uint64_t state;         /* of the files that this part was made from */
};

struct store_file {
    uint64_t source_count, interval_count;
    struct buffer first_source; /* its path */
    struct shard shard;
    bool joins_others; /* as only a cache file may */
};

enum { STORE_HEAD_SIZE = 72 };
bool is_store_head(struct text head);
/* By its first bytes. Fails if those cannot be read. */
bool store_file_recognise(const char *path, bool *is_store, struct error *err);

/* O(threads). The caller frees the buffer, also after a failure. */
bool store_file_describe(const char *path, struct store_file *about, struct error *err);
#endif
