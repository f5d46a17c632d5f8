/* The ways in which a line at the prompt could go on. */
#ifndef LAYUP_TUI_APP_COMPLETION_H
#define LAYUP_TUI_APP_COMPLETION_H
#include "layup/base/arena.h"
#include "layup/base/array.h"
#include "layup/base/text.h"

struct app;

struct completions {
    struct text word; /* the end of the line, which a choice replaces; at first all of it */
    ARRAY(const char *) choices;
    struct arena arena;
};

/* May shorten `word` from the left, and then offers every choice that it knows. */
typedef void completer(struct app *app, struct completions *completions);

/* Keeps a copy, if the choice starts with the word. */
void completions_offer(struct completions *completions, const char *choice);
void completions_free(struct completions *completions);

completer complete_path;

/* Replaces a leading "~/" by the home folder. False if the result does not fit. */
bool path_expand(struct text typed, char *path, size_t size);
#endif
