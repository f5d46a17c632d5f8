#include "streaming.h"

#include "interruption.h"

#include "layup/base/file.h"

struct selection selection_with_all_events(const struct options *options,
                                           const struct opened *opened)
{
    struct selection selection = opened->request.selection;
    if (!options->has_from && !options->has_step_number)
        selection.window.from = opened->trace->extent.from;
    if (!options->has_to && !options->has_step_number)
        selection.window.to = opened->trace->extent.to;
    return selection;
}

const atomic_bool *guard_output(const struct options *options)
{
    if (!options->output || output_is_direct(options->output))
        return NULL;
    return interruption_defer();
}
