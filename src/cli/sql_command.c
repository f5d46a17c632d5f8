#include "commands.h"

bool sql_command(const struct options *options, struct error *err)
{
    (void)options;
    return fail(err, "not built yet");
}
