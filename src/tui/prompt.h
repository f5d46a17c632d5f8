/* A line of text, or a yes or no, asked for in the footer. */
#ifndef LAYUP_TUI_PROMPT_H
#define LAYUP_TUI_PROMPT_H
#include <stdbool.h>
#include <stddef.h>

struct app;

enum { PROMPT_LIMIT = 4096 };

/* Called once the prompt has closed. It may open another, also with the same text. */
typedef void prompt_answer(struct app *app, const char *text);

struct prompt {
    const char *label;
    char text[PROMPT_LIMIT];
    size_t caret; /* in bytes */
    prompt_answer *accept;
    prompt_answer *refuse; /* only for a question */
};

/* Enter accepts, and Esc cancels. The label is borrowed. */
void prompt_open(struct app *app, const char *label, const char *text, prompt_answer *accept);

/* Shows "TEXT LABEL (y/n)". Only y accepts; n refuses, and Esc cancels. */
void prompt_confirm(struct app *app, const char *text, const char *label, prompt_answer *accept,
                    prompt_answer *refuse);
#endif
