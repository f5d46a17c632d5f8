/* A line of text, or a yes or no, asked for in the footer. */
#ifndef LAYUP_TUI_APP_PROMPT_H
#define LAYUP_TUI_APP_PROMPT_H
#include "completion.h"

struct key;

enum { PROMPT_LIMIT = 4096 };

/* Called once the prompt has closed. It may open another, also with the same text. */
typedef void prompt_answer(struct app *app, const char *text);

struct prompt {
    const char *label;
    char text[PROMPT_LIMIT];
    size_t caret; /* in bytes */
    prompt_answer *accept;
    prompt_answer *refuse; /* only for a question */

    /* Set these after prompt_open(). Each may be NULL. */
    prompt_answer *change; /* after every edit, while the prompt is still open */
    prompt_answer *cancel;
    completer *complete; /* on Tab */
    char note[128];      /* shown after the text, in place of the hint */
    char fault[200];     /* shown above it */

    char killed[PROMPT_LIMIT]; /* for Ctrl-y */
    char draft[PROMPT_LIMIT];  /* what was typed before the history or the choices were leafed */
    size_t recalled;           /* how far back in the history the text is from; 0 for none */
    size_t tabs;               /* how often Tab has just been pressed on several choices */
    char choices[512];         /* those choices, from the present one on */
};

/* Accepted lines, the latest last. A prompt recalls those with its label. */
struct past_line {
    const char *label, *text;
};

struct prompt_history {
    ARRAY(struct past_line) lines;
    struct arena arena;
};

bool prompt_wants_alt(const struct app *app, const struct key *key); /* to edit by words */
void prompt_history_free(struct prompt_history *history);

/* Enter accepts, and Esc cancels. The label is borrowed. */
void prompt_open(struct app *app, const char *label, const char *text, prompt_answer *accept);

/* Puts the open prompt's cursor at a fault in its text, and shows that until the next edit. */
void prompt_point_at(struct app *app, size_t place, const char *fault);

/* Shows "TEXT LABEL (y/n)". Only y accepts; n refuses, and Esc cancels. */
void prompt_confirm(struct app *app, const char *text, const char *label, prompt_answer *accept,
                    prompt_answer *refuse);
#endif
