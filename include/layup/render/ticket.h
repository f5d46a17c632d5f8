/* A scene as plain text, for a mail or a ticket: the timeline in letters, what the pane shows, and
 * the command that brings the view back. It is of the range, if one is set. */
#ifndef LAYUP_RENDER_TICKET_H
#define LAYUP_RENDER_TICKET_H
#include "layup/render/pane.h"

struct share_request {
    struct scene scene;
    const char *folder;      /* the viewer source's */
    struct pane_tables pane; /* without tables, the report has the time in each state */
    const atomic_bool *cancel;
};

/* These may be slow, and run on any thread. */
bool report_write_text(const struct share_request *request, struct buffer *out, struct error *err);
bool report_write_markdown(const struct share_request *request, struct buffer *out,
                           struct error *err);
#endif
