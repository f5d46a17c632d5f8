/* A scene as plain text, for a mail or a ticket: the timeline in letters, the time in each state,
 * and the command that brings the view back. It is of the range, if one is set. */
#ifndef LAYUP_TUI_REPORT_H
#define LAYUP_TUI_REPORT_H
#include "layup/render/scene.h"

struct share_request {
    struct scene scene;
    const char *arguments; /* the viewer source's */
    const atomic_bool *cancel;
};

/* These may be slow, and run on any thread. Check `out->failed`. */
bool report_write_text(const struct share_request *request, struct buffer *out, struct error *err);
bool report_write_markdown(const struct share_request *request, struct buffer *out,
                           struct error *err);

/* Appends "--from T --to T", and --connected, --rows and --hide where they apply. */
void report_write_selection(const struct scene *scene, bool needs_view, struct buffer *out);
#endif
