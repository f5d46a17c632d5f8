#include "layup/render/theme.h"

#include "colour.h"
#include "layup/base/lines.h"
#include "layup/base/number.h"

enum { THEME_SIZE_LIMIT = 1 << 20 };

static const struct {
    const char *name, *content;
} built_in[] = {
#include "themes.inc"
};

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_TEXT] = "text",
    [ROLE_FAINT] = "faint",
    [ROLE_HEADING] = "heading",
    [ROLE_BAR] = "bar",
    [ROLE_BAR_STRONG] = "bar-strong",
    [ROLE_BAR_FAINT] = "bar-faint",
    [ROLE_BAR_WARNING] = "bar-warning",
    [ROLE_BAR_ERROR] = "bar-error",
    [ROLE_SELECTED] = "selected",
    [ROLE_FOCUSED] = "focused",
    [ROLE_CURSOR] = "cursor",
    [ROLE_BORDER] = "border",
    [ROLE_STRIP] = "strip",
    [ROLE_STRIP_WINDOW] = "strip-window",
    [ROLE_ERROR] = "error",
    [ROLE_RANGE] = "range",
    [ROLE_MATCH] = "match",
    [ROLE_DIMMED] = "dimmed",
    [ROLE_ARROW] = "arrow",
    [ROLE_INSTANT] = "instant",
    [ROLE_COUNTER] = "counter",
    [ROLE_MARK] = "mark",
    [ROLE_PATH] = "path",
};

static int find_word(struct text word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_is(word, words[i]))
            return (int)i;
    return -1;
}

static struct text next_word(struct text *rest)
{
    *rest = text_trim(*rest);
    struct text word = {rest->data, 0};
    while (word.size < rest->size && word.data[word.size] != ' ' && word.data[word.size] != '\t')
        word.size++;
    *rest = text_trim(text_after(*rest, word.size));
    return word;
}

static bool parse_colour(struct text word, int *colour, struct error *err)
{
    static const char *const names[] = {"black", "red",     "green", "yellow",
                                        "blue",  "magenta", "cyan",  "white"};
    int64_t number = find_word(word, names, COUNT_OF(names));
    if (number >= 0 || (parse_integer(word, &number) && number >= 0 && number < 256)) {
        *colour = (int)number;
        return true;
    }
    if (word.size == 7 && word.data[0] == '#') {
        char digits[7] = {0};
        memcpy(digits, word.data + 1, 6);
        if (strspn(digits, "0123456789abcdefABCDEF") == 6) {
            *colour = colour_nearest((uint32_t)strtoul(digits, NULL, 16));
            return true;
        }
    }
    return fail(err, "'%.*s' is not a colour; write 0 to 255, #rrggbb or a name such as red",
                TEXT_ARGS(word));
}

static bool parse_colours(struct text rest, struct colours *colours, struct error *err)
{
    struct colours parsed = {0};
    do {
        if (parsed.count == COUNT_OF(parsed.items))
            return fail(err, "a list holds at most %zu colours", parsed.count);
        if (!parse_colour(next_word(&rest), &parsed.items[parsed.count++], err))
            return false;
    } while (rest.size);
    *colours = parsed;
    return true;
}

static bool parse_style(struct text rest, struct style *style, struct error *err)
{
    static const char *const flags[] = {"bold", "dim", "reverse", "underline"};
    *style = PLAIN_STYLE;
    for (rest = text_trim(rest); rest.size;) {
        struct text word = next_word(&rest);
        int flag = find_word(word, flags, COUNT_OF(flags));
        int *colour = &style->foreground;
        if (text_is(word, "on")) {
            colour = &style->background;
            word = next_word(&rest);
        }
        if (flag >= 0)
            style->flags |= 1U << flag;
        else if (!text_is(word, "default") && !parse_colour(word, colour, err))
            return false;
    }
    return true;
}

