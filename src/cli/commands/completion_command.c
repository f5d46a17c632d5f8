/* layup completion bash|zsh|fish. Each script asks `layup __complete` for the words. */
#include "cli/common/console.h"
#include "commands.h"

static const char bash[] =
    "# Written by: layup completion bash\n"
    "_layup() {\n"
    "    local line=${COMP_LINE:0:COMP_POINT} words kind choice\n"
    "    # COMP_WORDS is also split at : and =, which values contain.\n"
    "    # shellcheck disable=SC2162\n"
    "    read -a words <<<\"$line\"\n"
    "    [[ $line != *[^\\\\][[:space:]] ]] || words+=('')\n"
    "    local word=${words[-1]} program=${words[0]/#\\~/$HOME}\n"
    "    COMPREPLY=()\n"
    "    {\n"
    "        read -r kind\n"
    "        while IFS=$'\\t' read -r choice _; do\n"
    "            COMPREPLY+=(\"${choice#\"${word%\"$2\"}\"}\")\n"
    "        done\n"
    "    } < <(command \"$program\" __complete \"${words[@]:1}\" 2>/dev/null)\n"
    "    case $kind in\n"
    "    folders) compopt -o dirnames ;;\n"
    "    files | programs) compopt -o default ;;\n"
    "    esac\n"
    "    if [[ $kind == programs && $word != */* ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
    "    elif [[ $kind == files && ${COMPREPLY[0]} ]]; then\n"
    "        compopt -o filenames\n"
    "        mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -f -- \"$word\")\n"
    "    fi\n"
    "}\n"
    "complete -F _layup layup\n";

/* This works both as the file _layup in $fpath, and when it is sourced. */
static const char zsh[] = "#compdef layup\n"
                          "# Written by: layup completion zsh\n"
                          "_layup() {\n"
                          "    local -a lines choices\n"
                          "    lines=(\"${(@f)$(command ${~words[1]} __complete "
                          "\"${(@)words[2,CURRENT]}\" 2>/dev/null)}\")\n"
                          "    choices=(${${${lines[2,-1]}//:/\\\\:}/$'\\t'/:})\n"
                          "    _describe layup choices\n"
                          "    compset -P '--[^=]#='\n"
                          "    case $lines[1] in\n"
                          "    files) _files ;;\n"
                          "    folders) _files -/ ;;\n"
                          "    programs) _command_names -e ;;\n"
                          "    esac\n"
                          "    (( compstate[nmatches] ))\n"
                          "}\n"
                          "if [[ $funcstack[1] == _layup ]]; then\n"
                          "    _layup \"$@\"\n"
                          "else\n"
                          "    compdef _layup layup\n"
                          "fi\n";

static const char fish[] =
    "# Written by: layup completion fish\n"
    "function __layup_ask\n"
    "    set -l words (commandline -opc)\n"
    "    set -l word (commandline -ct)\n"
    "    set -l program (string replace -r '^~' $HOME -- $words[1])\n"
    "    set -e words[1]\n"
    "    command -q $program; and command $program __complete $words \"$word\"\n"
    "end\n"
    "function __layup_wants\n"
    "    contains -- $argv (__layup_ask)[1]\n"
    "end\n"
    "complete -c layup -f -a '(__layup_ask | tail -n +2)'\n"
    "complete -c layup -n '__layup_wants files' -F\n"
    "complete -c layup -n '__layup_wants folders' -a '(__fish_complete_directories)'\n"
    "complete -c layup -n '__layup_wants programs' -a '(__fish_complete_command)'\n";

static const struct {
    const char *name, *script;
} shells[] = {{"bash", bash}, {"zsh", zsh}, {"fish", fish}};

const char *completion_choice(size_t index)
{
    return index < COUNT_OF(shells) ? shells[index].name : NULL;
}

bool completion_command(const struct options *options, struct error *err)
{
    size_t index;
    if (options->paths.count != 1)
        return fail_as(err, ERROR_USAGE, "name one shell, as in 'layup completion bash'");
    if (!choices_find(completion_choice, options->paths.items[0], &index, err))
        return false;
    struct buffer script = {0};
    buffer_add_string(&script, shells[index].script);
    bool ok = console_deliver(options, &script, err);
    buffer_free(&script);
    return ok;
}
