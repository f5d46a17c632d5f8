#include "layup/base/atomic_file.h"

#include "layup/base/array.h"
#include "layup/base/number.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A name is this, the host's hash, a dash, the process id, a dash and something random. */
static const char prefix[] = ".layup-draft-";
enum { LONGEST_WRITING_SECONDS = 24 * 3600 };

static struct short_text this_host(void)
{
    char name[256] = {0};
    gethostname(name, sizeof name - 1);
    struct short_text hash;
    snprintf(hash.text, sizeof hash.text, "%08" PRIx32, (uint32_t)text_hash(text_of(name), 0));
    return hash;
}

/* On a byte that no file reaches: SMB keeps every other descriptor out of a locked range. */
static bool lock(int fd, short type)
{
    struct flock range = {.l_type = type, .l_start = (off_t)1 << 60, .l_len = 1};
    return fcntl(fd, F_OFD_SETLK, &range) == 0;
}

/* Locks do not work on every file system and process ids not across hosts, so either is enough
 * to keep a file, and only age removes another host's. */
static bool is_abandoned(int fd, struct text owner)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || (!lock(fd, F_RDLCK) && (errno == EAGAIN || errno == EACCES)))
        return false;
    int64_t process;
    bool is_from_here = text_is(text_split(&owner, '-'), this_host().text);
    if (is_from_here && parse_integer(text_split(&owner, '-'), &process) &&
        kill((pid_t)process, 0) != 0 && errno == ESRCH)
        return true;
    return time(NULL) - status.st_mtime > LONGEST_WRITING_SECONDS;
}

void atomic_files_remove_abandoned(const char *folder)
{
    DIR *stream = opendir(folder);
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        struct text name = text_of(entry->d_name);
        if (!text_starts(name, prefix))
            continue;
        int fd =
            openat(dirfd(stream), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
        if (fd < 0)
            continue;
        if (is_abandoned(fd, text_after(name, strlen(prefix))))
            unlinkat(dirfd(stream), entry->d_name, 0);
        close(fd);
    }
    if (stream)
        closedir(stream);
}

/* Files past this many are left to atomic_files_remove_abandoned(). */
static const char *unfinished[64];
static pthread_mutex_t unfinished_lock = PTHREAD_MUTEX_INITIALIZER;

static void swap_unfinished(const char *from, const char *to)
{
    pthread_mutex_lock(&unfinished_lock);
    size_t at = 0;
    while (at < COUNT_OF(unfinished) && unfinished[at] != from)
        at++;
    if (at < COUNT_OF(unfinished))
        unfinished[at] = to;
    pthread_mutex_unlock(&unfinished_lock);
}

/* Keeps the lock, since the process is about to exit. */
static void remove_unfinished(void)
{
    pthread_mutex_lock(&unfinished_lock);
    for (size_t i = 0; i < COUNT_OF(unfinished); i++)
        if (unfinished[i])
            unlink(unfinished[i]);
}

bool atomic_file_start(struct atomic_file *file, const char *folder, mode_t mode, struct error *err)
{
    atomic_files_remove_abandoned(folder);
    *file = (struct atomic_file){.fd = -1};
    /* SQLite would take a path that begins with "file:" for a URI. */
    buffer_printf(&file->path, "%s%s/%s%s-%d-%" PRIx64, folder[0] == '/' ? "" : "./", folder,
                  prefix, this_host().text, getpid(),
                  hash_number((uint64_t)monotonic_ns(), (uintptr_t)file));
    at_out_of_memory(remove_unfinished);
    swap_unfinished(NULL, file->path.data);
    pthread_mutex_lock(&unfinished_lock);
    file->fd = open(file->path.data, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int cause = errno;
    pthread_mutex_unlock(&unfinished_lock);
    if (file->fd < 0) {
        swap_unfinished(file->path.data, NULL);
        fail_as(err, cause == ENOMEM ? ERROR_SYSTEM : ERROR_FAILED, "cannot write in %s: %s",
                folder, strerror(cause));
        buffer_free(&file->path);
        errno = cause;
        return false;
    }
    lock(file->fd, F_WRLCK);
    return true;
}

bool atomic_file_publish(struct atomic_file *file, const char *path, bool is_durable,
                         struct error *err)
{
    /* Network file systems report a full quota only now. Some cannot sync at all. */
    bool ok = !is_durable || fsync(file->fd) == 0 || errno == EINVAL;
    ok = close(file->fd) == 0 && ok;
    file->fd = -1;
    if (!ok || rename(file->path.data, path) != 0)
        return fail(err, "cannot write %s: %s", path, strerror(errno));
    buffer_clear(&file->path);
    return true;
}

void atomic_file_end(struct atomic_file *file)
{
    swap_unfinished(file->path.data, NULL);
    if (file->path.size)
        unlink(file->path.data);
    if (file->fd >= 0)
        close(file->fd);
    buffer_free(&file->path);
}
