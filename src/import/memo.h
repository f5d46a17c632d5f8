/* What a survey found out, kept beside the cache file so that the next one opens only the files
 * that have changed. */
#ifndef LAYUP_IMPORT_MEMO_H
#define LAYUP_IMPORT_MEMO_H
#include "layup/base/buffer.h"
#include "layup/base/map.h"

struct memo_entry {
    uint64_t key;
    unsigned value;
    const char *text; /* or NULL */
};

/* Zeroed, it is empty. */
struct memo {
    ARRAY(struct memo_entry) loaded;
    struct map index;
    struct buffer kept; /* the entries for the next time */
    bool has_news;
    struct arena arena;
};

/* A file that is absent, damaged or from another build adds nothing. */
void memo_load(struct memo *memo, const char *path);
const struct memo_entry *memo_find(const struct memo *memo, uint64_t key); /* or NULL */
void memo_keep(struct memo *memo, struct memo_entry entry);
void memo_save(struct memo *memo,
               const char *path); /* if there is news; a failure only costs time */
void memo_free(struct memo *memo);
#endif
