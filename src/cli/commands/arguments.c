#include "arguments.h"

#include "layup/base/suggest.h"

#include <unistd.h>

struct parser {
    char *const *next;
    const struct command *command;
    struct options *options;
    ARRAY(const struct option_spec *) given;
    bool has_word;   /* the first word that is no option has been seen */
    bool only_files; /* after "--" */
};

/* --view takes a value, except after `record`. */
static const struct option_spec *long_option(const struct command *command, struct text name,
                                             struct error *err)
{
    for (size_t i = 0; i < option_spec_count; i++)
        if (command->groups & option_specs[i].group && text_is(name, option_specs[i].name))
            return &option_specs[i];
    struct suggestion near = {.typed = name};
    for (size_t i = 0; i < option_spec_count; i++) {
        if (text_is(name, option_specs[i].name))
            return &option_specs[i];
        suggestion_offer(&near, option_specs[i].name);
    }
    if (near.best)
        error_set(err, ERROR_USAGE, "unknown option --%.*s; did you mean --%s?", TEXT_ARGS(name),
                  near.best);
    else
        error_set(err, ERROR_USAGE, "unknown option --%.*s", TEXT_ARGS(name));
    return NULL;
}

static const struct option_spec *short_option(const char *word, struct error *err)
{
    const struct option_spec *found = NULL;
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        if (strcmp(word + 1, spec->name) == 0) {
            error_set(err, ERROR_USAGE, "unknown option %s; did you mean -%s?", word, word);
            return NULL;
        }
        if (spec->letter == word[1] && (spec->argument || !word[2]))
            found = spec;
    }
    if (!found)
        error_set(err, ERROR_USAGE, "unknown option %s", word);
    return found;
}

static bool take_option(struct parser *parser, const char *word, struct error *err)
{
    const struct option_spec *spec;
    const char *value;
    if (word[1] == '-') {
        size_t length = strcspn(word + 2, "=");
        spec = long_option(parser->command, (struct text){word + 2, length}, err);
        value = word[2 + length] ? word + 3 + length : NULL;
    } else {
        spec = short_option(word, err);
        value = word[2] ? word + 2 : NULL;
    }
    if (!spec)
        return false;
    ARRAY_PUSH(&parser->given, spec);

    if (!spec->argument) {
        *(bool *)((char *)parser->options + spec->flag) = true;
        return !value || fail_as(err, ERROR_USAGE, "--%s takes no value", spec->name);
    }
    if (!value && !*parser->next)
        return fail_as(err, ERROR_USAGE, "%s needs a value: %s %s", word, word, spec->argument);
    if (spec->set(parser->options, value ? value : *parser->next++, err))
        return true;
    error_prefix(err, "--%s: ", spec->name);
    return false;
}

/* A first word that is no command is a file, unless there is none and it is nearly a command. */
static bool check_first_file(const char *word, struct error *err)
{
    if (strpbrk(word, "./") || access(word, F_OK) == 0)
        return true;
    struct suggestion near = {.typed = text_of(word)};
    for (size_t i = 0; i < command_count; i++)
        suggestion_offer(&near, commands[i].name);
    return !near.best ||
           fail_as(err, ERROR_USAGE, "'%s' is neither a command nor a file; did you mean '%s'?",
                   word, near.best);
}

static bool take_word(struct parser *parser, const char *word, struct error *err)
{
    if (!parser->has_word && !parser->only_files) {
        if (strcmp(word, "help") == 0) {
            parser->options->help = true;
            return true;
        }
        parser->has_word = true;
        const struct command *named = *word ? command_named(word) : NULL;
        if (named) {
            parser->command = named;
            return true;
        }
        if (!check_first_file(word, err))
            return false;
    }
    parser->only_files |= parser->command->takes_command;
    ARRAY_PUSH(&parser->options->paths, word);
    return true;
}

static bool refuse_option(const struct command *command, const struct option_spec *spec,
                          struct error *err)
{
    const char *subject = *command->name ? command->name : "the viewer";
    for (size_t i = 0; i < command_count; i++)
        if (commands[i].groups & spec->group && *commands[i].name)
            return fail_as(err, ERROR_USAGE, "%s does not take --%s, but 'layup %s' does", subject,
                           spec->name, commands[i].name);
    return fail_as(err, ERROR_USAGE, "%s does not take --%s", subject, spec->name);
}

/* An option is listed twice, with one setter, where its help differs between commands. */
static bool takes_option(const struct command *command, const char *name)
{
    for (size_t i = 0; i < option_spec_count; i++)
        if (command->groups & option_specs[i].group && strcmp(option_specs[i].name, name) == 0)
            return true;
    return false;
}

static bool check_whole(const struct parser *parser, struct error *err)
{
    const struct options *options = parser->options;
    if (options->help || options->version)
        return true;
    for (size_t i = 0; i < parser->given.count; i++)
        if (!takes_option(parser->command, parser->given.items[i]->name))
            return refuse_option(parser->command, parser->given.items[i], err);
    bool can_ask = !*parser->command->name && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (parser->command->needs_files && options->paths.count == 0 && !can_ask)
        return fail_as(err, ERROR_USAGE, "name a trace: a file, a folder, or - for standard input");
    if (options->has_step_number && (options->has_from || options->has_to))
        return fail_as(err, ERROR_USAGE,
                       "--step with a number sets the window; leave out --from and --to");
    if (parser->command->groups & OPTIONS_LOOK && !options->sort &&
        (options->reverse || range_length(options->sort_window) > 0))
        return fail_as(err, ERROR_USAGE, "--reverse and --sort-window need --sort");
    if (options->has_from && options->has_to && options->from >= options->to)
        return fail_as(err, ERROR_USAGE, "--from %s is not before --to %s",
                       format_time_exactly(options->from).text,
                       format_time_exactly(options->to).text);
    return true;
}

bool arguments_parse(char *const *arguments, const struct command **command,
                     struct options *options, struct error *err)
{
    *options = (struct options){.digits = -1};
    struct parser parser = {.next = arguments, .command = &commands[0], .options = options};
    bool ok = true;
    while (ok && *parser.next) {
        const char *word = *parser.next++;
        if (parser.only_files || word[0] != '-' || !word[1])
            ok = take_word(&parser, word, err);
        else if (strcmp(word, "--") == 0)
            parser.only_files = true;
        else
            ok = take_option(&parser, word, err);
    }
    ok = ok && check_whole(&parser, err);
    *command = parser.command;
    free(parser.given.items);
    return ok;
}
