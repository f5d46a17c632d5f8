/* Bytes pass through up to three filters, each with a queue of what it has made and the next has
 * not yet taken: the file, unpacking, and UTF-16. Large reads go around the queues. */
#include "layup/base/input.h"

#include "layup/base/array.h"
#include "layup/base/buffer.h"
#include "layup/base/cursor.h"
#include "layup/base/file.h"
#include "unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC_SIZE = 4, QUEUE_STEP = 1 << 16, CANCEL_CHECK_MS = 100, PIPE_SIZE = 1 << 20 };
enum { USUAL_PACKING = 10 }; /* unpacked bytes of a trace for each packed one */

struct queue {
    struct buffer bytes;
    size_t taken;
};

struct input {
    int fd;
    bool is_regular, file_has_ended, unpacking_has_ended;
    uint64_t size, file_offset, offset;
    uint64_t progress_reported;
    struct input_watch watch;
    struct unpacker *unpacker;
    bool is_text, is_utf16;
    enum byte_order utf16_order;
    struct queue packed, utf16, ready;
    char problem[128];
    bool is_systems_fault; /* that problem */
    bool keeps_copy;       /* of what is read, in `copy_fd` */
    int copy_fd;
    uint64_t stamp;
    bool has_changed; /* the file from which this was spooled */
};

typedef size_t filter(struct input *input, char *into, size_t size);

static struct text queued(const struct queue *queue)
{
    return text_after(buffer_text(&queue->bytes), queue->taken);
}

static void note_unreadable(struct input *input, uint64_t offset)
{
    snprintf(input->problem, sizeof input->problem, "cannot be read at byte %" PRIu64 ": %s",
             offset, strerror(errno));
    input->is_systems_fault = true;
}

/* Tops a queue up to `wanted` bytes, or to the end of its filter. */
static struct text fill(struct input *input, struct queue *queue, filter *from, size_t wanted)
{
    struct text held = queued(queue);
    if (held.size >= wanted)
        return held;
    if (held.size)
        memmove(queue->bytes.data, held.data, held.size);
    queue->bytes.size = held.size;
    queue->taken = 0;
    while (queue->bytes.size < wanted) {
        char *scratch = buffer_reserve(&queue->bytes, QUEUE_STEP);
        size_t added = from(input, scratch, QUEUE_STEP);
        if (added == 0)
            break;
        queue->bytes.size += added;
    }
    return queued(queue);
}

static void report_progress(struct input *input, uint64_t bytes)
{
    if (input->is_regular)
        bytes = MIN(bytes, input->size - MIN(input->size, input->progress_reported));
    input->progress_reported += bytes;
    if (input->watch.progress)
        atomic_fetch_add_explicit(input->watch.progress, bytes, memory_order_relaxed);
}

