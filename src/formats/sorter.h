/* A stable sort of lines by time, in about 50 MB of memory and a nameless file. One thread. */
#ifndef LAYUP_FORMATS_SORTER_H
#define LAYUP_FORMATS_SORTER_H
#include "layup/base/array.h"
#include "layup/base/buffer.h"

struct timed_line {
    int64_t time;
    uint64_t number;        /* rises, and so settles ties */
    const void *definition; /* how to read it; the caller's own */
    struct text text;       /* any bytes */
};

/* Start with {.folder = folder, .fd = -1}. */
struct sorter {
    const char *folder;
    int fd;
    uint64_t size;
    struct buffer texts;           /* of the lines in memory, end to end */
    ARRAY(struct held_line) lines; /* those in memory */
    ARRAY(struct sorted_run) runs; /* in the file; a heap while they are merged */
};

bool sorter_add(struct sorter *sorter, struct timed_line line, struct error *err);

/* Passes the lines to `take` in order, until it returns false. A byte past each text is readable.
 */
bool sorter_drain(struct sorter *sorter, bool (*take)(void *context, const struct timed_line *line),
                  void *context, struct error *err);
void sorter_free(struct sorter *sorter);
#endif
