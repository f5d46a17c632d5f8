/* Parses one text file on all of a reading's threads, with the same result as on one.
 *
 * The file is cut into blocks where a record probably ends. Each block is scanned at once, on a
 * guess that it starts at a record; then settled, strictly in file order, which is where the guess
 * is checked; then emitted to its thread's sink. What a block leaves unsettled is put before the
 * next one, which is scanned again. Cuts depend only on the file's bytes. */
#ifndef LAYUP_FORMATS_BLOCKS_H
#define LAYUP_FORMATS_BLOCKS_H
#include "layup/formats/format.h"

enum {
    BLOCK_PADDING = 64,      /* zero bytes after a block's text, for wide loads */
    RECORD_LIMIT = 32 << 20, /* reading stops, with a warning, at a record longer than this */
};

struct block {
    struct text text; /* lasts until `emit` returns */
    uint64_t offset;  /* of its first byte in the input */
    bool is_last;
};

struct block_parser {
    /* Where the last whole record in the text probably ends; 0 if there is no such place. */
    size_t (*cut)(const void *shared, struct text text);

    /* One for each thread. */
    void *(*new_worker)(void *shared, struct sink *sink);
    void (*free_worker)(void *worker);

    /* Side by side. Replaces what the worker scanned before, and has no other effect. */
    void (*scan)(void *worker, const struct block *block);
    /* One at a time, in order, so it may use and change what is shared. Returns how many bytes it
     * has dealt with. Of the last block it must deal with all. */
    size_t (*settle)(void *worker, const struct block *block);
    /* Side by side. */
    void (*emit)(void *worker, const struct block *block);
};

/* Reads from the input's present place to its end, or until the sinks stop. */
bool blocks_parse(const struct reading *reading, const struct block_parser *parser, void *shared,
                  struct error *err);
#endif
