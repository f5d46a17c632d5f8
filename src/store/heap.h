/* A store file's objects: chunks, summaries and the like, one after another in a long run of
 * bytes that is cut into the rows of the table `pages`. A row fills an SQLite page, so no space is
 * lost whatever the objects' sizes. An object is found by its address, and has a checksum. */
#ifndef LAYUP_STORE_HEAP_H
#define LAYUP_STORE_HEAP_H
#include "layup/base/buffer.h"
#include "layup/base/database.h"

enum {
    STORE_APPLICATION_ID = 0x4c415955, /* "LAYU" */
    STORE_VERSION = 2,
    NO_ADDRESS = 0,
    OBJECT_PADDING = 32, /* zero bytes after an object that was read, for wide loads */
};

struct heap_writer;

struct heap_writer *heap_create(const char *path, struct error *err);
void heap_writer_free(struct heap_writer *heap); /* accepts NULL */

/* For any thread. Fails if the buffer has. */
bool heap_add(struct heap_writer *heap, const struct buffer *object, uint64_t *address,
              struct error *err);

/* Writes the last page, and gives the database for the other tables. */
sqlite3 *heap_end(struct heap_writer *heap, uint64_t *size, struct error *err);
bool heap_commit(struct heap_writer *heap, struct error *err);
bool heap_fail(struct heap_writer *heap,
               struct error *err); /* explains the database's last error */

/* For one thread. Zeroed, it is closed. */
struct heap_reader {
    sqlite3 *database;
    sqlite3_blob *page;
    int64_t page_row;
    const char *path; /* borrowed, for messages */
    uint64_t size;
    /* Checksums cannot tell a file from one that was copied over it, so each read also compares
     * the file with this file_stamp(), unless it is 0. */
    uint64_t stamp;
    int fd;
};

bool heap_open(struct heap_reader *heap, int fd, const char *path, uint64_t size,
               struct error *err);
void heap_close(struct heap_reader *heap);

/* Replaces the buffer's contents. Some 3 us for each 8 kB that is not cached. */
bool heap_read(struct heap_reader *heap, uint64_t address, struct buffer *object,
               struct error *err);

/* Reads every object. */
bool heap_check(struct heap_reader *heap, const atomic_bool *cancel, struct error *err);

#define fail_damaged(err, path, what) \
    fail_as(err, ERROR_DAMAGED, "%s is damaged (%s); import its trace again", path, what)
#endif
