/* A scene as a report for a mail or a ticket: the findings, the user's marks, the timeline in
 * letters, what the pane shows, and the command that brings the view back. It is of the range, if
 * one is set. */
#ifndef LAYUP_RENDER_TICKET_H
#define LAYUP_RENDER_TICKET_H
#include "layup/analysis/table_writer.h"
#include "layup/render/annotations.h"

struct ticket {
    struct scene scene;
    struct flags marks;
    const char *folder;        /* that the source's relative paths start from, or NULL */
    const atomic_bool *cancel; /* may be NULL */
};

bool ticket_format_of(const char *path, enum table_format *format); /* for .txt and .md */

/* In TABLE_TEXT or TABLE_MARKDOWN, on any thread. It waits for the findings. */
bool ticket_write(const struct ticket *ticket, enum table_format format, struct buffer *out,
                  struct error *err);
#endif
