#include "derived_file.h"

#include "layup/base/atomic_file.h"
#include "layup/base/file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t derived_file_least_events = 1000000;

/* On disk, the head's blob comes last. */
struct derived_file {
    int fd; /* -1 in memory */
    struct buffer memory;
    struct buffer path;       /* in the cache; or empty */
    struct atomic_file draft; /* while a file for the cache is written */
    uint64_t size;
    pthread_mutex_t lock;
};

static bool is_large(const struct store *store)
{
    const struct trace *trace = store_trace(store);
    return trace->interval_count + trace->arrow_count >= derived_file_least_events;
}

static struct derived_file *new_file(const struct store *store, uint64_t key)
{
    struct derived_file *file = xcalloc(1, sizeof *file);
    file->fd = -1;
    pthread_mutex_init(&file->lock, NULL);
    if (store_cache_path(store) && is_large(store))
        buffer_printf(&file->path, "%s.%016" PRIx64 DERIVED_ENDING, store_cache_path(store), key);
    return file;
}

static bool start_draft(struct derived_file *file)
{
    struct error ignored;
    char *folder = path_folder(file->path.data);
    if (atomic_file_start(&file->draft, folder, 0600, &ignored))
        file->fd = open(file->draft.path.data, O_RDWR | O_CLOEXEC);
    free(folder);
    return file->fd >= 0;
}

struct derived_file *derived_file_create(const struct store *store, uint64_t key, struct error *err)
{
    struct derived_file *file = new_file(store, key);
    if (!is_large(store) || (file->path.size && start_draft(file)))
        return file;
    const char *folder = getenv("TMPDIR");
    buffer_free(&file->path);
    file->fd = file_nameless(folder && *folder ? folder : "/var/tmp", err);
    if (file->fd >= 0)
        return file;
    derived_file_close(file);
    return NULL;
}

bool derived_file_finish(struct derived_file *file, struct text head, struct error *err)
{
    struct blob blob = {0}, end = {0};
    struct error ignored;
    if (!file->path.size)
        return true;
    if (!derived_file_write(file, head, &blob, err) ||
        !derived_file_write(file, bytes_of(&blob, sizeof blob), &end, err))
        return false;
    atomic_file_publish(&file->draft, file->path.data, false, &ignored);
    return true;
}

struct derived_file *derived_file_open(const struct store *store, uint64_t key, struct buffer *head)
{
    struct derived_file *file = new_file(store, key);
    if (file->path.size)
        file->fd = open(file->path.data, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    struct blob blob;
    struct error ignored;
    if (file->fd >= 0 && fstat(file->fd, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)) && status.st_size >= (off_t)sizeof blob) {
        uint64_t end = (uint64_t)status.st_size - sizeof blob;
        if (read_fully_at(file->fd, &blob, sizeof blob, end) && blob.size && blob.size <= end &&
            blob.offset == end - blob.size && derived_file_read(file, blob, head, &ignored))
            return file;
    }
    derived_file_close(file);
    return NULL;
}

void derived_file_close(struct derived_file *file)
{
    if (!file)
        return;
    if (file->draft.path.size)
        atomic_file_end(&file->draft);
    if (file->fd >= 0)
        close(file->fd);
    buffer_free(&file->memory);
    buffer_free(&file->path);
    pthread_mutex_destroy(&file->lock);
    free(file);
}

bool derived_file_write(struct derived_file *file, struct text bytes, struct blob *blob,
                        struct error *err)
{
    assert(!blob->size || blob->size == bytes.size);
    if (bytes.size > UINT32_MAX)
        return fail(err, "the trace is too large to analyse");
    pthread_mutex_lock(&file->lock);
    if (!blob->size) {
        blob->offset = file->size;
        file->size += bytes.size;
        if (file->fd < 0)
            buffer_add_text(&file->memory, bytes);
    } else if (file->fd < 0) {
        memcpy(file->memory.data + blob->offset, bytes.data, bytes.size);
    }
    pthread_mutex_unlock(&file->lock);
    blob->size = (uint32_t)bytes.size;
    if (file->fd < 0)
        return true;
    blob->checksum = (uint32_t)text_hash(bytes, blob->offset);
    return write_fully_at(file->fd, bytes.data, bytes.size, blob->offset) ||
           fail(err, "cannot write the analysis to disk: %s; set %s to a folder with more room",
                strerror(errno), file->path.size ? "LAYUP_CACHE_DIR" : "TMPDIR");
}

bool derived_file_read(struct derived_file *file, struct blob blob, struct buffer *bytes,
                       struct error *err)
{
    buffer_clear(bytes);
    if (!blob.size)
        return true;
    if (file->fd < 0) {
        pthread_mutex_lock(&file->lock);
        buffer_add(bytes, file->memory.data + blob.offset, blob.size);
        pthread_mutex_unlock(&file->lock);
        return true;
    }
    bool is_read =
        read_fully_at(file->fd, buffer_reserve(bytes, blob.size), blob.size, blob.offset);
    if (!is_read && errno != EIO)
        return fail_as(err, ERROR_SYSTEM, "cannot read the stored analysis: %s", strerror(errno));
    bytes->size = is_read ? blob.size : 0;
    if (is_read && (uint32_t)text_hash(buffer_text(bytes), blob.offset) == blob.checksum)
        return true;
    if (file->path.size)
        unlink(file->path.data);
    return fail_as(err, ERROR_DAMAGED, "the stored analysis is damaged; open the trace again");
}
