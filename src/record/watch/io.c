/* Reads, writes and syncs of files that took long. They are written once they have returned, and
 * may be called from a signal handler. */
#include "watch.h"

#include <errno.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SLOW_NS = 1000000, LEAST_STREAM_BYTES = 4096 };

static void record(enum watched id, int64_t begin, int64_t end, int fd, int64_t bytes,
                   uintptr_t site)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !layup_watch_reserve(states[id]))
        return;
    char link[32], path[LAYUP_WATCH_PATH_LIMIT];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t size = readlink(link, path, sizeof path - 1);
    path[size > 0 ? size : 0] = '\0';
    struct layup_fields fields = {0};
    if (bytes > 0)
        layup_field_set(&fields, LAYUP_BYTES, bytes);
    layup_mpi_begin_at(states[id], begin);
    layup_mpi_set_site(layup_place_of(site, false));
    layup_mpi_set_fields(&fields);
    layup_watch_set_file(path);
    layup_mpi_end_at(end);
}

static void record_if_slow(enum watched id, int64_t begin, int fd, FILE *stream, int64_t bytes,
                           uintptr_t site)
{
    int64_t end = layup_now();
    if (end - begin < SLOW_NS)
        return;
    int errno_before = errno;
    is_watched = false;
    record(id, begin, end, stream ? fileno(stream) : fd, bytes, site);
    is_watched = true;
    errno = errno_before;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIMED(type, name, parameters, arguments, is_wanted, fd, stream, unit)                   \
    EXPORTED type name parameters                                                               \
    {                                                                                           \
        if (!(is_wanted) || !watches(PART_IO))                                                  \
            return NEXT(name) arguments;                                                        \
        int64_t begin = layup_now();                                                            \
        type result = NEXT(name) arguments;                                                     \
        record_if_slow(ID_##name, begin, fd, stream, (int64_t)result *(int64_t)(unit), CALLER); \
        return result;                                                                          \
    }
#define ON_FILE(type, name, parameters, arguments) \
    TIMED(type, name, parameters, arguments, true, fd, NULL, 1)
/* Small transfers mostly stay in the stream's buffer, and cost less than reading the clock. */
#define ON_STREAM(name, data_type)                                                  \
    TIMED(size_t, name, (data_type data, size_t size, size_t count, FILE * stream), \
          (data, size, count, stream), (size) * (count) >= LEAST_STREAM_BYTES, -1, stream, size)

ON_FILE(ssize_t, read, (int fd, void *data, size_t size), (fd, data, size))
ON_FILE(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size))
ON_FILE(ssize_t, pread, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
ON_FILE(ssize_t, pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at))
ON_FILE(ssize_t, pread64, (int fd, void *data, size_t size, off64_t at), (fd, data, size, at))
ON_FILE(ssize_t, pwrite64, (int fd, const void *data, size_t size, off64_t at),
        (fd, data, size, at))
ON_FILE(ssize_t, readv, (int fd, const struct iovec *parts, int count), (fd, parts, count))
ON_FILE(ssize_t, writev, (int fd, const struct iovec *parts, int count), (fd, parts, count))
ON_FILE(int, fsync, (int fd), (fd))
ON_FILE(int, fdatasync, (int fd), (fd))
ON_STREAM(fread, void *)
ON_STREAM(fwrite, const void *)
// NOLINTEND(bugprone-macro-parentheses)
