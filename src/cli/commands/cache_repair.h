/* Damage deep in a cache file shows only when that part is read. The command then runs again. */
#ifndef LAYUP_CLI_COMMANDS_CACHE_REPAIR_H
#define LAYUP_CLI_COMMANDS_CACHE_REPAIR_H
#include "commands.h"

bool run_repairing_cache(const struct command *command, struct options *options, struct error *err);

/* The name of an input that can be read only once, or NULL. */
const char *find_pipe(const struct options *options);
#endif
