/* It needs nothing from the package bash-completion. */
#include "shells.h"

/* _layup_COMMAND sets `offer` and `choices` for the word after the option in $1, or else for an
 * operand; in that case it also sets `options`. */
static const char driver[] =
    "_layup() {\n"
    "    local line=${COMP_LINE:0:COMP_POINT} words word previous command=\n"
    "    local offer choices options\n"
    "    # COMP_WORDS is also split at : and =, which values contain.\n"
    "    # shellcheck disable=SC2162\n"
    "    read -a words <<<\"$line\"\n"
    "    [[ $line != *[^\\\\][[:space:]] ]] || words+=('')\n"
    "    word=${words[-1]} previous=${words[-2]}\n"
    "    [[ $word != --*=* ]] || previous=${word%%=*} word=${word#*=}\n"
    "    if ((${#words[@]} > 2)) && declare -F \"_layup_${words[1]}\" >/dev/null; then\n"
    "        command=${words[1]}\n"
    "    fi\n"
    "    \"_layup_$command\" \"$previous\"\n"
    "    if [[ $line == *' -- '* ]]; then\n"
    "        [[ $offer == programs && $previous == -- ]] || offer=files\n"
    "    elif [[ $options && $word == -* ]]; then\n"
    "        offer=words choices=$options\n"
    "    elif ((${#words[@]} == 2)) && [[ $options ]]; then\n"
    "        offer=first choices=$_layup_commands\n"
    "    fi\n"
    "\n"
    "    COMPREPLY=()\n"
    "    case $offer in\n"
    "    files) compopt -o default ;;\n"
    "    folders) compopt -o dirnames ;;\n"
    "    programs)\n"
    "        compopt -o default\n"
    "        [[ $word == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
    "        ;;\n"
    "    first)\n"
    "        compopt -o default -o filenames\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\" && compgen -f -- "
    "\"$word\")\n"
    "        ;;\n"
    "    words)\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
    "        # Only what follows the last colon is replaced.\n"
    "        [[ $word != *:* || $COMP_WORDBREAKS != *:* ]] ||\n"
    "            COMPREPLY=(\"${COMPREPLY[@]#\"${word%:*}:\"}\")\n"
    "        ;;\n"
    "    esac\n"
    "}\n"
    "complete -F _layup layup\n";

static const char *const offer_names[] = {
    [OFFER_NOTHING] = "nothing", [OFFER_WORDS] = "words",       [OFFER_FILES] = "files",
    [OFFER_FOLDERS] = "folders", [OFFER_PROGRAMS] = "programs",
};

static void write_option_case(const struct option_spec *spec, struct buffer *out)
{
    buffer_printf(out, "    --%s", spec->name);
    if (spec->letter)
        buffer_printf(out, " | -%c", spec->letter);
    buffer_printf(out, ") offer=%s", offer_names[offer_for_option(spec)]);
    if (offer_for_option(spec) == OFFER_WORDS) {
        buffer_add_string(out, " choices='");
        shell_add_values(spec, out);
        buffer_add_byte(out, '\'');
    }
    buffer_add_string(out, " ;;\n");
}

static void write_command(const struct command *command, struct buffer *out)
{
    buffer_printf(out, "_layup_%s() {\n    case $1 in\n", command->name);
    for (size_t i = 0; i < option_spec_count; i++)
        if (command->groups & option_specs[i].group && option_specs[i].argument)
            write_option_case(&option_specs[i], out);

    buffer_printf(out, "    *) offer=%s choices='", offer_names[offer_for_command(command)]);
    if (command->choice)
        shell_add_choices(command->choice, out);
    buffer_add_string(out, "' options='");
    for (size_t i = 0; i < option_spec_count; i++)
        if (command->groups & option_specs[i].group)
            buffer_printf(out, " --%s", option_specs[i].name);
    buffer_add_string(out, "' ;;\n    esac\n}\n\n");
}

void shell_write_bash(struct buffer *out)
{
    buffer_add_string(out, "# Written by: layup completion bash\n_layup_commands='");
    shell_add_command_names(out);
    buffer_add_string(out, "'\n\n");
    for (size_t i = 0; i < command_count; i++)
        write_command(&commands[i], out);
    buffer_add_string(out, driver);
}
