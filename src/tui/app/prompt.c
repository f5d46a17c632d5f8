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

static bool parts_words(char byte)
{
    return strchr(" /.-,", byte) != NULL;
}

static size_t word_back(const char *text, size_t at)
{
    at = step_back(text, at);
    while (at > 0 && !parts_words(text[at - 1]))
        at--;
    return at;
}

static size_t word_on(const char *text, size_t at)
{
    at = step_on(text, at);
    while (text[at] && !parts_words(text[at]))
        at++;
    return at;
}

static void cut(struct prompt *prompt, size_t from, size_t to)
{
    memmove(prompt->text + from, prompt->text + to, strlen(prompt->text + to) + 1);
    prompt->caret = from;
}

static void kill_text(struct prompt *prompt, size_t from, size_t to)
{
    if (from < to)
        snprintf(prompt->killed, PROMPT_LIMIT, "%.*s", (int)(to - from), prompt->text + from);
    cut(prompt, from, to);
}

static void insert(struct prompt *prompt, struct text bytes)
{
    char *at = prompt->text + prompt->caret;
    if (bytes.size == 0 || strlen(prompt->text) + bytes.size >= PROMPT_LIMIT)
        return;
    memmove(at + bytes.size, at, strlen(at) + 1);
    memcpy(at, bytes.data, bytes.size);
    prompt->caret += bytes.size;
}

static void insert_character(struct prompt *prompt, uint32_t character)
{
    struct buffer bytes = {0};
    buffer_add_character(&bytes, character);
    insert(prompt, buffer_text(&bytes));
    buffer_free(&bytes);
}

static void set_text(struct prompt *prompt, const char *text)
{
    cut(prompt, 0, strlen(prompt->text));
    insert(prompt, text_of(text));
}

static bool is_word_key(const struct key *key)
{
    return key->has_alt &&
           (key_is(key, "b") || key_is(key, "f") || key_is(key, "d") || key_is(key, "Backspace"));
}

static void edit_word(struct prompt *prompt, const struct key *key)
{
    size_t caret = prompt->caret;
    size_t before = word_back(prompt->text, caret), after = word_on(prompt->text, caret);
    if (key_is(key, "d"))
        kill_text(prompt, caret, after);
    else if (key_is(key, "Backspace"))
        kill_text(prompt, before, caret);
    else
        prompt->caret = key_is(key, "b") ? before : after;
}

static size_t caret_after(const struct prompt *prompt, const struct key *key)
{
    const char *text = prompt->text;
    if (key_is(key, "Left") || key_is(key, "Ctrl-b"))
        return step_back(text, prompt->caret);
    if (key_is(key, "Right") || key_is(key, "Ctrl-f"))
        return step_on(text, prompt->caret);
    if (key_is(key, "Ctrl-Left"))
        return word_back(text, prompt->caret);
    if (key_is(key, "Ctrl-Right"))
        return word_on(text, prompt->caret);
    if (key_is(key, "Home") || key_is(key, "Ctrl-a"))
        return 0;
    return key_is(key, "End") || key_is(key, "Ctrl-e") ? strlen(text) : prompt->caret;
}

static void edit(struct prompt *prompt, const struct key *key)
{
    const char *text = prompt->text;
    size_t caret = prompt->caret;
    if (is_word_key(key))
        edit_word(prompt, key);
    else if (key->character && !is_control_character(key->character))
        insert_character(prompt, key->character);
    else if (key_is(key, "Backspace") || key_is(key, "Ctrl-h"))
        cut(prompt, step_back(text, caret), caret);
    else if (key_is(key, "Delete") || key_is(key, "Ctrl-d"))
        cut(prompt, caret, step_on(text, caret));
    else if (key_is(key, "Ctrl-w"))
        kill_text(prompt, word_back(text, caret), caret);
    else if (key_is(key, "Ctrl-u"))
        kill_text(prompt, 0, caret);
    else if (key_is(key, "Ctrl-k"))
        kill_text(prompt, caret, strlen(text));
    else if (key_is(key, "Ctrl-y"))
        insert(prompt, text_of(prompt->killed));
    else
        prompt->caret = caret_after(prompt, key);
}

void prompt_history_free(struct prompt_history *history)
{
    free(history->lines.items);
    arena_free(&history->arena);
}

