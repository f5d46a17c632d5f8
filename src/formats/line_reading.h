/* What the readers that go line by line share. */
#ifndef LAYUP_FORMATS_LINE_READING_H
#define LAYUP_FORMATS_LINE_READING_H
#include "layup/base/lines.h"
#include "layup/trace/sink.h"

/* Tells the sink if the lines ended before the file did, and frees them. */
static inline void lines_finish(struct lines *lines, struct sink *sink)
{
    if (lines->too_long)
        sink_warn(sink, AT_LINE, lines->number + 1, "stopped at a line of more than %s",
                  format_size(LINE_LIMIT).text);
    lines_free(lines);
}

/* Files joined with cat have byte order marks inside. */
static inline struct text without_byte_order_mark(struct text line)
{
    return line.size && line.data[0] == '\xef' && text_starts(line, "\xef\xbb\xbf")
               ? text_after(line, 3)
               : line;
}
#endif
