/* The `:` prompt, at which any action can be named. */
#include "layup/base/suggest.h"
#include "pair_actions.h"

#include <stdio.h>

static const struct action *take_action(struct text *line, struct text *name)
{
    *line = text_trim(*line);
    *name = text_split(line, ' ');
    for (size_t i = 0; action_at(i); i++)
        if (text_is(*name, action_at(i)->name))
            return action_at(i);
    return text_is(*name, "q") ? action_named("quit") : NULL;
}

static void refuse_name(struct app *app, struct text name)
{
    struct suggestion near = {.typed = name};
    for (size_t i = 0; action_at(i); i++)
        suggestion_offer(&near, action_at(i)->name);
    if (near.best)
        app_say(app, ROLE_BAR_ERROR, "No command '%.*s'; did you mean '%s'?", TEXT_ARGS(name),
                near.best);
    else
        app_say(app, ROLE_BAR_ERROR, "No command '%.*s'; Tab at the prompt lists them",
                TEXT_ARGS(name));
}

void command_run(struct app *app, const char *line)
{
    struct text rest = text_of(line), name;
    const struct action *action = take_action(&rest, &name);
    char words[PROMPT_LIMIT];
    snprintf(words, sizeof words, "%.*s", TEXT_ARGS(text_trim(rest)));
    if (action)
        action_run(app, action, words);
    else if (name.size)
        refuse_name(app, name);
}

static void complete_command(struct app *app, struct completions *completions)
{
    struct text line = completions->word, rest = line, name;
    const struct action *action = take_action(&rest, &name);
    if (!text_find(line, " ")) {
        for (size_t i = 0; (action = action_at(i)) != NULL; i++) {
            char choice[80];
            snprintf(choice, sizeof choice, "%s%s", action->name, action->run_with ? " " : "");
            if (!app->pair || pair_action(action))
                completions_offer(completions, choice);
        }
    } else if (action && action->complete) {
        completions->word = text_after(line, (size_t)(name.data - line.data) + name.size + 1);
        action->complete(app, completions);
    }
}

static void explain_command(struct app *app, const char *line)
{
    struct text rest = text_of(line), name;
    const struct action *action = take_action(&rest, &name);
    *app->prompt.note = 0;
    if (action)
        snprintf(app->prompt.note, sizeof app->prompt.note, "%s%s%s",
                 action->usage ? action->usage : "", action->usage ? ": " : "", action->help);
}

void command_ask(struct app *app, const struct action *action)
{
    char line[80] = "";
    if (action)
        snprintf(line, sizeof line, "%s ", action->name);
    prompt_open(app, ":", line, command_run);
    app->prompt.complete = complete_command;
    app->prompt.change = explain_command;
    explain_command(app, line);
}