/* The line that was accepted `age` lines ago at this prompt, counted from 1; or NULL. */
static const char *past_text(const struct app *app, size_t age)
{
    for (size_t i = app->prompt_history.lines.count; i-- > 0;) {
        const struct past_line *line = &app->prompt_history.lines.items[i];
        if (strcmp(line->label, app->prompt.label) == 0 && --age == 0)
            return line->text;
    }
    return NULL;
}

static void remember_line(struct app *app)
{
    struct prompt_history *history = &app->prompt_history;
    struct text text = text_of(app->prompt.text);
    if (text.size == 0 || text_is(text, past_text(app, 1)))
        return;
    struct past_line line = {arena_copy(&history->arena, text_of(app->prompt.label)),
                             arena_copy(&history->arena, text)};
    if (line.label && line.text)
        ARRAY_PUSH(&history->lines, line);
}

static void recall(struct app *app, size_t age)
{
    struct prompt *prompt = &app->prompt;
    if (prompt->recalled == 0)
        memcpy(prompt->draft, prompt->text, PROMPT_LIMIT);
    const char *text = age ? past_text(app, age) : prompt->draft;
    if (text) {
        set_text(prompt, text);
        prompt->recalled = age;
    }
}

static int compare_choices(const void *a, const void *b)
{
    return natural_compare(*(const char *const *)a, *(const char *const *)b);
}

static struct text common_start(const struct completions *found)
{
    const char *first = found->choices.items[0];
    size_t size = strlen(first);
    for (size_t i = 1; i < found->choices.count; i++)
        while (strncmp(first, found->choices.items[i], size) != 0)
            size = step_back(first, size);
    return (struct text){first, size};
}

static void list_choices(struct prompt *prompt, const struct completions *found, size_t first)
{
    size_t size = 0, count = found->choices.count;
    for (size_t i = 0; i < count && size < sizeof prompt->choices; i++)
        size += (size_t)snprintf(prompt->choices + size, sizeof prompt->choices - size, " %s ",
                                 found->choices.items[(first + i) % count]);
}

/* The first Tab adds what all choices share and lists them; further ones go through them. */
static void complete(struct app *app)
{
    struct prompt *prompt = &app->prompt;
    if (prompt->tabs == 0)
        memcpy(prompt->draft, prompt->text, PROMPT_LIMIT);
    prompt->recalled = 0;
    struct completions found = {.word = text_of(prompt->draft)};
    prompt->complete(app, &found);
    ARRAY_SORT(&found.choices, compare_choices);

    size_t count = found.choices.count;
    if (count > 0) {
        size_t at = prompt->tabs ? (prompt->tabs - 1) % count : 0;
        set_text(prompt, prompt->draft);
        cut(prompt, prompt->caret - found.word.size, prompt->caret);
        insert(prompt, prompt->tabs ? text_of(found.choices.items[at]) : common_start(&found));
        list_choices(prompt, &found, at);
    }
    prompt->tabs = count > 1 ? prompt->tabs + 1 : 0;
    completions_free(&found);
}

static void close_with(struct app *app, prompt_answer *answer)
{
    char text[PROMPT_LIMIT];
    memcpy(text, app->prompt.text, sizeof text);
    app->dialog = NULL;
    if (answer)
        answer(app, text);
}

static bool cancels(const struct key *key)
{
    return key_is(key, "Esc") || key_is(key, "Ctrl-c") || key_is(key, "Ctrl-g");
}

static void take_editing_key(struct app *app, const struct key *key)
{
    struct prompt *prompt = &app->prompt;
    uint64_t before = text_hash(text_of(prompt->text), 0);
    if (!key_is(key, "Tab"))
        prompt->tabs = 0;

    if (key_is(key, "Tab") && prompt->complete)
        complete(app);
    else if (key_is(key, "Up") || key_is(key, "Ctrl-p"))
        recall(app, prompt->recalled + 1);
    else if (key_is(key, "Down") || key_is(key, "Ctrl-n"))
        recall(app, prompt->recalled ? prompt->recalled - 1 : 0);
    else
        edit(prompt, key);
    if (text_hash(text_of(prompt->text), 0) == before)
        return;
    *prompt->fault = 0;
    if (prompt->change)
        prompt->change(app, prompt->text);
}

