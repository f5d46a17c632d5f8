#include "cli/commands/arguments.h"
#include "cli/commands/cache_repair.h"
#include "cli/commands/help.h"
#include "cli/common/console.h"
#include "cli/common/trace_picker.h"
#include "cli/launch/installation.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_THRESHOLD = 3 };

static bool describe(const struct command *command, bool wants_help, struct error *err)
{
    struct buffer text = {0};
    if (wants_help)
        help_write(command, &text);
    else
        buffer_add_string(&text, "layup " LAYUP_VERSION "\n");
    bool ok = console_deliver(&(struct options){0}, &text, err);
    buffer_free(&text);
    return ok;
}

static bool run(const struct command *command, struct options *options, struct error *err)
{
    if (options->help || options->version)
        return describe(command, options->help, err);
    if (command->needs_files)
        installation_supply_locale();
    if (!*command->name && !isatty(STDOUT_FILENO))
        command = command_named("show");
    if (!*command->name && options->paths.count == 0) {
        if (!trace_picker_ask(options, err))
            return false;
        if (options->paths.count == 0)
            return true;
    }
    return run_repairing_cache(command, options, err);
}

static int complete(char *const *words, size_t count)
{
    struct buffer answer = {0};
    complete_words(words, count, &answer);
    fputs(buffer_string(&answer), stdout);
    buffer_free(&answer);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    /* A write past `ulimit -f` must fail like any other, so that it is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    if (argc > 1 && strcmp(argv[1], "__complete") == 0)
        return complete(argv + 2, (size_t)argc - 2);

    const struct command *command;
    struct options options;
    struct error err = {0};
    bool is_parsed = arguments_parse(argv + (argc > 0), &command, &options, &err);
    bool ok = is_parsed && run(command, &options, &err);
    options_free(&options);
    if (ok)
        return EXIT_SUCCESS;

    console_error(err.message);
    if (!is_parsed)
        fprintf(stderr, "Try 'layup %s%s--help'.\n", command->name, *command->name ? " " : "");
    if (err.kind == ERROR_THRESHOLD)
        return EXIT_THRESHOLD;
    return err.kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
