/* The part of file.h that writes a file whole or not at all. */
#include "layup/base/file.h"

#include "layup/base/array.h"
#include "layup/base/atomic_file.h"
#include "layup/base/number.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { PRIVATE_MODE = 0600 };

struct output {
    char *path;
    struct atomic_file file; /* without a name where the path is written directly */
    bool is_durable;
    uint64_t size, head_hash;
};

static const char mark_name[] = "user.layup.output";

static uint64_t hash_head(struct text bytes)
{
    enum { HEAD_SIZE = 4096 };
    return text_hash((struct text){bytes.data, MIN(bytes.size, HEAD_SIZE)}, 0);
}

static bool fail_to_write(const char *path, struct error *err)
{
    return fail(err, "cannot write %s: %s", path, strerror(errno));
}

static void start_atomic_file(struct output *output, mode_t mode)
{
    char *folder = path_folder(output->path);
    struct error ignored;
    atomic_file_start(&output->file, folder, mode, &ignored);
    int cause = errno;
    free(folder);
    errno = cause;
}

/* Whether the path leads to a link such as /proc/self/fd/1, which stands for an open stream and
 * not for the file behind it. `own_fd` becomes its number if it is this process's, else -1. */
static bool find_stream(const char *path, bool *is_stream, int *own_fd)
{
    enum { LINK_LIMIT = 40 };
    char link[2 * PATH_MAX], target[PATH_MAX];
    snprintf(link, sizeof link, "%s", path);
    *is_stream = false;
    *own_fd = -1;
    for (int step = 0; step < LINK_LIMIT; step++) {
        ssize_t size = readlink(link, target, sizeof target - 1);
        if (size < 0)
            return errno == EINVAL || means_absent(errno);
        target[size] = '\0';

        char folder[PATH_MAX], *name = (char *)path_last_part(link);
        int64_t number;
        bool is_number = parse_integer(text_of(name), &number);
        memcpy(name, ".", sizeof ".");
        if (!realpath(link, folder))
            return false;
        if (is_number && text_starts(text_of(folder), "/proc/")) {
            *is_stream = true;
            if (strtol(folder + strlen("/proc/"), NULL, 10) == getpid())
                *own_fd = (int)number;
            return true;
        }
        snprintf(link, sizeof link, "%s/%s", target[0] == '/' ? "" : folder, target);
    }
    return true;
}

bool output_is_direct(const char *path)
{
    struct stat status;
    bool is_stream;
    int own_fd;
    return (find_stream(path, &is_stream, &own_fd) && is_stream) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* A descriptor that layup opened for itself is not the user's to write to. */
static int copy_inherited(int fd)
{
    int flags = fcntl(fd, F_GETFD);
    errno = EBADF;
    return flags == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
}

static struct output *create_with_mode(const char *path, mode_t mode, struct error *err)
{
    struct stat status;
    bool is_stream, exists = stat(path, &status) == 0;
    int own_fd;
    if ((!exists && !means_absent(errno)) || !find_stream(path, &is_stream, &own_fd) ||
        (exists && !is_stream && access(path, W_OK) != 0)) {
        fail_to_write(path, err);
        return NULL;
    }
    struct output *output = xcalloc(1, sizeof *output);
    /* Through a symbolic link, it is the file that is replaced, not the link. */
    bool is_direct = is_stream || (exists && !S_ISREG(status.st_mode));
    bool replaces = exists && !is_direct;
    output->path = replaces ? realpath(path, NULL) : require_memory(strdup(path));
    output->file.fd = -1;
    if (output->path && own_fd >= 0)
        output->file.fd = copy_inherited(own_fd);
    else if (output->path && is_direct)
        output->file.fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    else if (output->path)
        start_atomic_file(output, replaces ? PRIVATE_MODE : mode);
    if (output->file.fd < 0) {
        fail_to_write(path, err);
        output_abandon(output);
        return NULL;
    }
    /* The new file takes the old one's permissions, and replaces it only once it is on disk. */
    output->is_durable = replaces && mode != PRIVATE_MODE;
    if (output->is_durable)
        fchmod(output->file.fd, status.st_mode & 0777);
    return output;
}

struct output *output_create(const char *path, struct error *err)
{
    return create_with_mode(path, 0666, err);
}

bool output_write(struct output *output, struct text bytes, struct error *err)
{
    if (!output->size)
        output->head_hash = hash_head(bytes);
    output->size += bytes.size;
    return write_fully(output->file.fd, bytes.data, bytes.size) || fail_to_write(output->path, err);
}

/* The mark describes the content, so it lapses when another program writes over the file. */
void output_mark(struct output *output)
{
    uint64_t mark = htole64(hash_number(output->size, output->head_hash));
    if (output->file.path.size)
        fsetxattr(output->file.fd, mark_name, &mark, sizeof mark, 0);
}

bool file_has_mark(int fd, uint64_t size, struct text head)
{
    uint64_t mark;
    return fgetxattr(fd, mark_name, &mark, sizeof mark) == sizeof mark &&
           le64toh(mark) == hash_number(size, hash_head(head));
}

const char *output_lend(struct output *output)
{
    output->is_durable = true;
    return output->file.path.data;
}

bool output_finish(struct output *output, struct error *err)
{
    bool ok = !output->file.path.size ||
              atomic_file_publish(&output->file, output->path, output->is_durable, err);
    output_abandon(output);
    return ok;
}

void output_abandon(struct output *output)
{
    if (!output)
        return;
    atomic_file_end(&output->file);
    free(output->path);
    free(output);
}

static bool save(struct output *output, struct text bytes, bool is_marked, struct error *err)
{
    if (!output || !output_write(output, bytes, err)) {
        output_abandon(output);
        return false;
    }
    if (is_marked)
        output_mark(output);
    return output_finish(output, err);
}

bool file_save(const char *path, struct text bytes, struct error *err)
{
    return save(output_create(path, err), bytes, false, err);
}

bool file_save_marked(const char *path, struct text bytes, struct error *err)
{
    return save(output_create(path, err), bytes, true, err);
}

bool file_save_private(const char *path, struct text bytes, struct error *err)
{
    char *folder = path_folder(path);
    bool ok = folder_make(folder, 0700, err) &&
              save(create_with_mode(path, PRIVATE_MODE, err), bytes, false, err);
    free(folder);
    return ok;
}