static void take_line_key(struct app *app, const struct key *key)
{
    if (key_is(key, "Enter")) {
        remember_line(app);
        close_with(app, app->prompt.accept);
    } else if (cancels(key)) {
        close_with(app, app->prompt.cancel);
    } else {
        take_editing_key(app, key);
    }
}

bool prompt_wants_alt(const struct app *app, const struct key *key)
{
    return app->dialog && app->dialog->take_key == take_line_key && is_word_key(key);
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
    const struct theme *theme = app->scene.model->theme;
    grid_fill(grid, app->scene.layout.footer, ' ', theme->roles[ROLE_BAR]);
    return pen_in(grid, app->scene.layout.footer, 0, theme->roles[role]);
}

/* Where to start, so that the text up to `end` fits in `scratch` columns. */
static size_t first_shown(const char *text, size_t end, int space_left)
{
    size_t first = end;
    while (first > 0) {
        size_t before = step_back(text, first);
        space_left -= text_columns((struct text){text + before, first - before});
        if (space_left < 0)
            break;
        first = before;
    }
    return first;
}

static void draw_line(struct app *app, struct grid *grid)
{
    const struct prompt *prompt = &app->prompt;
    const struct theme *theme = app->scene.model->theme;
    struct pen pen = clear_footer(app, grid, ROLE_BAR_STRONG);
    pen_printf(&pen, " %s ", prompt->label);

    const char *text = prompt->text;
    size_t caret = prompt->caret, after = step_on(text, caret);
    size_t first = first_shown(text, caret, pen_space_left(&pen) - 3);
    pen.style = theme->roles[ROLE_BAR];
    pen_printf(&pen, "%.*s", (int)(caret - first), text + first);
    pen.style.flags ^= STYLE_REVERSE;
    pen_printf(&pen, "%.*s", MAX((int)(after - caret), 1), after > caret ? text + caret : " ");
    pen.style = theme->roles[ROLE_BAR];
    pen_text(&pen, text + after);
    pen.style = theme->roles[ROLE_BAR_FAINT];
    if (*prompt->note)
        pen_printf(&pen, "   %s", prompt->note);
    else if (!prompt->complete ||
             !pen_if_fits(&pen, 3, "Enter accepts, Tab completes, Esc cancels"))
        pen_if_fits(&pen, 3, "Enter accepts, Esc cancels");

    if (prompt->tabs || *prompt->fault) {
        struct rect above = app->scene.layout.footer;
        above.y--;
        grid_fill(grid, above, ' ', theme->roles[ROLE_BAR]);
        pen = pen_in(grid, above, 0, theme->roles[prompt->tabs ? ROLE_BAR : ROLE_BAR_ERROR]);
        pen_text(&pen, prompt->tabs ? prompt->choices : prompt->fault);
    }
}

static void draw_question(struct app *app, struct grid *grid)
{
    const struct prompt *prompt = &app->prompt;
    struct pen pen = clear_footer(app, grid, ROLE_BAR_WARNING);
    int space_left = pen_space_left(&pen) - (int)(strlen(prompt->label) + sizeof " …  (y/n)");
    size_t first = first_shown(prompt->text, strlen(prompt->text), space_left);
    pen_printf(&pen, " %s%s %s (y/n)", first ? "…" : "", prompt->text + first, prompt->label);
}

void prompt_open(struct app *app, const char *label, const char *text, prompt_answer *accept)
{
    static const struct dialog line = {draw_line, take_line_key};
    app->prompt = (struct prompt){.label = label, .accept = accept};
    snprintf(app->prompt.text, sizeof app->prompt.text, "%s", text);
    app->prompt.caret = strlen(app->prompt.text);
    app->dialog = &line;
}

void prompt_point_at(struct app *app, size_t place, const char *fault)
{
    app->prompt.caret = MIN(place, strlen(app->prompt.text));
    snprintf(app->prompt.fault, sizeof app->prompt.fault, " %s", fault);
}

void prompt_confirm(struct app *app, const char *text, const char *label, prompt_answer *accept,
                    prompt_answer *refuse)
{
    static const struct dialog question = {draw_question, take_question_key};
    prompt_open(app, label, text, accept);
    app->prompt.refuse = refuse;
    app->dialog = &question;
}