static size_t read_file(struct input *input, char *into, size_t size)
{
    if (input->watch.limit)
        size = (size_t)MIN(size, input->size - MIN(input->size, input->file_offset));
    while (size && !input->file_has_ended && !is_cancelled(input->watch.cancel)) {
        struct pollfd waiting = {.fd = input->fd, .events = POLLIN};
        if (!input->is_regular && poll(&waiting, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t got = read(input->fd, into, size);
        if (got > 0) {
            input->file_offset += (uint64_t)got;
            report_progress(input, (uint64_t)got);
            return (size_t)got;
        }
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got < 0)
            note_unreadable(input, input->file_offset);
        input->file_has_ended = true;
    }
    return 0;
}

static void stop_unpacking(struct input *input, const char *why)
{
    if (why && !input->problem[0])
        snprintf(input->problem, sizeof input->problem, "the compressed data %s at byte %" PRIu64,
                 why, input->file_offset - queued(&input->packed).size);
    input->unpacking_has_ended = true;
}

static size_t read_unpacked(struct input *input, char *into, size_t size)
{
    if (!input->unpacker)
        return read_file(input, into, size);
    while (!input->unpacking_has_ended && !is_cancelled(input->watch.cancel)) {
        struct text packed = fill(input, &input->packed, read_file, MAGIC_SIZE);
        packed = fill(input, &input->packed, read_file, unpacker_wants(input->unpacker, packed));
        struct text rest = packed;
        size_t made = size;
        enum unpacking outcome = unpacker_run(input->unpacker, &rest, into, &made);
        input->packed.taken += packed.size - rest.size;

        if (outcome == UNPACKING_TOO_WIDE)
            snprintf(input->problem, sizeof input->problem, "%s",
                     "it was packed with a window of over 128 MB; unpack it first: "
                     "zstd -d --long=31 FILE");
        if (outcome != UNPACKED)
            stop_unpacking(input, "is damaged");
        else if (made == 0 && packed.size == 0)
            stop_unpacking(input, unpacker_is_complete(input->unpacker) ? NULL : "is cut short");
        if (made)
            return made;
    }
    return 0;
}

static size_t read_utf16(struct input *input, char *into, size_t size)
{
    enum { LONGEST_CHARACTER = 4 };
    struct buffer out = {.data = into, .capacity = size}; /* never grows: see the loop's test */
    while (out.size + LONGEST_CHARACTER < size) {
        struct text units = fill(input, &input->utf16, read_unpacked, LONGEST_CHARACTER);
        struct cursor cursor = cursor_over(units, input->utf16_order);
        uint32_t character = cursor_u16(&cursor);
        if (cursor.failed)
            break;
        input->utf16.taken += 2;
        uint32_t low = cursor_u16(&cursor);
        if ((character & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
            input->utf16.taken += 2;
        }
        buffer_add_character(&out, character);
    }
    return out.size;
}

static filter *last_filter(const struct input *input)
{
    return input->is_utf16 ? read_utf16 : read_unpacked;
}

static void adopt_file(struct input *input, int fd)
{
    struct stat status;
    input->fd = fd;
    if (fstat(fd, &status) != 0) {
        note_unreadable(input, 0);
        input->file_has_ended = true;
        return;
    }
    input->is_regular = S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0;
    input->size = input->is_regular ? (uint64_t)status.st_size : 0;
    if (input->watch.limit)
        input->size = MIN(input->size, input->watch.limit);
    input->stamp = file_stamp_of(&status);
    if (!input->is_regular)
        fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE); /* fewer switches, if it is a pipe and may grow */
}

struct input *input_open(const char *path, struct input_watch watch, struct error *err)
{
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        fail_to_open(path, err);
        return NULL;
    }
    struct input *input = xcalloc(1, sizeof *input);
    input->watch = watch;
    adopt_file(input, fd);

    enum packing packing = packing_of(fill(input, &input->ready, read_file, MAGIC_SIZE));
    if (packing == PACKING_NONE)
        return input;
    input->packed = input->ready;
    input->ready = (struct queue){0};
    input->unpacker = unpacker_new(packing);
    if (watch.limit)
        input->size = MIN(input->size, watch.limit / USUAL_PACKING);
    return input;
}

static void drop_stages(struct input *input)
{
    close(input->fd);
    if (input->keeps_copy)
        close(input->copy_fd);
    unpacker_free(input->unpacker);
    buffer_free(&input->packed.bytes);
    buffer_free(&input->utf16.bytes);
    buffer_free(&input->ready.bytes);
}

void input_close(struct input *input)
{
    if (!input)
        return;
    if (input->is_regular)
        report_progress(input, input->size);
    drop_stages(input);
    free(input);
}

static void skip_byte_order_marks(struct input *input)
{
    while (text_starts(input_peek(input, 3), "\xef\xbb\xbf"))
        input->ready.taken += 3;
}

void input_decode_text(struct input *input)
{
    if (input->is_text)
        return;
    input->is_text = true;
    struct text head = input_peek(input, 2);
    if (text_starts(head, "\xff\xfe") || text_starts(head, "\xfe\xff")) {
        input->is_utf16 = true;
        input->utf16_order = head.data[0] == '\xfe' ? BIG_END_FIRST : LITTLE_END_FIRST;
        input->utf16 = input->ready;
        input->ready = (struct queue){0};
    }
    skip_byte_order_marks(input);
}

struct text input_peek(struct input *input, size_t size)
{
    struct text held = fill(input, &input->ready, last_filter(input), size);
    held.size = MIN(held.size, size);
    return held;
}

