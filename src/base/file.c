#include "layup/base/file.h"

#include "layup/base/array.h"
#include "layup/base/buffer.h"
#include "layup/base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
    int fd;
    char *path;
    struct buffer temporary; /* empty where the path is written directly */
};

static bool fail_to_write(const char *path, struct error *err)
{
    return fail(err, "cannot write %s: %s", path, strerror(errno));
}

static int open_temporary(struct output *output, const struct stat *existing)
{
    const char *name = path_last_part(output->path);
    buffer_printf(&output->temporary, "%.*s.%.100s.%" PRIx64 ".tmp", (int)(name - output->path),
                  output->path, name, hash_number((uint64_t)monotonic_ns(), (uint64_t)getpid()));
    errno = ENOMEM;
    if (output->temporary.failed)
        return -1;
    return open(output->temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                existing ? existing->st_mode & 0777 : 0666);
}

struct output *output_create(const char *path, struct error *err)
{
    struct stat status;
    bool exists = stat(path, &status) == 0, is_special = exists && !S_ISREG(status.st_mode);
    if (exists && access(path, W_OK) != 0) {
        fail_to_write(path, err);
        return NULL;
    }
    struct output *output = allocate(1, sizeof *output);
    if (!output) {
        fail_memory(err);
        return NULL;
    }
    /* Through a symbolic link, it is the file that is replaced, not the link. */
    output->path = exists && !is_special ? realpath(path, NULL) : strdup(path);
    output->fd = -1;
    if (output->path)
        output->fd = is_special ? open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY)
                                : open_temporary(output, exists ? &status : NULL);
    if (output->fd >= 0)
        return output;
    fail_to_write(path, err);
    buffer_clear(&output->temporary);
    output_abandon(output);
    return NULL;
}

bool output_write(struct output *output, struct text bytes, struct error *err)
{
    return write_fully(output->fd, bytes.data, bytes.size) || fail_to_write(output->path, err);
}

bool output_finish(struct output *output, struct error *err)
{
    /* Network file systems report a full quota only now. */
    bool ok = close(output->fd) == 0 &&
              (!output->temporary.size || rename(output->temporary.data, output->path) == 0);
    output->fd = -1;
    if (ok)
        buffer_clear(&output->temporary);
    else
        fail_to_write(output->path, err);
    output_abandon(output);
    return ok;
}

void output_abandon(struct output *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary.size)
        unlink(output->temporary.data);
    buffer_free(&output->temporary);
    free(output->path);
    free(output);
}

bool file_save(const char *path, struct text bytes, struct error *err)
{
    struct output *output = output_create(path, err);
    if (output && output_write(output, bytes, err))
        return output_finish(output, err);
    output_abandon(output);
    return false;
}

int file_nameless(const char *folder, struct error *err)
{
    /* Not O_TMPFILE, which NFS and Lustre lack. */
    char *path = path_join(folder, "scratch-XXXXXX");
    int fd = path ? mkostemp(path, O_CLOEXEC) : -1;
    if (fd >= 0)
        unlink(path);
    else
        fail(err, "cannot make a temporary file in %s: %s", folder, strerror(errno));
    free(path);
    return fd;
}

/* Accounts for one transfer. False once there is no point in another. */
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
    char *partial = strdup(path);
    if (!partial)
        return fail_memory(err);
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
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           fail(err, "cannot make the folder %s: %s", path, strerror(cause));
}

char *folder_for_user(const char *variable, const char *fallback)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && base[0])
        return path_join(base, "layup");
    char *path;
    return home && home[0] && asprintf(&path, "%s/%s/layup", home, fallback) >= 0 ? path : NULL;
}

char *path_join(const char *folder, const char *name)
{
    char *path;
    const char *separator = text_ends(text_of(folder), "/") ? "" : "/";
    return asprintf(&path, "%s%s%s", folder, separator, name) >= 0 ? path : NULL;
}

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
