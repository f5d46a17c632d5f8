/* Scripts that complete layup's command line, made from the tables of commands and options.
 * They know a command only as the first word. */
#ifndef LAYUP_CLI_COMMANDS_SHELLS_SHELLS_H
#define LAYUP_CLI_COMMANDS_SHELLS_SHELLS_H
#include "cli/commands/commands.h"

void shell_write_bash(struct buffer *out);
void shell_write_zsh(struct buffer *out);
void shell_write_fish(struct buffer *out);

/* What can be offered for an option's value, or after a command. */
enum offer { OFFER_NOTHING, OFFER_WORDS, OFFER_FILES, OFFER_FOLDERS, OFFER_PROGRAMS };
enum offer offer_for_option(const struct option_spec *spec);
enum offer offer_for_command(const struct command *command);

/* These write words that need no quotes, with spaces between. */
void shell_add_choices(option_choice *choice, struct buffer *out);
void shell_add_values(const struct option_spec *spec, struct buffer *out); /* for OFFER_WORDS */
void shell_add_command_names(struct buffer *out);
#endif
