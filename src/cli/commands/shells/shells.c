#include "shells.h"

#include <ctype.h>

enum offer offer_for_option(const struct option_spec *spec)
{
    if (spec->choice || spec->list)
        return OFFER_WORDS;
    if (text_is(text_of(spec->argument), "FILE"))
        return OFFER_FILES;
    return text_is(text_of(spec->argument), "DIR") ? OFFER_FOLDERS : OFFER_NOTHING;
}

enum offer offer_for_command(const struct command *command)
{
    if (command->choice)
        return OFFER_WORDS;
    if (command->takes_command)
        return OFFER_PROGRAMS;
    return command->needs_files ? OFFER_FILES : OFFER_NOTHING;
}

void shell_add_choices(option_choice *choice, struct buffer *out)
{
    for (size_t i = 0; choice(i); i++)
        buffer_printf(out, "%s%s", i ? " " : "", choice(i));
}

static bool is_plain(struct text word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!isalnum((unsigned char)word.data[i]) && !strchr("-_.", word.data[i]))
            return false;
    return true;
}

void shell_add_values(const struct option_spec *spec, struct buffer *out)
{
    if (spec->choice) {
        shell_add_choices(spec->choice, out);
        return;
    }
    /* These may be the names of the user's files, which must not become code. */
    struct buffer lines = {0};
    spec->list(&lines);
    size_t start = out->size;
    for (struct text rest = buffer_text(&lines); rest.size;) {
        struct text word = text_split(&rest, '\n');
        if (is_plain(word))
            buffer_printf(out, "%s%.*s", out->size > start ? " " : "", TEXT_ARGS(word));
    }
    buffer_free(&lines);
}

void shell_add_command_names(struct buffer *out)
{
    for (size_t i = 1; i < command_count; i++)
        buffer_printf(out, "%s%s", i > 1 ? " " : "", commands[i].name);
}
