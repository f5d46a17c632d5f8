/* For a block parser whose records are lines. A line ends in LF, CRLF or a lone CR. */
#ifndef LAYUP_FORMATS_BLOCK_LINES_H
#define LAYUP_FORMATS_BLOCK_LINES_H
#include "blocks.h"

#include "layup/base/scan.h"

/* Zeroed, it is ready for block_lines_start(). Release it with marks_free(). */
struct block_lines {
    struct marks marks;
    struct text text;
    bool is_last;
    size_t taken;   /* bytes, which is what `settle` returns */
    uint32_t count; /* of the lines given */
    bool unended;   /* the last one had no ending: the file may have been cut inside it */
};

static inline size_t block_lines_cut(const void *shared, struct text text)
{
    (void)shared;
    const char *end = memrchr(text.data, '\n', text.size);
    end = end ? end : memrchr(text.data, '\r', text.size - 1);
    return end ? (size_t)(end - text.data) + 1 : 0;
}

static inline void block_lines_start(struct block_lines *lines, const struct block *block)
{
    *lines = (struct block_lines){lines->marks, block->text, .is_last = block->is_last};
    marks_find(&lines->marks, block->text, TEXT("\n\r"));
}

/* The byte after the line is its ending, or the block's padding. */
static inline bool block_lines_next(struct block_lines *lines, struct text *line)
{
    const char *data = lines->text.data;
    size_t from = lines->taken, end = marks_next(&lines->marks, from);
    if (end == lines->text.size) {
        if (from == end || !lines->is_last)
            return false;
        lines->unended = true;
        lines->taken = end;
    } else {
        lines->taken = end + 1 + (data[end] == '\r' && data[end + 1] == '\n');
    }
    *line = (struct text){data + from, end - from};
    lines->count++;
    return true;
}

/* An interval that `settle` has found, and that `emit` passes on side by side with others. */
struct found_interval {
    struct range time;
    uint32_t thread, kind, depth;
};

static inline void emit_found(struct sink *sink, const struct found_interval *found,
                              const struct detail *detail)
{
    sink_nested_interval(sink, found->thread, found->kind, found->time, found->depth, detail);
}
#endif
