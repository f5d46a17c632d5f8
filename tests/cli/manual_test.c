/* The manual page and the completions, as man and the real shells take them, and suggestions. */
#include "support/pty_screen.h"

#include "cli/commands/commands.h"
#include "layup/tui/key_list.h"

static void need_program(const char *name)
{
    if (run_shell("command -v %s", name).status != 0)
        skip();
}

static void check_key(void *page, const struct key_entry *entry)
{
    assert_contains(page, entry->keys);
    assert_contains(page, entry->action ? entry->action : "");
}

static void the_manual_has_every_command_option_and_key(void **state)
{
    need_program("groff");
    struct outcome page = run_shell("$LAYUP manual | groff -man -Tutf8 -ww -P-cbou -rLL=400n");
    assert_string_equal(page.errors, "");
    for (size_t i = 0; i < command_count; i++) {
        assert_contains(page.out, commands[i].summary);
        assert_contains(page.out, commands[i].examples[0].line);
    }
    for (size_t i = 0; i < option_spec_count; i++)
        assert_contains(page.out, option_specs[i].help);
    key_list_visit(check_key, (void *)page.out);
    assert_contains(page.out, "Reload the trace (:reload)");
    assert_string_equal(run_shell("$LAYUP manual | groff -man -Tutf8 -ww -z").errors, "");
}

/* What is typed before Tab, and the last word afterwards. */
static const char *const completions[][2] = {
    {"fin", "findings"},
    {"tra", "trace.csv"},
    {"--the", "--theme"},
    {"--theme jump", "jumpshot"},
    {"trace.csv --theme min", "mine"},
    {"stats tra", "trace.csv"},
    {"stats trace.csv --rep", "--report"},
    {"stats --report crit", "critical-path"},
    {"stats --view node:c", "node:cpu"},
    {"stats --format=mark", "--format=markdown"},
    {"stats --format mark", "markdown"},
    {"export --output=tra", "--output=trace.csv"},
    {"diff --fa", "--fail-above"},
    {"export -o tra", "trace.csv"},
    {"record --mpi op", "openmpi"},
    {"record -- mkfif", "mkfifo"},
    {"record -- cat tra", "trace.csv"},
    {"cache cl", "clear"},
    {"completion z", "zsh"},
};

static int make_files(void **state)
{
    scratch_file("trace.csv", TEXT("rank,state,start,end\n0,solve,0,1\n"));
    return run_shell("themes=$XDG_CONFIG_HOME/layup/themes; mkdir -p $themes && cd $themes && "
                     "touch mine.theme \"a'; touch injected; '.theme\" '$(touch injected).theme'")
        .status;
}

static void complete_interactively(const char *shell)
{
    struct pty *pty = pty_start(100, 60, "PATH=${LAYUP%%/*}:$PATH exec %s", shell);
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(completions); i++) {
        pty_expect(pty, arena_printf(&arena, "ready %zu>", i));
        pty_type(pty, arena_printf(&arena, "layup %s\t\r", completions[i][0]));
        pty_expect(pty, arena_printf(&arena, "%zu ends in %s.", i, completions[i][1]));
    }
    pty_hang_up(pty);
    pty_free(pty);
    arena_free(&arena);
    assert_int_equal(run_shell("test -e injected").status, 1);
}

/* In place of layup, for bash and zsh alike. zsh puts = after an option that takes a value. */
#define STAND_IN                              \
    "n=0; PS1='ready $n> '; unset HISTFILE\n" \
    "layup() { local last=${@: -1}; echo \"$((n++)) ends in ${last%=}.\"; }\n"

static void bash_completes(void **state)
{
    scratch_file("bashrc", TEXT(STAND_IN "source <($LAYUP completion bash)\n"));
    complete_interactively("env INPUTRC=/dev/null bash --rcfile bashrc -i");
}

static void zsh_completes_when_sourced_and_from_its_path(void **state)
{
    need_program("zsh");
    const char *zsh = "env ZDOTDIR=\"$PWD\" zsh -d -i";
#define ZSH_START STAND_IN "setopt prompt_subst; autoload compinit\n"
    scratch_file(".zshrc", TEXT(ZSH_START "compinit -u -D; source <($LAYUP completion zsh)\n"));
    complete_interactively(zsh);
    assert_int_equal(RUN_LAYUP("completion", "zsh", "-o", "_layup").status, 0);
    scratch_file(".zshrc", TEXT(ZSH_START "fpath=($PWD $fpath); compinit -u -D\n"));
    complete_interactively(zsh);
}

static void fish_completes(void **state)
{
    need_program("fish");
    assert_int_equal(RUN_LAYUP("completion", "fish", "-o", "layup.fish").status, 0);
    for (size_t i = 0; i < COUNT_OF(completions); i++) {
        struct outcome outcome =
            run_shell("PATH=${LAYUP%%/*}:$PATH fish -c 'function layup; end; source layup.fish; "
                      "complete -C \"layup %s\"'",
                      completions[i][0]);
        assert_string_equal(outcome.errors, "");
        assert_contains(outcome.out, completions[i][1]);
    }
    assert_int_equal(run_shell("test -e injected").status, 1);
}

static void mistyped_words_get_a_suggestion(void **state)
{
    static const char *const cases[][2] = {
        {"fidnings trace.csv", "did you mean 'findings'?"},
        {"exprot trace.csv", "did you mean 'export'?"},
        {"completions bash", "did you mean 'completion'?"},
        {"completion zhs", "did you mean 'zsh'?"},
        {"cache claer", "did you mean 'clear'?"},
        {"show trace.csv --colour never", "did you mean --color?"},
        {"show trace.csv -view rank", "did you mean --view?"},
        {"show trace.csv --view ranks", "did you mean 'rank'?"},
        {"show trace.csv --view node-cpu", "did you mean 'node:cpu'?"},
        {"stats trace.csv --report wait", "did you mean 'waits'?"},
        {"show trace.csv --view zebra", "use rank, rank:thread"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = run_shell("$LAYUP %s", cases[i][0]);
        assert_contains(outcome.errors, cases[i][1]);
        assert_int_equal(outcome.status, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_has_every_command_option_and_key),
        cmocka_unit_test(bash_completes),
        cmocka_unit_test(zsh_completes_when_sourced_and_from_its_path),
        cmocka_unit_test(fish_completes),
        cmocka_unit_test(mistyped_words_get_a_suggestion),
    };
    return cmocka_run_group_tests(tests, make_files, NULL);
}
