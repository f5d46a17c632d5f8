/* layup manual: the manual page in roff, from the tables of commands, options and keys. */
#include "cli/common/console.h"
#include "help.h"

#include "layup/tui/key_list.h"

struct term {
    const char *name, *meaning;
};

static const struct term variables[] = {
    {"LAYUP_CACHE_DIR", "Where traces' indexes are kept, in place of $XDG_CACHE_HOME/layup."},
    {"LAYUP_CACHE_LIMIT", "The size that the cache stays under."},
    {"NO_COLOR", "Turns colours off."},
    {"TERM", "The terminal's type. For one that the machine does not know, layup has descriptions "
             "of its own."},
    {"LC_ALL, LC_CTYPE, LANG", "In a locale that is not UTF-8, the viewer draws in ASCII."},
    {0},
};

static const struct term files[] = {
    {"$XDG_CONFIG_HOME/layup/config", "Settings and key bindings."},
    {"$XDG_CONFIG_HOME/layup/themes/", "Themes of your own."},
    {"$XDG_CONFIG_HOME/layup/layouts/", "Saved layouts."},
    {"$XDG_CONFIG_HOME/layup/rules", "Which states are waits, steps and the like."},
    {"$XDG_DATA_HOME/layup/", "Each trace's marks."},
    {"$XDG_STATE_HOME/layup/recent", "The traces that were opened last."},
    {0},
};

/* What is typed must come out as ASCII, and no text may be taken for a request. */
static void add_escaped(struct buffer *out, struct text text)
{
    static const char special[] = "\\-'`\"^~";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(dq", "\\(ha", "\\(ti"};
    if (text_starts(text, "."))
        buffer_add_string(out, "\\&");
    while (text.size) {
        uint32_t character = text_next_character(&text);
        const char *place = character < 0x80 ? strchr(special, (int)character) : NULL;
        if (place)
            buffer_add_string(out, escapes[place - special]);
        else if (character < 0x80)
            buffer_add_character(out, character);
        else
            buffer_printf(out, "\\[u%04X]", (unsigned)character);
    }
}

static void add_between(struct buffer *out, const char *before, struct text text, const char *after)
{
    buffer_add_string(out, before);
    add_escaped(out, text);
    buffer_add_string(out, after);
}

static void write_usage(const struct command *command, struct buffer *out)
{
    buffer_printf(out, ".B layup%s%s\n", *command->name ? " " : "", command->name);
    add_between(out, "", text_of(command->usage), "\n");
}

static void write_description(const struct command *command, struct buffer *out)
{
    add_between(out, "", text_of(command->summary), ".\n");
    for (struct text rest = text_of(command->details); rest.size;)
        add_between(out, ".PP\n", text_split(&rest, '\n'), "\n");

    const char *lead = ".PP\nOptions: ";
    for (size_t i = 0; i < option_spec_count; i++)
        if (command->groups & option_specs[i].group) {
            add_between(out, lead, TEXT("--"), "");
            add_escaped(out, text_of(option_specs[i].name));
            lead = ", ";
        }
    buffer_add_string(out, ".\n");

    for (size_t i = 0; i < EXAMPLE_LIMIT && command->examples[i].line; i++) {
        add_between(out, ".TP 4\n\\fB", text_of(command->examples[i].line), "\\fR\n");
        add_between(out, "", text_of(command->examples[i].purpose), "\n");
    }
}

static void write_option(const struct option_spec *spec, struct buffer *out)
{
    buffer_add_string(out, ".TP\n");
    if (spec->letter)
        buffer_printf(out, "\\fB\\-%c\\fR, ", spec->letter);
    add_between(out, "\\fB\\-\\-", text_of(spec->name), "\\fR");
    if (spec->argument)
        add_between(out, " \\fI", text_of(spec->argument), "\\fR");

    struct buffer help = {0};
    help_describe_option(spec, &help);
    add_between(out, "\n", buffer_text(&help), "\n");
    buffer_free(&help);
}

struct key_section {
    struct buffer *out;
    const char *group;
};

static void write_key(void *context, const struct key_entry *entry)
{
    struct key_section *section = context;
    struct buffer *out = section->out;
    if (strcmp(section->group, entry->group) != 0)
        add_between(out, ".SS ", text_of(section->group = entry->group), "\n");
    add_between(out, ".TP 16\n\\&\\fB", text_of(entry->keys), "\\fR\n");
    add_escaped(out, text_of(entry->help));
    if (entry->action) {
        add_between(out, " (\\fB:", text_of(entry->action), "\\fR");
        add_between(out, entry->usage ? " " : "", text_of(entry->usage), ")");
    }
    buffer_add_byte(out, '\n');
}

static void write_terms(const char *heading, const struct term *terms, struct buffer *out)
{
    buffer_printf(out, ".SH %s\n", heading);
    for (; terms->name; terms++) {
        add_between(out, ".TP\n.B ", text_of(terms->name), "\n");
        add_between(out, "", text_of(terms->meaning), "\n");
    }
}

static void write_page(struct buffer *out)
{
    buffer_add_string(out, ".TH LAYUP 1 \"\" \"layup " LAYUP_VERSION "\" \"User Commands\"\n"
                           ".nh\n.ad l\n.SH NAME\n");
    add_between(out, "layup \\- ", text_of(commands[0].summary), "\n.SH SYNOPSIS\n");
    for (size_t i = 0; i < command_count; i++) {
        buffer_add_string(out, i ? ".br\n" : "");
        write_usage(&commands[i], out);
    }
    buffer_add_string(out, ".SH DESCRIPTION\n");
    write_description(&commands[0], out);

    buffer_add_string(out, ".SH COMMANDS\n");
    for (size_t i = 1; i < command_count; i++) {
        buffer_printf(out, ".SS layup %s ", commands[i].name);
        add_between(out, "", text_of(commands[i].usage), "\n");
        write_description(&commands[i], out);
    }
    buffer_add_string(out, ".SH OPTIONS\n");
    for (size_t i = 0; i < option_spec_count; i++)
        write_option(&option_specs[i], out);

    buffer_add_string(out, ".SH KEYS\nThese are the viewer's default keys, each with the command "
                           "that does the same at its prompt.\n");
    key_list_visit(write_key, &(struct key_section){out, ""});

    add_between(out, ".SH EXIT STATUS\n", text_of(help_exit_statuses), "\n");
    write_terms("ENVIRONMENT", variables, out);
    write_terms("FILES", files, out);
    buffer_add_string(out, ".SH SEE ALSO\nThe formats, the definition of every figure, and the "
                           "recorder's interface are in\n.I share/doc/layup\n"
                           "where layup is installed.\n");
}

bool manual_command(const struct options *options, struct error *err)
{
    if (options->paths.count)
        return fail_as(err, ERROR_USAGE, "nothing may follow 'layup manual' but options");
    struct buffer page = {0};
    write_page(&page);
    bool ok = console_deliver(options, &page, err);
    buffer_free(&page);
    return ok;
}
