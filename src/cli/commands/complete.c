/* Completes a command line from the tables of commands and options. */
#include "commands.h"

#include <ctype.h>

struct completion {
    struct text prefix; /* "--format=", where the value shares a word with its option */
    const char *typed;  /* the rest of that word */
    struct buffer *out;
};

static void offer(const struct completion *self, const char *dashes, const char *word,
                  const char *help)
{
    struct buffer whole = {0};
    buffer_printf(&whole, "%s%s", dashes, word);
    if (text_starts(buffer_text(&whole), self->typed))
        buffer_printf(self->out, "%.*s%s%s%s\n", TEXT_ARGS(self->prefix), whole.data,
                      help ? "\t" : "", help ? help : "");
    buffer_free(&whole);
}

static void offer_choices(const struct completion *self, option_choice *choice)
{
    for (size_t i = 0; choice && choice(i); i++)
        offer(self, "", choice(i), NULL);
}

/* The values may be names of the user's files, which must not become shell code. */
static void offer_listed(const struct completion *self, const struct option_spec *spec)
{
    struct buffer lines = {0};
    spec->list(&lines);
    char *rest = lines.data;
    for (const char *word; (word = strsep(&rest, "\n"));) {
        const char *end = word;
        while (isalnum((unsigned char)*end) || (*end && strchr("-_.", *end)))
            end++;
        if (end > word && !*end)
            offer(self, "", word, NULL);
    }
    buffer_free(&lines);
}

/* The option that a word such as "-o" or "--format" names, if it takes a value. */
static const struct option_spec *option_with_value(const struct command *command, struct text word)
{
    for (const struct option_spec *spec = option_specs; spec < option_specs + option_spec_count;
         spec++)
        if (command->groups & spec->group && spec->argument &&
            (text_starts(word, "--")
                 ? text_is(text_after(word, 2), spec->name)
                 : text_is(word, (char[]){'-', spec->letter, '\0'}) && spec->letter))
            return spec;
    return NULL;
}

static void complete_value(const struct completion *self, const struct option_spec *spec)
{
    bool is_file = strcmp(spec->argument, "FILE") == 0,
         is_folder = strcmp(spec->argument, "DIR") == 0;
    buffer_add_string(self->out, is_file ? "files\n" : is_folder ? "folders\n" : "words\n");
    offer_choices(self, spec->choice);
    if (spec->list)
        offer_listed(self, spec);
}

void complete_words(char *const *words, size_t count, struct buffer *out)
{
    struct completion self = {.typed = count ? words[count - 1] : "", .out = out};
    const struct command *named = count > 1 ? command_named(words[0]) : NULL;
    const struct command *command = named ? named : &commands[0];
    const struct option_spec *awaited = NULL;
    bool options_ended = false, has_operand = false;
    for (size_t i = named != NULL; i + 1 < count; i++) {
        has_operand |= !awaited && words[i][0] != '-';
        options_ended |= strcmp(words[i], "--") == 0 || (has_operand && command->takes_command);
        awaited = awaited || options_ended ? NULL : option_with_value(command, text_of(words[i]));
    }
    const char *equals = strchr(self.typed, '=');
    if (!awaited && !options_ended && equals) {
        size_t size = (size_t)(equals - self.typed);
        awaited = option_with_value(command, (struct text){self.typed, size});
        self = (struct completion){{self.typed, size + 1}, equals + 1, out};
    }

    if (awaited) {
        complete_value(&self, awaited);
    } else if (!options_ended && self.typed[0] == '-') {
        buffer_add_string(out, "words\n");
        for (size_t i = 0; i < option_spec_count; i++)
            if (command->groups & option_specs[i].group)
                offer(&self, "--", option_specs[i].name, option_specs[i].help);
    } else if (command->takes_command) {
        buffer_add_string(out, has_operand ? "files\n" : "programs\n");
    } else {
        buffer_add_string(out, command->needs_files ? "files\n" : "words\n");
        offer_choices(&self, command->choice);
        for (size_t i = 1; count <= 1 && !equals && i < command_count; i++)
            offer(&self, "", commands[i].name, commands[i].summary);
    }
}
