#include "help.h"

#include "layup/base/wrap.h"

enum { LINE_WIDTH = 79, OPTION_WIDTH = 24, COMMAND_WIDTH = 14 };

const char help_exit_statuses[] = "The exit status is 0 on success, 1 if the input or the system "
                                  "failed, 2 for wrong usage, and 3 past --fail-above.";

/* Goes on from column `indent`, at which the buffer stands, and ends the last line. */
static void write_wrapped(struct text words, int indent, struct buffer *out)
{
    buffer_add_wrapped(out, words, indent, indent, LINE_WIDTH, WRAP_AT_SPACES);
}

void help_describe_option(const struct option_spec *spec, struct buffer *out)
{
    buffer_add_string(out, spec->help);
    if (spec->choice) {
        buffer_add_string(out, ": ");
        choices_write(spec->choice, out);
    }
}

static void write_option(const struct option_spec *spec, struct buffer *out)
{
    size_t start = out->size;
    buffer_add_string(out, "  ");
    if (spec->letter)
        buffer_printf(out, "-%c, ", spec->letter);
    buffer_printf(out, "--%s %s", spec->name, spec->argument ? spec->argument : "");
    buffer_printf(out, "%*s", MAX(1, OPTION_WIDTH - (int)(out->size - start)), "");

    struct buffer help = {0};
    help_describe_option(spec, &help);
    write_wrapped(buffer_text(&help), OPTION_WIDTH, out);
    buffer_free(&help);
}

static void write_commands(struct buffer *out)
{
    buffer_add_string(out, "\nCommands, each with a --help of its own:\n");
    for (size_t i = 1; i < command_count; i++) {
        buffer_printf(out, "  %-*s", COMMAND_WIDTH - 2, commands[i].name);
        write_wrapped(text_of(commands[i].summary), COMMAND_WIDTH, out);
    }
}

void help_write(const struct command *command, struct buffer *out)
{
    bool is_viewer = !*command->name;
    buffer_printf(out, "Usage: layup %s%s%s\n", command->name, is_viewer ? "" : " ",
                  command->usage);
    if (is_viewer)
        buffer_printf(out, "       layup COMMAND %s\n", command->usage);
    buffer_printf(out, "\n%s.\n", command->summary);
    for (struct text rest = text_of(command->details); rest.size > 0;) {
        buffer_add_byte(out, '\n');
        write_wrapped(text_split(&rest, '\n'), 0, out);
    }
    if (is_viewer)
        write_commands(out);

    buffer_printf(out, "\nOptions%s:\n",
                  command->takes_command ? ", before the command"
                  : command->needs_files ? ", before or after the files"
                                         : "");
    for (size_t i = 0; i < option_spec_count; i++)
        if (command->groups & option_specs[i].group)
            write_option(&option_specs[i], out);

    buffer_add_string(out, "\nExamples:\n");
    for (size_t i = 0; i < EXAMPLE_LIMIT && command->examples[i].line; i++)
        buffer_printf(out, "  %s\n      %s\n", command->examples[i].line,
                      command->examples[i].purpose);
    if (is_viewer) {
        buffer_add_byte(out, '\n');
        write_wrapped(text_of(help_exit_statuses), 0, out);
    }
}
