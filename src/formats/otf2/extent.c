#include "extent.h"

#include "layup/base/array.h"
#include "layup/base/cursor.h"
#include "layup/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A chunk starts with its mark, its byte order, and the numbers of its first and last event. */
enum { CHUNK_HEADER_SIZE = 18, LITTLE_ENDIAN_MARK = 0x42, CHUNK_SIZE_LIMIT = 16 << 20 };
enum { END_OF_CHUNK = 0, END_OF_FILE = 2 };
enum { TIMESTAMP = 5, ATTRIBUTE_LIST = 6, PROGRAM_BEGIN = 83 }; /* among events */
enum { MAPPING_TABLE = 5, GROUP = 18 };                         /* among definitions */
enum { LONG_LENGTH = 0xff, UNDEFINED_NUMBER = 0xff };

/* These events are one number, whose first byte is its length. */
static bool is_one_number(unsigned type)
{
    static const uint8_t types[] = {12, 13, 16, 17, 20, 21, 24, 28, 29, 30};
    return memchr(types, (int)type, sizeof types) != NULL;
}

/* A length in bytes, and then that many. */
static uint64_t take_number(struct cursor *record)
{
    size_t size = cursor_u8(record);
    return size == UNDEFINED_NUMBER ? UINT64_MAX : cursor_unsigned(record, size);
}

/* The library allocates and reads as many items as a record says, whatever the record's length. */
static bool has_room_for_items(struct cursor record, unsigned type, enum file_content content)
{
    if (content == OF_EVENTS && type == PROGRAM_BEGIN) {
        take_number(&record); /* its name */
    } else if (content == OF_LOCAL_DEFINITIONS && type == MAPPING_TABLE) {
        cursor_u8(&record); /* what it maps */
    } else if (content != OF_EVENTS && type == GROUP) {
        take_number(&record); /* its id, name and type */
        take_number(&record);
        cursor_u8(&record);
    } else if (content != OF_EVENTS || type != ATTRIBUTE_LIST) {
        return true;
    }
    uint64_t count = take_number(&record);
    return !record.failed && count <= cursor_left(&record);
}

/* False if the record is not whole, or not sound. */
static bool skip_record(struct cursor *cursor, unsigned type, enum file_content content)
{
    uint64_t length = sizeof(uint64_t);
    if (content != OF_EVENTS || type != TIMESTAMP) {
        length = cursor_u8(cursor);
        if (length == LONG_LENGTH)
            length = content == OF_EVENTS && is_one_number(type) ? 0 : cursor_u64(cursor);
    }
    struct cursor record = cursor_over(cursor_bytes(cursor, length), cursor->order);
    return !cursor->failed && has_room_for_items(record, type, content);
}

/* Counts its whole records, and tells whether another chunk must follow. */
static bool walk_chunk(struct text chunk, enum file_content content, struct extent *extent)
{
    struct cursor cursor =
        cursor_over(text_after(chunk, CHUNK_HEADER_SIZE),
                    chunk.data[1] == LITTLE_ENDIAN_MARK ? LITTLE_END_FIRST : BIG_END_FIRST);
    while (cursor_left(&cursor)) {
        unsigned type = cursor_u8(&cursor);
        if (type == END_OF_CHUNK)
            return true;
        if (type == END_OF_FILE) {
            extent->is_cut = false;
            extent->record_limit = extent->size;
            return false;
        }
        if (!skip_record(&cursor, type, content))
            return false;
        extent->record_limit += type != TIMESTAMP && type != ATTRIBUTE_LIST;
    }
    return false;
}

static bool measure(int fd, const char *path, uint64_t chunk_size, enum file_content content,
                    struct extent *extent, struct error *err)
{
    if (chunk_size < CHUNK_HEADER_SIZE || chunk_size > CHUNK_SIZE_LIMIT)
        return true;
    char *chunk = xmalloc(MIN(chunk_size, extent->size) + 1);
    bool ok = true;
    for (uint64_t start = 0; start + CHUNK_HEADER_SIZE <= extent->size; start += chunk_size) {
        size_t size = MIN(chunk_size, extent->size - start);
        ok = read_fully_at(fd, chunk, size, start) ||
             fail_as(err, ERROR_SYSTEM, "%s cannot be read: %s", path, strerror(errno));
        if (!ok || !walk_chunk((struct text){chunk, size}, content, extent))
            break;
    }
    free(chunk);
    return ok;
}

bool extent_measure(const char *path, uint64_t chunk_size, enum file_content content,
                    struct extent *extent, struct error *err)
{
    *extent = (struct extent){.record_limit = UINT64_MAX};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ||
               fail_as(err, ERROR_SYSTEM, "%s cannot be opened: %s", path, strerror(errno));
    struct stat status;
    bool ok = fstat(fd, &status) == 0 ||
              fail_as(err, ERROR_SYSTEM, "%s cannot be read: %s", path, strerror(errno));
    *extent = (struct extent){.is_found = true, .is_cut = true};
    if (ok && S_ISREG(status.st_mode))
        extent->size = (uint64_t)status.st_size;
    ok = ok && measure(fd, path, chunk_size, content, extent, err);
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
    unsigned version = (unsigned char)anchor.data[ANCHOR_VERSION_AT];
    /* A byte of the random trace id can pass for the mark, so the fields must all be there too. */
    struct cursor cursor = cursor_over(
        anchor, anchor.data[1] == LITTLE_ENDIAN_MARK ? LITTLE_END_FIRST : BIG_END_FIRST);
    cursor_bytes(&cursor, ANCHOR_STRINGS_AT);
    skip_strings(&cursor, 3); /* machine, creator and description */
    uint64_t property_count = version >= 2 ? cursor_u32(&cursor) : 0;
    skip_strings(&cursor, 2 * property_count);
    if (version >= 3)
        cursor_bytes(&cursor, 8 + 4 + 4); /* the trace id, and counts of snapshots and thumbnails */
    return !cursor.failed && cursor_left(&cursor) >= 2;
}
