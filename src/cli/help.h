/* --help, made from the tables of commands and options. */
#ifndef LAYUP_CLI_HELP_H
#define LAYUP_CLI_HELP_H
#include "commands.h"

/* In lines of under 80 columns. The viewer's help also lists the other commands. */
void help_write(const struct command *command, struct buffer *out);
#endif
