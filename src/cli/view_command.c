/* layup FILE...: the viewer. */
#include "commands.h"
#include "console.h"
#include "staging.h"

#include "layup/tui/viewer.h"

bool view_command(const struct options *options, struct error *err)
{
    enum colour_depth depth = wants_colour(options, true) ? viewer_colour_depth() : COLOURS_NONE;
    struct staged staged;
    if (!staged_from(options, depth, &staged, err))
        return false;

    /* The screen covers what was printed until the viewer ends, so it repeats the first line. */
    const struct trace *trace = staged.opened.trace;
    console_warnings(trace);
    const char *notice = trace->warning_count ? trace->warnings[0] : NULL;
    if (staged.theme_problems.size)
        notice = buffer_string(&staged.theme_problems);

    bool ok = viewer_run(&staged.scene, notice, err);
    staged_close(&staged);
    return ok;
}
