/* --help, made from the tables of commands and options. */
#ifndef LAYUP_CLI_COMMANDS_HELP_H
#define LAYUP_CLI_COMMANDS_HELP_H
#include "commands.h"

/* In lines of under 80 columns. The viewer's help also lists the other commands. */
void help_write(const struct command *command, struct buffer *out);

/* What the manual page says in the same words. */
void help_describe_option(const struct option_spec *spec, struct buffer *out);
extern const char help_exit_statuses[];
#endif
