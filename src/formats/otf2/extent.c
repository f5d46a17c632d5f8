#include "extent.h"

#include "layup/base/array.h"
#include "layup/base/cursor.h"
#include "layup/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A chunk starts with its mark, its byte order, and the numbers of its first and last event. */
enum { CHUNK_HEADER_SIZE = 18, LITTLE_ENDIAN_MARK = 0x42 };
enum { END_OF_CHUNK = 0, END_OF_FILE = 2, TIMESTAMP = 5, ATTRIBUTE_LIST = 6 };
enum { LONG_LENGTH = 0xff };

/* These events are one number, whose first byte is its length; there, 0xff means undefined. */
static bool is_one_number(uint64_t type)
{
    static const uint8_t types[] = {12, 13, 16, 17, 20, 21, 24, 28, 29, 30};
    return memchr(types, (int)type, sizeof types) != NULL;
}

static bool take(struct cursor *cursor, size_t size, uint64_t *number)
{
    if (cursor_left(cursor) < size)
        return false;
    *number = size == 1 ? cursor_u8(cursor) : cursor_u64(cursor);
    return true;
}

/* False if the record is not whole. */
static bool skip_record(struct cursor *cursor, uint64_t type, enum file_content content)
{
    uint64_t length = sizeof(uint64_t);
    if (content != OF_EVENTS || type != TIMESTAMP) {
        if (!take(cursor, 1, &length))
            return false;
        if (length == LONG_LENGTH && content == OF_EVENTS && is_one_number(type))
            length = 0;
        else if (length == LONG_LENGTH && !take(cursor, sizeof length, &length))
            return false;
    }
    if (length > cursor_left(cursor))
        return false;
    cursor_bytes(cursor, length);
    return true;
}

static void walk_chunk(struct text chunk, enum file_content content, struct extent *extent)
{
    struct cursor cursor =
        cursor_over(text_after(chunk, 2),
                    chunk.data[1] == LITTLE_ENDIAN_MARK ? LITTLE_END_FIRST : BIG_END_FIRST);
    uint64_t whole = cursor_u64(&cursor) - 1, type;
    cursor_u64(&cursor);
    while (take(&cursor, 1, &type) && type != END_OF_CHUNK) {
        if (type == END_OF_FILE) {
            extent->is_cut = false;
            extent->record_limit = extent->size;
            return;
        }
        if (!skip_record(&cursor, type, content))
            break;
        whole += type != TIMESTAMP && type != ATTRIBUTE_LIST;
    }
    extent->record_limit = MIN(whole, extent->size);
}

static bool measure(int fd, uint64_t chunk_size, enum file_content content, struct extent *extent)
{
    if (extent->size < CHUNK_HEADER_SIZE || chunk_size < CHUNK_HEADER_SIZE)
        return true;
    uint64_t start = (extent->size - CHUNK_HEADER_SIZE) / chunk_size * chunk_size;
    size_t size = extent->size - start;
    char *chunk = malloc(size);
    if (!chunk)
        return false;
    if (read_fully_at(fd, chunk, size, start))
        walk_chunk((struct text){chunk, size}, content, extent);
    free(chunk);
    return true;
}

bool extent_measure(const char *path, uint64_t chunk_size, enum file_content content,
                    struct extent *extent)
{
    *extent = (struct extent){.record_limit = UINT64_MAX};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return true;
    struct stat status;
    *extent = (struct extent){.is_found = true, .is_cut = true};
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        extent->size = (uint64_t)status.st_size;
    bool ok = measure(fd, chunk_size, content, extent);
    close(fd);
    return ok;
}

/* ---- The anchor ---- */

/* Its last three bytes hold its end mark. */
enum { ANCHOR_LEAST = 48, ANCHOR_VERSION_AT = 7, ANCHOR_STRINGS_AT = 46, ANCHOR_END_MARK = 2 };

static void skip_strings(struct cursor *cursor, uint64_t count)
{
    while (count > 0 && !cursor->failed)
        count -= cursor_u8(cursor) == 0;
}

bool extent_is_whole_anchor(struct text anchor)
{
    if (anchor.size < ANCHOR_LEAST || !memchr(anchor.data + anchor.size - 3, ANCHOR_END_MARK, 2))
        return false;
    if (anchor.data[ANCHOR_VERSION_AT] < 3)
        return true;
    /* A byte of the random trace id can pass for the mark, so the fields must all be there too. */
    struct cursor cursor = cursor_over(
        anchor, anchor.data[1] == LITTLE_ENDIAN_MARK ? LITTLE_END_FIRST : BIG_END_FIRST);
    cursor_bytes(&cursor, ANCHOR_STRINGS_AT);
    skip_strings(&cursor, 3); /* machine, creator and description */
    uint64_t property_count = cursor_u32(&cursor);
    skip_strings(&cursor, 2 * property_count);
    cursor_bytes(&cursor, 8 + 4 + 4); /* the trace id, and counts of snapshots and thumbnails */
    return !cursor.failed && cursor_left(&cursor) >= 2;
}
