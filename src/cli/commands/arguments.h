/* From the command line to a command and its options. */
#ifndef LAYUP_CLI_COMMANDS_ARGUMENTS_H
#define LAYUP_CLI_COMMANDS_ARGUMENTS_H
#include "commands.h"

/* `arguments` ends in NULL and leaves out the program's name. Also on failure, *command is the
 * best guess so far and the caller frees the options. */
bool arguments_parse(char *const *arguments, const struct command **command,
                     struct options *options, struct error *err);
#endif
