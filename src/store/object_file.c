#include "object_file.h"

#include "layup/base/array.h"
#include "layup/base/file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

enum {
    SQLITE_PAGE_SIZE = 8192,
    ROW_SIZE = 8144, /* the most that stays within one such page, rounded down */
    OBJECT_LIMIT = 1 << 30,
    READER_CACHE_KB = 6 << 10,
};

struct object_header {
    uint32_t size, checksum; /* little-endian */
};

/* The address is part of it, so that an object in the wrong place is noticed too. */
static uint32_t checksum_of(uint64_t content_hash, uint64_t address)
{
    return (uint32_t)hash_number(address, content_hash);
}

struct object_file_writer {
    const char *path;
    pthread_mutex_t lock;
    sqlite3 *database;
    sqlite3_stmt *insert;
    int fd; /* of a plain file, whose `path` is its folder; else -1 */
    uint64_t size;
    char row[ROW_SIZE];
    /* After a failure, SQLite would give other threads an error that names no cause. */
    bool has_failed;
    struct error failure;
};

bool object_file_fail(struct object_file_writer *objects, struct error *err)
{
    int status = sqlite3_errcode(objects->database),
        cause = sqlite3_system_errno(objects->database);
    if (status == SQLITE_NOMEM)
        out_of_memory();
    if (status == SQLITE_FULL)
        cause = ENOSPC;
    else if (status == SQLITE_IOERR)
        sqlite3_file_control(objects->database, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    return fail(err,
                "cannot write in %.*s: %s; free space there, or use another folder "
                "(LAYUP_CACHE_DIR, or -o)",
                (int)(path_last_part(objects->path) - objects->path), objects->path,
                cause ? strerror(cause) : sqlite3_errstr(status));
}

static bool start(struct object_file_writer *objects)
{
    /* The file is renamed into place only when whole, so it needs no journal and no locks. */
    char script[512];
    sqlite3_snprintf(sizeof script, script,
                     "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                     "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN;"
                     "CREATE TABLE pages (id INTEGER PRIMARY KEY, data BLOB)",
                     SQLITE_PAGE_SIZE, STORE_APPLICATION_ID, STORE_VERSION);
    return database_create(objects->path, &objects->database) == SQLITE_OK &&
           sqlite3_exec(objects->database, script, NULL, NULL, NULL) == SQLITE_OK &&
           sqlite3_prepare_v2(objects->database, "INSERT INTO pages VALUES (?, ?)", -1,
                              &objects->insert, NULL) == SQLITE_OK;
}

static struct object_file_writer *new_writer(const char *path, int fd)
{
    struct object_file_writer *objects = xcalloc(1, sizeof *objects);
    objects->path = path;
    objects->fd = fd;
    objects->size = NO_ADDRESS + 1;
    pthread_mutex_init(&objects->lock, NULL);
    return objects;
}

struct object_file_writer *object_file_create_plain(const char *folder, struct error *err)
{
    int fd = file_nameless(folder, err);
    return fd < 0 ? NULL : new_writer(folder, fd);
}

struct object_file_writer *object_file_create(const char *path, struct error *err)
{
    struct object_file_writer *objects = new_writer(path, -1);
    if (start(objects))
        return objects;
    object_file_fail(objects, err);
    object_file_writer_free(objects);
    return NULL;
}

void object_file_writer_free(struct object_file_writer *objects)
{
    if (!objects)
        return;
    sqlite3_finalize(objects->insert);
    sqlite3_close(objects->database);
    if (objects->fd >= 0)
        close(objects->fd);
    pthread_mutex_destroy(&objects->lock);
    free(objects);
}

static bool insert_row(struct object_file_writer *objects, size_t size, struct error *err)
{
    uint64_t row = (objects->size - 1) / ROW_SIZE;
    if (objects->fd >= 0)
        return write_fully_at(objects->fd, objects->row, size, row * ROW_SIZE) ||
               fail_in_scratch(objects->path, err);
    sqlite3_bind_int64(objects->insert, 1, (sqlite3_int64)row);
    sqlite3_bind_blob(objects->insert, 2, objects->row, (int)size, SQLITE_STATIC);
    bool ok = sqlite3_step(objects->insert) == SQLITE_DONE || object_file_fail(objects, err);
    sqlite3_reset(objects->insert);
    return ok;
}

static bool append(struct object_file_writer *objects, struct text bytes, struct error *err)
{
    while (bytes.size) {
        size_t used = objects->size % ROW_SIZE, size = MIN(bytes.size, ROW_SIZE - used);
        memcpy(objects->row + used, bytes.data, size);
        bytes = text_after(bytes, size);
        objects->size += size;
        if (used + size == ROW_SIZE && !insert_row(objects, ROW_SIZE, err))
            return false;
    }
    return true;
}

bool object_file_add(struct object_file_writer *objects, const struct buffer *object,
                     uint64_t *address, struct error *err)
{
    if (object->size > OBJECT_LIMIT)
        return fail(
            err, "the trace has a block of %zu bytes, which is too large to store; split the trace",
            object->size);
    uint64_t hash = text_hash(buffer_text(object), 0);

    pthread_mutex_lock(&objects->lock);
    *address = objects->size;
    struct object_header header = {htole32((uint32_t)object->size),
                                   htole32(checksum_of(hash, *address))};
    bool ok =
        !objects->has_failed &&
        append(objects, (struct text){(const char *)&header, sizeof header}, &objects->failure) &&
        append(objects, buffer_text(object), &objects->failure);
    objects->has_failed = !ok;
    if (!ok)
        *err = objects->failure;
    pthread_mutex_unlock(&objects->lock);
    return ok;
}

sqlite3 *object_file_end(struct object_file_writer *objects, uint64_t *size, struct error *err)
{
    *size = objects->size;
    size_t used = objects->size % ROW_SIZE;
    return used == 0 || insert_row(objects, used, err) ? objects->database : NULL;
}

int object_file_share(struct object_file_writer *objects, uint64_t *size, struct error *err)
{
    *size = objects->size;
    if (!insert_row(objects, objects->size % ROW_SIZE, err))
        return -1;
    int fd = fcntl(objects->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        fail_to_open(objects->path, err);
    return fd;
}

bool object_file_commit(struct object_file_writer *objects, struct error *err)
{
    return sqlite3_exec(objects->database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK ||
           object_file_fail(objects, err);
}

bool object_file_open(struct object_file_reader *objects, int fd, const char *path, uint64_t size,
                      struct error *err)
{
    *objects = (struct object_file_reader){
        .database = database_open_blobs(fd, err), .path = path, .size = size, .fd = fd};
    if (!objects->database)
        return false;
    char pragma[64];
    sqlite3_snprintf(sizeof pragma, pragma, "PRAGMA cache_size = -%d", READER_CACHE_KB);
    sqlite3_exec(objects->database, pragma, NULL, NULL, NULL);
    return true;
}

void object_file_close(struct object_file_reader *objects)
{
    sqlite3_blob_close(objects->page);
    sqlite3_close(objects->database);
    *objects = (struct object_file_reader){0};
}

static int turn_to(struct object_file_reader *objects, int64_t row)
{
    if (objects->page && objects->page_row == row)
        return SQLITE_OK;
    objects->page_row = row;
    return objects->page ? sqlite3_blob_reopen(objects->page, row)
                         : sqlite3_blob_open(objects->database, "main", "pages", "data", row, 0,
                                             &objects->page);
}

static bool read_bytes(struct object_file_reader *objects, uint64_t address, void *into,
                       size_t size, struct error *err)
{
    if (!objects->database)
        return read_fully_at(objects->fd, into, size, address) || fail_to_open(objects->path, err);
    for (size_t done = 0; done < size;) {
        int64_t row = (int64_t)((address + done) / ROW_SIZE);
        size_t offset = (address + done) % ROW_SIZE, part = MIN(size - done, ROW_SIZE - offset);
        int status = turn_to(objects, row);
        if (status == SQLITE_OK)
            status = sqlite3_blob_read(objects->page, (char *)into + done, (int)part, (int)offset);
        if (status != SQLITE_OK) {
            sqlite3_blob_close(objects->page); /* a handle that has failed stays useless */
            objects->page = NULL;
            if (status == SQLITE_NOMEM)
                out_of_memory();
            return fail_damaged(err, objects->path, "a page is unreadable");
        }
        done += part;
    }
    return true;
}

static bool read_object(struct object_file_reader *objects, uint64_t address, struct buffer *object,
                        struct error *err)
{
    struct object_header header = {0};
    if (address >= objects->size)
        return fail_damaged(err, objects->path, "an address lies outside it");
    if (!read_bytes(objects, address, &header, sizeof header, err))
        return false;
    size_t size = le32toh(header.size);
    if (size > OBJECT_LIMIT || size > objects->size - address)
        return fail_damaged(err, objects->path, "an object reaches past its end");

    object->size = 0;
    char *scratch = buffer_reserve(object, size + OBJECT_PADDING);
    if (!read_bytes(objects, address + sizeof header, scratch, size, err))
        return false;
    if (checksum_of(text_hash((struct text){scratch, size}, 0), address) !=
        le32toh(header.checksum))
        return fail_damaged(err, objects->path, "a checksum is wrong");
    memset(scratch + size, 0, OBJECT_PADDING);
    object->size = size;
    return true;
}

bool object_file_read(struct object_file_reader *objects, uint64_t address, struct buffer *object,
                      struct error *err)
{
    bool ok = read_object(objects, address, object, err);
    uint64_t stamp = objects->stamp ? file_stamp(objects->fd) : 0;
    if (objects->stamp && !stamp)
        return fail_to_open(objects->path, err);
    if (stamp != objects->stamp)
        return fail_as(err, ERROR_DAMAGED, "%s has changed since it was opened; open it again",
                       objects->path);
    return ok;
}

bool object_file_check(struct object_file_reader *objects, const atomic_bool *cancel,
                       struct error *err)
{
    struct buffer object = {0};
    bool ok = true;
    for (uint64_t address = NO_ADDRESS + 1; ok && address < objects->size;
         address += sizeof(struct object_header) + object.size)
        ok = is_cancelled(cancel) ? fail_cancelled(err)
                                  : object_file_read(objects, address, &object, err);
    buffer_free(&object);
    return ok;
}
