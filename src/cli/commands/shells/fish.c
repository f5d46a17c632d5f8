#include "shells.h"

static void add_description(const char *text, struct buffer *out)
{
    buffer_add_string(out, " -d '");
    for (; *text; text++)
        buffer_printf(out, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
    buffer_add_string(out, "'\n");
}

static const char *const offers[] = {
    [OFFER_NOTHING] = "-f",
    [OFFER_WORDS] = "-f",
    [OFFER_FILES] = "-F",
    [OFFER_FOLDERS] = "-f -a '(__fish_complete_directories)'",
    [OFFER_PROGRAMS] = "-a '(__fish_complete_command)'",
};

/* The viewer's name is the empty word. */
static void write_option(const struct option_spec *spec, struct buffer *out)
{
    buffer_add_string(out, "complete -c layup -n '__layup_is");
    for (size_t i = 0; i < command_count; i++)
        if (commands[i].groups & spec->group)
            buffer_printf(out, " \"%s\"", commands[i].name);
    buffer_printf(out, "' -l %s", spec->name);
    if (spec->letter)
        buffer_printf(out, " -s %c", spec->letter);
    if (spec->argument)
        buffer_printf(out, " -r %s", offers[offer_for_option(spec)]);
    if (offer_for_option(spec) == OFFER_WORDS) {
        buffer_add_string(out, " -a '");
        shell_add_values(spec, out);
        buffer_add_byte(out, '\'');
    }
    add_description(spec->help, out);
}

static void write_command(const struct command *command, struct buffer *out)
{
    buffer_printf(out, "complete -c layup -n 'test (count (commandline -opc)) = 1' -a %s",
                  command->name);
    add_description(command->summary, out);
    if (offer_for_command(command) == OFFER_FILES)
        return;
    buffer_printf(out, "complete -c layup -n '__layup_is %s' %s", command->name,
                  offers[offer_for_command(command)]);
    if (command->choice) {
        buffer_add_string(out, " -a '");
        shell_add_choices(command->choice, out);
        buffer_add_byte(out, '\'');
    }
    buffer_add_byte(out, '\n');
}

void shell_write_fish(struct buffer *out)
{
    buffer_add_string(out, "# Written by: layup completion fish\n"
                           "function __layup_is\n"
                           "    set -l name (commandline -opc)[2]\n"
                           "    contains -- \"$name\" ");
    shell_add_command_names(out);
    buffer_add_string(out, "; or set name ''\n"
                           "    contains -- $name $argv\n"
                           "end\n\n");
    for (size_t i = 1; i < command_count; i++)
        write_command(&commands[i], out);
    for (size_t i = 0; i < option_spec_count; i++)
        write_option(&option_specs[i], out);
}