size_t input_read(struct input *input, void *into, size_t size)
{
    size_t done = 0;
    for (size_t got = 1; got > 0 && done < size; done += got) {
        char *next = (char *)into + done;
        if (queued(&input->ready).size == 0 && size - done >= QUEUE_STEP) {
            got = last_filter(input)(input, next, size - done);
            continue;
        }
        struct text held = fill(input, &input->ready, last_filter(input), 1);
        got = MIN(held.size, size - done);
        memcpy(next, held.data, got);
        input->ready.taken += got;
    }
    if (input->keeps_copy && !write_fully(input->copy_fd, into, done)) {
        snprintf(input->problem, sizeof input->problem,
                 "cannot copy it: %s; set LAYUP_CACHE_DIR to a folder with free space",
                 strerror(errno));
        input->is_systems_fault = true;
        return 0;
    }
    input->offset += done;
    return done;
}

uint64_t input_offset(const struct input *input)
{
    return input->offset;
}

const char *input_problem(const struct input *input)
{
    return input->problem[0] ? input->problem : NULL;
}

bool input_check_system(const struct input *input, struct error *err)
{
    return !input->is_systems_fault || fail_as(err, ERROR_SYSTEM, "%s", input->problem);
}

bool input_has_changed(struct input *input)
{
    uint64_t stamp = input->is_regular ? file_stamp(input->fd) : input->stamp;
    if (input->is_regular && !stamp)
        note_unreadable(input, input->file_offset);
    return input->has_changed || (stamp && stamp != input->stamp);
}

bool input_can_seek(const struct input *input)
{
    return input->is_regular && !input->unpacker && !input->is_utf16;
}

static void adopt_copy(struct input *input, int fd)
{
    bool has_changed = input_has_changed(input);
    struct input spooled = {.watch.cancel = input->watch.cancel,
                            .is_text = input->is_text,
                            .is_systems_fault = input->is_systems_fault,
                            .has_changed = has_changed};
    memcpy(spooled.problem, input->problem, sizeof spooled.problem);
    drop_stages(input);
    *input = spooled;
    lseek(fd, 0, SEEK_SET);
    adopt_file(input, fd);
}

bool input_spool(struct input *input, const char *folder, struct error *err)
{
    if (input_can_seek(input))
        return true;
    int fd = file_nameless(folder, err);
    if (fd < 0)
        return false;
    for (struct text held; (held = input_peek(input, QUEUE_STEP)).size;) {
        if (!write_fully(fd, held.data, held.size)) {
            fail(err,
                 "cannot unpack it into %s: %s; set LAYUP_CACHE_DIR to a folder with free space",
                 folder, strerror(errno));
            close(fd);
            return false;
        }
        input->ready.taken += held.size;
    }
    adopt_copy(input, fd);
    return input_check_system(input, err);
}

bool input_allow_rewind(struct input *input, const char *folder, struct error *err)
{
    if (input_can_seek(input))
        return true;
    input->copy_fd = file_nameless(folder, err);
    input->keeps_copy = input->copy_fd >= 0;
    return input->keeps_copy;
}

void input_rewind(struct input *input)
{
    if (input->keeps_copy) {
        input->keeps_copy = false;
        adopt_copy(input, input->copy_fd);
    }
    input->file_has_ended = lseek(input->fd, 0, SEEK_SET) != 0;
    if (input->file_has_ended)
        note_unreadable(input, 0);
    input->file_offset = input->offset = input->ready.bytes.size = input->ready.taken = 0;
    if (input->is_text)
        skip_byte_order_marks(input);
}

void input_seek(struct input *input, uint64_t offset)
{
    uint64_t marks = input->file_offset - queued(&input->ready).size - input->offset;
    input->file_offset = marks + offset;
    input->offset = offset;
    input->ready.bytes.size = input->ready.taken = 0;
    input->file_has_ended = lseek(input->fd, (off_t)input->file_offset, SEEK_SET) < 0;
    if (input->file_has_ended)
        note_unreadable(input, input->file_offset);
}

uint64_t input_size(const struct input *input)
{
    return input->size;
}

size_t input_read_at(struct input *input, uint64_t offset, void *into, size_t size)
{
    if (offset >= input->size || is_cancelled(input->watch.cancel))
        return 0;
    size = (size_t)MIN(size, input->size - offset);
    if (!read_fully_at(input->fd, into, size, offset)) {
        note_unreadable(input, offset);
        return 0;
    }
    report_progress(input, size);
    return size;
}

int input_descriptor(const struct input *input)
{
    return input->fd;
}
