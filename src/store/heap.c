#include "heap.h"

#include "layup/base/array.h"
#include "layup/base/file.h"

#include <endian.h>
#include <errno.h>
#include <pthread.h>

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

struct heap_writer {
    const char *path;
    pthread_mutex_t lock;
    sqlite3 *database;
    sqlite3_stmt *insert;
    uint64_t size;
    char row[ROW_SIZE];
    /* After a failure, SQLite would give other threads an error that names no cause. */
    bool has_failed;
    struct error failure;
};

bool heap_fail(struct heap_writer *heap, struct error *err)
{
    int status = sqlite3_errcode(heap->database), cause = sqlite3_system_errno(heap->database);
    if (status == SQLITE_NOMEM)
        return fail_memory(err);
    if (status == SQLITE_FULL)
        cause = ENOSPC;
    else if (status == SQLITE_IOERR)
        sqlite3_file_control(heap->database, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    return fail(
        err,
        "cannot write in %.*s: %s; make room there, or use another folder (LAYUP_CACHE_DIR, or -o)",
        (int)(path_last_part(heap->path) - heap->path), heap->path,
        cause ? strerror(cause) : sqlite3_errstr(status));
}

static bool start(struct heap_writer *heap)
{
    /* The file is renamed into place only when whole, so it needs no journal and no locks. */
    char script[512];
    sqlite3_snprintf(sizeof script, script,
                     "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                     "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN;"
                     "CREATE TABLE pages (id INTEGER PRIMARY KEY, data BLOB)",
                     SQLITE_PAGE_SIZE, STORE_APPLICATION_ID, STORE_VERSION);
    return database_create(heap->path, &heap->database) == SQLITE_OK &&
           sqlite3_exec(heap->database, script, NULL, NULL, NULL) == SQLITE_OK &&
           sqlite3_prepare_v2(heap->database, "INSERT INTO pages VALUES (?, ?)", -1, &heap->insert,
                              NULL) == SQLITE_OK;
}

struct heap_writer *heap_create(const char *path, struct error *err)
{
    struct heap_writer *heap = allocate(1, sizeof *heap);
    if (!heap) {
        fail_memory(err);
        return NULL;
    }
    heap->path = path;
    heap->size = NO_ADDRESS + 1;
    pthread_mutex_init(&heap->lock, NULL);
    if (start(heap))
        return heap;
    heap_fail(heap, err);
    heap_writer_free(heap);
    return NULL;
}

void heap_writer_free(struct heap_writer *heap)
{
    if (!heap)
        return;
    sqlite3_finalize(heap->insert);
    sqlite3_close(heap->database);
    pthread_mutex_destroy(&heap->lock);
    free(heap);
}

static bool insert_row(struct heap_writer *heap, size_t size, struct error *err)
{
    sqlite3_bind_int64(heap->insert, 1, (sqlite3_int64)((heap->size - 1) / ROW_SIZE));
    sqlite3_bind_blob(heap->insert, 2, heap->row, (int)size, SQLITE_STATIC);
    bool ok = sqlite3_step(heap->insert) == SQLITE_DONE || heap_fail(heap, err);
    sqlite3_reset(heap->insert);
    return ok;
}

static bool append(struct heap_writer *heap, struct text bytes, struct error *err)
{
    while (bytes.size) {
        size_t used = heap->size % ROW_SIZE, size = MIN(bytes.size, ROW_SIZE - used);
        memcpy(heap->row + used, bytes.data, size);
        bytes = text_after(bytes, size);
        heap->size += size;
        if (used + size == ROW_SIZE && !insert_row(heap, ROW_SIZE, err))
            return false;
    }
    return true;
}

bool heap_add(struct heap_writer *heap, const struct buffer *object, uint64_t *address,
              struct error *err)
{
    if (object->failed || object->size > OBJECT_LIMIT)
        return fail_memory(err);
    uint64_t hash = text_hash(buffer_text(object), 0);

    pthread_mutex_lock(&heap->lock);
    *address = heap->size;
    struct object_header header = {htole32((uint32_t)object->size),
                                   htole32(checksum_of(hash, *address))};
    bool ok = !heap->has_failed &&
              append(heap, (struct text){(const char *)&header, sizeof header}, &heap->failure) &&
              append(heap, buffer_text(object), &heap->failure);
    heap->has_failed = !ok;
    if (!ok)
        *err = heap->failure;
    pthread_mutex_unlock(&heap->lock);
    return ok;
}

sqlite3 *heap_end(struct heap_writer *heap, uint64_t *size, struct error *err)
{
    *size = heap->size;
    size_t used = heap->size % ROW_SIZE;
    return used == 0 || insert_row(heap, used, err) ? heap->database : NULL;
}

bool heap_commit(struct heap_writer *heap, struct error *err)
{
    return sqlite3_exec(heap->database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK ||
           heap_fail(heap, err);
}

bool heap_open(struct heap_reader *heap, int fd, const char *path, uint64_t size, struct error *err)
{
    *heap = (struct heap_reader){
        .database = database_open_blobs(fd, err), .path = path, .size = size, .fd = fd};
    if (!heap->database)
        return false;
    char pragma[64];
    sqlite3_snprintf(sizeof pragma, pragma, "PRAGMA cache_size = -%d", READER_CACHE_KB);
    sqlite3_exec(heap->database, pragma, NULL, NULL, NULL);
    return true;
}

void heap_close(struct heap_reader *heap)
{
    sqlite3_blob_close(heap->page);
    sqlite3_close(heap->database);
    *heap = (struct heap_reader){0};
}

static int turn_to(struct heap_reader *heap, int64_t row)
{
    if (heap->page && heap->page_row == row)
        return SQLITE_OK;
    heap->page_row = row;
    return heap->page
               ? sqlite3_blob_reopen(heap->page, row)
               : sqlite3_blob_open(heap->database, "main", "pages", "data", row, 0, &heap->page);
}

static bool read_bytes(struct heap_reader *heap, uint64_t address, void *into, size_t size,
                       struct error *err)
{
    for (size_t done = 0; done < size;) {
        int64_t row = (int64_t)((address + done) / ROW_SIZE);
        size_t offset = (address + done) % ROW_SIZE, part = MIN(size - done, ROW_SIZE - offset);
        int status = turn_to(heap, row);
        if (status == SQLITE_OK)
            status = sqlite3_blob_read(heap->page, (char *)into + done, (int)part, (int)offset);
        if (status != SQLITE_OK) {
            sqlite3_blob_close(heap->page); /* a handle that has failed stays useless */
            heap->page = NULL;
            return status == SQLITE_NOMEM ? fail_memory(err)
                                          : fail_damaged(err, heap->path, "a page is unreadable");
        }
        done += part;
    }
    return true;
}

static bool read_object(struct heap_reader *heap, uint64_t address, struct buffer *object,
                        struct error *err)
{
    struct object_header header = {0};
    if (address >= heap->size)
        return fail_damaged(err, heap->path, "an address lies outside it");
    if (!read_bytes(heap, address, &header, sizeof header, err))
        return false;
    size_t size = le32toh(header.size);
    if (size > OBJECT_LIMIT || size > heap->size - address)
        return fail_damaged(err, heap->path, "an object reaches past its end");

    object->size = 0;
    object->failed = false;
    char *room = buffer_reserve(object, size + OBJECT_PADDING);
    if (!room)
        return fail_memory(err);
    if (!read_bytes(heap, address + sizeof header, room, size, err))
        return false;
    if (checksum_of(text_hash((struct text){room, size}, 0), address) != le32toh(header.checksum))
        return fail_damaged(err, heap->path, "a checksum is wrong");
    memset(room + size, 0, OBJECT_PADDING);
    object->size = size;
    return true;
}

bool heap_read(struct heap_reader *heap, uint64_t address, struct buffer *object, struct error *err)
{
    bool ok = read_object(heap, address, object, err);
    uint64_t stamp = heap->stamp ? file_stamp(heap->fd) : 0;
    if (heap->stamp && !stamp)
        return fail_to_open(heap->path, err);
    if (stamp != heap->stamp)
        return fail_as(err, ERROR_DAMAGED, "%s has changed since it was opened; open it again",
                       heap->path);
    return ok;
}

bool heap_check(struct heap_reader *heap, const atomic_bool *cancel, struct error *err)
{
    struct buffer object = {0};
    bool ok = true;
    for (uint64_t address = NO_ADDRESS + 1; ok && address < heap->size;
         address += sizeof(struct object_header) + object.size)
        ok = is_cancelled(cancel) ? fail_cancelled(err) : heap_read(heap, address, &object, err);
    buffer_free(&object);
    return ok;
}
