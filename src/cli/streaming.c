#include "streaming.h"

#include "interruption.h"

#include <sys/stat.h>

struct selection selection_with_all_events(const struct options *options,
                                           const struct opened *opened)
{
    struct selection selection = opened->inquiry.selection;
    if (!options->has_from)
        selection.window.from = opened->trace->extent.from;
    if (!options->has_to)
        selection.window.to = opened->trace->extent.to;
    return selection;
}

const atomic_bool *guard_output(const struct options *options)
{
    struct stat status;
    if (!options->output || (stat(options->output, &status) == 0 && !S_ISREG(status.st_mode)))
        return NULL;
    return interruption_defer();
}
