#include "layup/base/file.h"

#include "layup/base/memory.h"

#include "layup/base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool means_absent(int cause)
{
    return cause == ENOENT || cause == ENOTDIR;
}

bool file_is_absent(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 && means_absent(errno);
}

bool fail_to_open(const char *path, struct error *err)
{
    int cause = errno;
    if (cause == ENOMEM)
        out_of_memory();
    return fail_as(err, means_absent(cause) ? ERROR_FAILED : ERROR_SYSTEM, "%s: cannot open it: %s",
                   path, strerror(cause));
}

uint64_t file_stamp(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? file_stamp_of(&status) : 0;
}

uint64_t file_stamp_of(const struct stat *status)
{
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_mtim.tv_sec,
                             status->st_mtim.tv_nsec};
    return text_hash((struct text){(const char *)facts, sizeof facts}, 0) | 1;
}

int file_nameless(const char *folder, struct error *err)
{
    /* Not O_TMPFILE, which NFS and Lustre lack. */
    char *path = path_join(folder, ".scratch-XXXXXX");
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    else
        fail(err, "cannot make a temporary file in %s: %s", folder, strerror(errno));
    free(path);
    return fd;
}

/* Counts one transfer. Returns false if another cannot succeed. */
static bool advance(ssize_t moved, size_t *done)
{
    if (moved == 0)
        errno = EIO;
    if (moved > 0)
        *done += (size_t)moved;
    return moved > 0 || errno == EINTR;
}

bool write_fully(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;)
        if (!advance(write(fd, (const char *)bytes + done, size - done), &done))
            return false;
    return true;
}

bool write_fully_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;)
        if (!advance(pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done)),
                     &done))
            return false;
    return true;
}

bool read_fully_at(int fd, void *into, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;)
        if (!advance(pread(fd, (char *)into + done, size - done, (off_t)(offset + done)), &done))
            return false;
    return true;
}

bool folder_make(const char *path, unsigned mode, struct error *err)
{
    char *partial = require_memory(strdup(path));
    for (char *at = partial; *at; at++) {
        if (*at != '/' || at == partial)
            continue;
        *at = '\0';
        mkdir(partial, mode); /* a failure that matters shows in the last step */
        *at = '/';
    }
    free(partial);

    struct stat status;
    if (mkdir(path, mode) == 0)
        return true;
    int cause = errno;
    bool is_found = stat(path, &status) == 0;
    if (!is_found && cause == EEXIST)
        cause = errno;
    return (is_found && S_ISDIR(status.st_mode)) ||
           fail(err, "cannot make the folder %s: %s", path, strerror(cause));
}

char *folder_for_user(const char *variable, const char *fallback)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && base[0])
        return path_join(base, "layup");
    char *path;
    return home && home[0]
               ? require_memory(asprintf(&path, "%s/%s/layup", home, fallback) >= 0 ? path : NULL)
               : NULL;
}

char *path_join(const char *folder, const char *name)
{
    char *path;
    const char *separator = text_ends(text_of(folder), "/") ? "" : "/";
    return require_memory(asprintf(&path, "%s%s%s", folder, separator, name) >= 0 ? path : NULL);
}

char *path_folder(const char *path)
{
    size_t size = (size_t)(path_last_part(path) - path);
    return require_memory(size ? strndup(path, MAX(size - 1, 1)) : strdup("."));
}

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool fail_in_scratch(const char *folder, struct error *err)
{
    return fail(err,
                "cannot write a temporary file in %s: %s; free space, or set LAYUP_CACHE_DIR to "
                "another folder",
                folder, strerror(errno));
}
