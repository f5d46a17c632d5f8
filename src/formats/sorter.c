#include "sorter.h"

#include "layup/base/file.h"

#include <errno.h>
#include <unistd.h>

enum { RUN_SIZE = 32 << 20, TRANSFER_SIZE = 32 << 10 };

/* In the file, each is followed by its text and a NUL. */
struct held_line {
    int64_t time;
    uint64_t number;
    const void *definition;
    uint32_t start, size; /* in `texts` */
};

struct sorted_run {
    struct held_line first;
    uint64_t at, end; /* what is still in the file */
    struct buffer bytes;
    size_t taken;
};

static int compare_lines(const void *a, const void *b)
{
    const struct held_line *x = a, *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->number, y->number);
}

static bool fail_file(const struct sorter *sorter, struct error *err)
{
    return fail_as(err, ERROR_SYSTEM,
                   "cannot sort it in %s: %s; set LAYUP_CACHE_DIR to a folder with free space",
                   sorter->folder, strerror(errno));
}

static bool write_run(struct sorter *sorter, struct error *err)
{
    if (sorter->fd < 0 && (sorter->fd = file_nameless(sorter->folder, err)) < 0)
        return false;
    ARRAY_SORT(&sorter->lines, compare_lines);
    struct sorted_run run = {.at = sorter->size};
    struct buffer out = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < sorter->lines.count; i++) {
        const struct held_line *line = &sorter->lines.items[i];
        buffer_add(&out, line, sizeof *line);
        buffer_add(&out, sorter->texts.data + line->start, line->size);
        buffer_add_byte(&out, '\0');
        if (out.size < TRANSFER_SIZE && i + 1 < sorter->lines.count)
            continue;
        ok = (write_fully(sorter->fd, out.data, out.size) || fail_file(sorter, err));
        sorter->size += out.size;
        buffer_clear(&out);
    }
    buffer_free(&out);
    buffer_clear(&sorter->texts);
    sorter->lines.count = 0;
    run.end = sorter->size;
    if (!ok)
        return false;
    ARRAY_PUSH(&sorter->runs, run);
    return true;
}

bool sorter_add(struct sorter *sorter, struct timed_line line, struct error *err)
{
    if (sorter->texts.size + sorter->lines.count * sizeof(struct held_line) >= RUN_SIZE &&
        !write_run(sorter, err))
        return false;
    struct held_line held = {line.time, line.number, line.definition, (uint32_t)sorter->texts.size,
                             (uint32_t)line.text.size};
    buffer_add_text(&sorter->texts, line.text);
    ARRAY_PUSH(&sorter->lines, held);
    return true;
}

/* Makes sure that the run's next `size` bytes are in memory. */
static bool load(struct sorter *sorter, struct sorted_run *run, size_t size, struct error *err)
{
    size_t kept = run->bytes.size - run->taken;
    if (kept >= size)
        return true;
    size_t more = (size_t)MIN(run->end - run->at, size + TRANSFER_SIZE);
    if (kept > 0)
        memmove(run->bytes.data, run->bytes.data + run->taken, kept);
    run->bytes.size = kept;
    run->taken = 0;
    char *scratch = buffer_reserve(&run->bytes, more);
    if (!read_fully_at(sorter->fd, scratch, more, run->at))
        return fail_file(sorter, err);
    run->bytes.size += more;
    run->at += more;
    return true;
}

/* Reads the run's next line into `first`. Its text is then at `taken`. */
static bool advance(struct sorter *sorter, struct sorted_run *run, struct error *err)
{
    if (!load(sorter, run, sizeof run->first, err))
        return false;
    memcpy(&run->first, run->bytes.data + run->taken, sizeof run->first);
    run->taken += sizeof run->first;
    return load(sorter, run, run->first.size + 1, err);
}

static void sift_down(struct sorted_run *runs, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && compare_lines(&runs[child + 1].first, &runs[child].first) < 0;
        if (compare_lines(&runs[at].first, &runs[child].first) < 0)
            return;
        struct sorted_run lower = runs[at];
        runs[at] = runs[child];
        runs[child] = lower;
    }
}

bool sorter_drain(struct sorter *sorter, bool (*take)(void *context, const struct timed_line *line),
                  void *context, struct error *err)
{
    if (sorter->lines.count > 0 && !write_run(sorter, err))
        return false;
    struct sorted_run *runs = sorter->runs.items;
    for (size_t i = sorter->runs.count; i-- > 0;) {
        if (!advance(sorter, &runs[i], err))
            return false;
        sift_down(runs, sorter->runs.count, i);
    }
    while (sorter->runs.count > 0) {
        struct timed_line line = {runs->first.time,
                                  runs->first.number,
                                  runs->first.definition,
                                  {runs->bytes.data + runs->taken, runs->first.size}};
        if (!take(context, &line))
            return true;
        runs->taken += line.text.size + 1;
        if (runs->taken == runs->bytes.size && runs->at == runs->end) {
            buffer_free(&runs->bytes);
            *runs = runs[--sorter->runs.count];
        } else if (!advance(sorter, runs, err)) {
            return false;
        }
        sift_down(runs, sorter->runs.count, 0);
    }
    return true;
}

void sorter_free(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->runs.count; i++)
        buffer_free(&sorter->runs.items[i].bytes);
    free(sorter->runs.items);
    free(sorter->lines.items);
    buffer_free(&sorter->texts);
    if (sorter->fd >= 0)
        close(sorter->fd);
}
