#include "gpu_database.h"

#include "foreign.h"

#include "layup/base/cursor.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

bool is_others_database(struct text head)
{
    return is_sqlite(head) && !is_layup_store(head);
}

/* The bytes in whole pages, if the file is shorter than its header says. */
static bool lacks_pages(struct input *input, size_t *whole)
{
    enum { PAGE_SIZE_AT = 16, BYTES_TO_PAGE_COUNT = 10, LARGEST_PAGE = 1 << 16 };
    char header[16] = {0};
    input_read_at(input, PAGE_SIZE_AT, header, sizeof header);
    struct cursor cursor = cursor_over((struct text){header, sizeof header}, BIG_END_FIRST);
    uint64_t page_size = cursor_u16(&cursor), size = input_size(input);
    page_size = page_size > 1 ? page_size : LARGEST_PAGE;
    cursor_bytes(&cursor, BYTES_TO_PAGE_COUNT);
    *whole = size - size % page_size;
    return size < cursor_u32(&cursor) * page_size;
}

sqlite3 *gpu_database_open(struct input *input, bool *is_cut, struct error *err)
{
    /* SQLite would read the missing part of a cut page as zeros. */
    size_t whole;
    int fd = input_descriptor(input);
    *is_cut = lacks_pages(input, &whole);
    return *is_cut ? database_open_cut(fd, whole, err) : database_open(fd, err);
}

void warn_if_incomplete(const struct reading *reading, bool is_cut)
{
    static const char *const journals[] = {"-wal", "-journal"};
    struct sink *sink = reading->sinks[0];
    if (is_cut)
        sink_warn(sink, AT_BYTE, input_size(reading->input),
                  "the file is cut short; kept what can be read");
    for (size_t i = 0; i < COUNT_OF(journals); i++) {
        struct buffer path = {0};
        struct stat status;
        buffer_printf(&path, "%s%s", reading->path, journals[i]);
        if (stat(buffer_string(&path), &status) == 0 && status.st_size > 0)
            sink_warn(sink, AT_NOWHERE, 0,
                      "a %s file lies beside it, so events may be missing; once its writer has "
                      "ended, run `sqlite3 FILE VACUUM`",
                      journals[i]);
        buffer_free(&path);
    }
}

int noted(int status)
{
    if (status == SQLITE_NOMEM)
        out_of_memory();
    return status;
}

uint32_t gpu_stream(struct sink *sink, uint32_t process, int64_t device, int64_t stream)
{
    char gpu[32], name[32], id[64];
    snprintf(gpu, sizeof gpu, "GPU %" PRId64, device);
    snprintf(name, sizeof name, "stream %" PRId64, stream);
    snprintf(id, sizeof id, "%s %s", gpu, name);
    uint32_t thread = sink_thread(sink, process, text_of(id));
    sink_set_device(sink, thread, text_of(gpu));
    sink_name_thread(sink, thread, text_of(name));
    return thread;
}

void add_launch_end(struct sink *sink, struct launch_end end, struct detail *detail)
{
    struct arrow_end arrow = {
        .key = hash_number(end.key, sink_file_key(sink)),
        .role = end.role,
        .type = ARROW_LAUNCH,
        .thread = end.thread,
        .kind = sink_named_kind(sink, TEXT("launch"), TEXT(""), NO_CPU),
        .time = end.time,
    };
    detail_set(&arrow.detail, FIELD_CORRELATION, end.correlation);
    detail_set(detail, FIELD_CORRELATION, end.correlation);
    sink_arrow_end(sink, &arrow);
}

void attributes_add_dimensions(struct buffer *members, const char *name, const int64_t sizes[3])
{
    buffer_printf(members, "%s\"%s\":[%" PRId64 ",%" PRId64 ",%" PRId64 "]",
                  members->size ? "," : "", name, sizes[0], sizes[1], sizes[2]);
}