static bool set_role(struct theme *theme, int role, struct text value, struct error *err)
{
    struct style full, basic;
    if (!parse_style(text_split(&value, '|'), &full, err) || !parse_style(value, &basic, err))
        return false;
    struct style style = theme->depth != COLOURS_256 && value.size ? basic : full;
    style.foreground = colour_at_depth(style.foreground, theme->depth);
    style.background = colour_at_depth(style.background, theme->depth);
    theme->roles[role] = style;
    return true;
}

static bool add_rule(struct theme *theme, struct text pattern, bool is_family, struct text value,
                     struct error *err)
{
    struct colour_rule rule = {arena_copy(&theme->arena, pattern), is_family, {{0}, 0}};
    if (!parse_colours(value, &rule.colours, err))
        return false;
    return (!theme->arena.failed && ARRAY_PUSH(&theme->rules, rule)) || fail_memory(err);
}

static bool apply_line(struct theme *theme, struct text line, struct error *err)
{
    /* The last one, since a state's name may hold an equals sign and a value may not. */
    const char *equals = memrchr(line.data, '=', line.size);
    if (!equals)
        return fail(err, "expected NAME = VALUE");
    struct text key = text_trim((struct text){line.data, (size_t)(equals - line.data)});
    struct text value = text_trim(text_after(line, (size_t)(equals - line.data) + 1));

    int role = find_word(key, role_names, ROLE_COUNT);
    if (role >= 0)
        return set_role(theme, role, value, err);
    if (text_is(key, "version"))
        return text_is(value, "1") || fail(err, "this layup reads themes of version 1");
    if (text_is(key, "states"))
        return parse_colours(value, &theme->states, err);
    if (text_is(key, "spare"))
        return parse_colours(value, &theme->spare, err);
    if (text_is(key, "series"))
        return parse_colours(value, &theme->series, err);

    struct text pattern = key;
    struct text word = next_word(&pattern);
    if (pattern.size && (text_is(word, "state") || text_is(word, "family")))
        return add_rule(theme, pattern, text_is(word, "family"), value, err);
    return fail(err, "a theme has no setting '%.*s'", TEXT_ARGS(key));
}

static void apply_text(struct theme *theme, const char *name, struct text rest,
                       struct buffer *problems)
{
    struct text line;
    for (size_t number = 1; text_next_line(&rest, &line); number++) {
        struct error err;
        line = text_trim(line);
        if (line.size && line.data[0] != '#' && !apply_line(theme, line, &err))
            buffer_printf(problems, "%s:%zu: %s\n", name, number, err.message);
    }
}

static bool apply_theme(struct theme *theme, const char *name, struct buffer *problems,
                        struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (strcmp(built_in[i].name, name) == 0) {
            apply_text(theme, name, text_of(built_in[i].content), problems);
            return true;
        }
    }
    struct input *input = input_open(name, (struct input_watch){0}, err);
    if (!input) {
        struct buffer names = {0};
        for (size_t i = 0; i < COUNT_OF(built_in); i++)
            buffer_printf(&names, "%s, ", built_in[i].name);
        error_set(err, ERROR_USAGE, "cannot find the theme '%s'; choose %sor a theme file", name,
                  buffer_string(&names));
        buffer_free(&names);
        return false;
    }
    input_decode_text(input);
    apply_text(theme, name, input_peek(input, THEME_SIZE_LIMIT), problems);
    input_close(input);
    return true;
}

struct theme *theme_load(const char *name, enum colour_depth depth, struct buffer *problems,
                         struct error *err)
{
    struct theme *theme = allocate(1, sizeof *theme);
    if (!theme) {
        (void)fail_memory(err);
        return NULL;
    }
    theme->depth = depth;
    if (!apply_theme(theme, "default", problems, err) ||
        (name && !apply_theme(theme, name, problems, err))) {
        theme_free(theme);
        return NULL;
    }
    return theme;
}

void theme_free(struct theme *theme)
{
    if (!theme)
        return;
    free(theme->rules.items);
    arena_free(&theme->arena);
    free(theme);
}
