/* A store file's objects: chunks, summaries and the like, one after another in a long run of
 * bytes that is cut into the rows of the table `pages`. A row fills an SQLite page, so no space is
 * lost whatever the objects' sizes. An object is found by its address, and has a checksum. */
#ifndef LAYUP_STORE_OBJECT_FILE_H
#define LAYUP_STORE_OBJECT_FILE_H
#include "layup/base/buffer.h"
#include "layup/base/database.h"

enum {
    STORE_APPLICATION_ID = 0x4c415955, /* "LAYU" */
    STORE_VERSION = 2,
    NO_ADDRESS = 0,
    OBJECT_PADDING = 32, /* zero bytes after an object that was read, for wide loads */
};

struct object_file_writer;

struct object_file_writer *object_file_create(const char *path, struct error *err);
/* The objects alone, in a nameless file, where they can be read while more are added. */
struct object_file_writer *object_file_create_plain(const char *folder, struct error *err);
/* Makes a plain file's objects readable, and gives their size and a new descriptor; -1 on failure.
 */
int object_file_share(struct object_file_writer *objects, uint64_t *size, struct error *err);
void object_file_writer_free(struct object_file_writer *objects); /* accepts NULL */

/* For any thread. */
bool object_file_add(struct object_file_writer *objects, const struct buffer *object,
                     uint64_t *address, struct error *err);

/* Writes the last page, and returns the database for the other tables. */
sqlite3 *object_file_end(struct object_file_writer *objects, uint64_t *size, struct error *err);
bool object_file_commit(struct object_file_writer *objects, struct error *err);
bool object_file_fail(struct object_file_writer *objects,
                      struct error *err); /* explains the database's last error */

/* For one thread. Zeroed, it is closed. To open a plain file, set `path`, `size` and `fd`. */
struct object_file_reader {
    sqlite3 *database; /* NULL for a plain file */
    sqlite3_blob *page;
    int64_t page_row;
    const char *path; /* borrowed, for messages */
    uint64_t size;
    /* Checksums cannot tell a file from one that was copied over it, so each read also compares
     * the file with this file_stamp(), unless it is 0. */
    uint64_t stamp;
    int fd;
};

bool object_file_open(struct object_file_reader *objects, int fd, const char *path, uint64_t size,
                      struct error *err);
void object_file_close(struct object_file_reader *objects);

/* Replaces the buffer's contents. Some 3 us for each 8 kB that is not cached. */
bool object_file_read(struct object_file_reader *objects, uint64_t address, struct buffer *object,
                      struct error *err);

/* Reads every object. */
bool object_file_check(struct object_file_reader *objects, const atomic_bool *cancel,
                       struct error *err);

#define fail_damaged(err, path, what) \
    fail_as(err, ERROR_DAMAGED, "%s is damaged (%s); import its trace again", path, what)
#endif
