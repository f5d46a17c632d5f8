#include "app.h"

#include <stdio.h>

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t step_back(const char *text, size_t at)
{
    while (at > 0 && continues_character(text[--at]))
        continue;
    return at;
}

static size_t step_on(const char *text, size_t at)
{
    while (text[at] && continues_character(text[++at]))
        continue;
    return at;
}

static size_t word_back(const char *text, size_t at)
{
    at = step_back(text, at);
    while (at > 0 && !strchr(" /.-", text[at - 1]))
        at--;
    return at;
}

static void cut(struct prompt *prompt, size_t from, size_t to)
{
    memmove(prompt->text + from, prompt->text + to, strlen(prompt->text + to) + 1);
    prompt->caret = from;
}

static void insert(struct prompt *prompt, uint32_t character)
{
    struct buffer bytes = {0};
    buffer_add_character(&bytes, character);
    char *at = prompt->text + prompt->caret;
    if (!bytes.failed && strlen(prompt->text) + bytes.size < PROMPT_LIMIT) {
        memmove(at + bytes.size, at, strlen(at) + 1);
        memcpy(at, bytes.data, bytes.size);
        prompt->caret += bytes.size;
    }
    buffer_free(&bytes);
}

static void edit(struct prompt *prompt, const struct key *key)
{
    const char *text = prompt->text;
    size_t caret = prompt->caret;
    if (key->character && !is_control_character(key->character))
        insert(prompt, key->character);
    else if (key_is(key, "Backspace") || key_is(key, "Ctrl-h"))
        cut(prompt, step_back(text, caret), caret);
    else if (key_is(key, "Delete") || key_is(key, "Ctrl-d"))
        cut(prompt, caret, step_on(text, caret));
    else if (key_is(key, "Ctrl-w"))
        cut(prompt, word_back(text, caret), caret);
    else if (key_is(key, "Ctrl-u"))
        cut(prompt, 0, caret);
    else if (key_is(key, "Ctrl-k"))
        cut(prompt, caret, strlen(text));
    else if (key_is(key, "Left") || key_is(key, "Ctrl-b"))
        prompt->caret = step_back(text, caret);
    else if (key_is(key, "Right") || key_is(key, "Ctrl-f"))
        prompt->caret = step_on(text, caret);
    else if (key_is(key, "Home") || key_is(key, "Ctrl-a"))
        prompt->caret = 0;
    else if (key_is(key, "End") || key_is(key, "Ctrl-e"))
        prompt->caret = strlen(text);
}

static void close_with(struct app *app, prompt_answer *answer)
{
    struct prompt closed = app->prompt;
    app->overlay = NULL;
    if (answer)
        answer(app, closed.text);
}

static bool cancels(const struct key *key)
{
    return key_is(key, "Esc") || key_is(key, "Ctrl-c");
}

static void take_line_key(struct app *app, const struct key *key)
{
    if (key_is(key, "Enter"))
        close_with(app, app->prompt.accept);
    else if (cancels(key))
        close_with(app, NULL);
    else
        edit(&app->prompt, key);
}

static void take_question_key(struct app *app, const struct key *key)
{
    if (key_is(key, "y") || key_is(key, "Y"))
        close_with(app, app->prompt.accept);
    else if (key_is(key, "n") || key_is(key, "N"))
        close_with(app, app->prompt.refuse);
    else if (cancels(key))
        close_with(app, NULL);
}

static struct pen clear_footer(const struct app *app, struct grid *grid, enum role role)
{
    const struct theme *theme = app->scene.stage->theme;
    grid_fill(grid, app->scene.layout.footer, ' ', theme->roles[ROLE_BAR]);
    return pen_in(grid, app->scene.layout.footer, 0, theme->roles[role]);
}

/* Where to start, so that the text up to `end` fits in `room` columns. */
static size_t first_shown(const char *text, size_t end, int room)
{
    size_t first = end;
    while (first > 0) {
        size_t before = step_back(text, first);
        room -= text_columns((struct text){text + before, first - before});
        if (room < 0)
            break;
        first = before;
    }
    return first;
}

static void draw_line(struct app *app, struct grid *grid)
{
    const struct prompt *prompt = &app->prompt;
    const struct theme *theme = app->scene.stage->theme;
    struct pen pen = clear_footer(app, grid, ROLE_BAR_STRONG);
    pen_printf(&pen, " %s ", prompt->label);

    const char *text = prompt->text;
    size_t caret = prompt->caret, after = step_on(text, caret);
    size_t first = first_shown(text, caret, pen_room(&pen) - 3);
    pen.style = theme->roles[ROLE_BAR];
    pen_printf(&pen, "%.*s", (int)(caret - first), text + first);
    pen.style.flags ^= STYLE_REVERSE;
    pen_printf(&pen, "%.*s", MAX((int)(after - caret), 1), after > caret ? text + caret : " ");
    pen.style = theme->roles[ROLE_BAR];
    pen_text(&pen, text + after);
    pen.style = theme->roles[ROLE_BAR_FAINT];
    pen_if_room(&pen, 3, "Enter accepts, Esc cancels");
}

static void draw_question(struct app *app, struct grid *grid)
{
    const struct prompt *prompt = &app->prompt;
    struct pen pen = clear_footer(app, grid, ROLE_BAR_WARNING);
    int room = pen_room(&pen) - (int)(strlen(prompt->label) + sizeof " …  (y/n)");
    size_t first = first_shown(prompt->text, strlen(prompt->text), room);
    pen_printf(&pen, " %s%s %s (y/n)", first ? "…" : "", prompt->text + first, prompt->label);
}

void prompt_open(struct app *app, const char *label, const char *text, prompt_answer *accept)
{
    static const struct overlay line = {draw_line, take_line_key};
    app->prompt = (struct prompt){.label = label, .accept = accept};
    snprintf(app->prompt.text, sizeof app->prompt.text, "%s", text);
    app->prompt.caret = strlen(app->prompt.text);
    app->overlay = &line;
}

void prompt_confirm(struct app *app, const char *text, const char *label, prompt_answer *accept,
                    prompt_answer *refuse)
{
    static const struct overlay question = {draw_question, take_question_key};
    prompt_open(app, label, text, accept);
    app->prompt.refuse = refuse;
    app->overlay = &question;
}
