#include "layup/base/file.h"

#include "layup/base/array.h"
#include "layup/base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE_MODE = 0600 };

struct output {
    char *path;
    struct draft draft; /* without a name where the path is written directly */
    bool is_durable;
};

static bool fail_to_write(const char *path, struct error *err)
{
    return fail(err, "cannot write %s: %s", path, strerror(errno));
}

static void start_draft(struct output *output, mode_t mode)
{
    char *folder = path_folder(output->path);
    struct error ignored;
    if (folder)
        draft_start(&output->draft, folder, mode, &ignored);
    int cause = errno;
    free(folder);
    errno = cause;
}

static struct output *create_with_mode(const char *path, mode_t mode, struct error *err)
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
    bool replaces = exists && !is_special;
    output->path = replaces ? realpath(path, NULL) : strdup(path);
    output->draft.fd = -1;
    if (output->path && is_special)
        output->draft.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    else if (output->path)
        start_draft(output, replaces ? PRIVATE_MODE : mode);
    if (output->draft.fd < 0) {
        fail_to_write(path, err);
        output_abandon(output);
        return NULL;
    }
    /* What is replaced keeps its permissions, and is not given up before the disk has the new. */
    output->is_durable = replaces && mode != PRIVATE_MODE;
    if (output->is_durable)
        fchmod(output->draft.fd, status.st_mode & 0777);
    return output;
}

struct output *output_create(const char *path, struct error *err)
{
    return create_with_mode(path, 0666, err);
}

bool output_write(struct output *output, struct text bytes, struct error *err)
{
    return write_fully(output->draft.fd, bytes.data, bytes.size) ||
           fail_to_write(output->path, err);
}

const char *output_lend(struct output *output)
{
    output->is_durable = true;
    return output->draft.path.data;
}

bool output_finish(struct output *output, struct error *err)
{
    bool ok = !output->draft.path.size ||
              draft_publish(&output->draft, output->path, output->is_durable, err);
    output_abandon(output);
    return ok;
}

void output_abandon(struct output *output)
{
    if (!output)
        return;
    draft_end(&output->draft);
    free(output->path);
    free(output);
}

static bool save(struct output *output, struct text bytes, struct error *err)
{
    if (output && output_write(output, bytes, err))
        return output_finish(output, err);
    output_abandon(output);
    return false;
}

bool file_save(const char *path, struct text bytes, struct error *err)
{
    return save(output_create(path, err), bytes, err);
}

bool file_save_private(const char *path, struct text bytes, struct error *err)
{
    char *folder = path_folder(path);
    bool ok = (folder || fail_memory(err)) && folder_make(folder, 0700, err) &&
              save(create_with_mode(path, PRIVATE_MODE, err), bytes, err);
    free(folder);
    return ok;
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

char *path_folder(const char *path)
{
    size_t size = (size_t)(path_last_part(path) - path);
    return size ? strndup(path, MAX(size - 1, 1)) : strdup(".");
}

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
