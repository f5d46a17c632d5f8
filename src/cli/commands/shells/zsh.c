/* The script works both as the file _layup in $fpath, and when it is sourced. */
#include "shells.h"

/* For use between single quotes, in a specification that _arguments or _describe reads. */
static void add_escaped(const char *text, struct buffer *out)
{
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_string(out, "'\\''");
        else
            buffer_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void add_values(const struct option_spec *spec, struct buffer *out)
{
    struct buffer values = {0};
    shell_add_values(spec, &values);
    buffer_add_byte(out, '(');
    add_escaped(buffer_string(&values), out);
    buffer_add_byte(out, ')');
    buffer_free(&values);
}

static const char *const actions[] = {
    [OFFER_NOTHING] = " ",
    [OFFER_FILES] = "_files",
    [OFFER_FOLDERS] = "_files -/",
    [OFFER_PROGRAMS] = "_layup-program",
};

static void write_option(const struct option_spec *spec, struct buffer *out)
{
    /* Any option may be given again. */
    buffer_add_string(out, " \\\n        '*'");
    if (spec->letter)
        buffer_printf(out, "{-%c%s,", spec->letter, spec->argument ? "+" : "");
    buffer_printf(out, "--%s%s%s'[", spec->name, spec->argument ? "=" : "",
                  spec->letter ? "}" : "");
    add_escaped(spec->help, out);
    buffer_add_byte(out, ']');
    if (spec->argument)
        buffer_printf(out, ":%s:", spec->argument);
    if (offer_for_option(spec) == OFFER_WORDS) {
        add_values(spec, out);
    } else if (spec->argument) {
        buffer_add_string(out, actions[offer_for_option(spec)]);
    }
    buffer_add_byte(out, '\'');
}

static void write_command(const struct command *command, struct buffer *out)
{
    buffer_printf(out, "_layup_%s() {\n    _arguments -S", command->name);
    for (size_t i = 0; i < option_spec_count; i++)
        if (command->groups & option_specs[i].group)
            write_option(&option_specs[i], out);

    enum offer offer = offer_for_command(command);
    if (!*command->name)
        buffer_add_string(out, " \\\n        '1: :_layup-first'");
    if (offer == OFFER_WORDS) {
        buffer_add_string(out, " \\\n        '1: :(");
        shell_add_choices(command->choice, out);
        buffer_add_string(out, ")'");
    } else if (offer != OFFER_NOTHING) {
        buffer_printf(out, " \\\n        '%s :%s'",
                      offer == OFFER_PROGRAMS ? "(-)*::" : "*:", actions[offer]);
    }
    buffer_add_string(out, "\n}\n\n");
}

static const char driver[] =
    "    )\n"
    "    _alternative 'commands: :{_describe command names}' 'files: :_files'\n"
    "}\n"
    "\n"
    "_layup-program() {\n"
    "    if [[ $words[1] == -- ]]; then\n"
    "        shift words\n"
    "        (( CURRENT-- ))\n"
    "    fi\n"
    "    _normal\n"
    "}\n"
    "\n"
    "_layup() {\n"
    "    local name=$words[2]\n"
    "    if (( CURRENT > 2 && $+functions[_layup_$name] )); then\n"
    "        shift words\n"
    "        (( CURRENT-- ))\n"
    "        _layup_$name\n"
    "    else\n"
    "        _layup_\n"
    "    fi\n"
    "}\n"
    "\n"
    "if [[ $funcstack[1] == _layup ]]; then\n"
    "    _layup \"$@\"\n"
    "else\n"
    "    compdef _layup layup\n"
    "fi\n";

void shell_write_zsh(struct buffer *out)
{
    buffer_add_string(out, "#compdef layup\n# Written by: layup completion zsh\n\n");
    for (size_t i = 0; i < command_count; i++)
        write_command(&commands[i], out);

    buffer_add_string(out, "_layup-first() {\n    local names=(\n");
    for (size_t i = 1; i < command_count; i++) {
        buffer_printf(out, "        '%s:", commands[i].name);
        add_escaped(commands[i].summary, out);
        buffer_add_string(out, "'\n");
    }
    buffer_add_string(out, driver);
}
