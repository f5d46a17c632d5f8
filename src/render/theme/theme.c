#include "layup/render/theme.h"

#include "layup/base/file.h"
#include "layup/base/refcount.h"
#include "render/grid/colour.h"
#include "setting_lines.h"

#include <dirent.h>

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
    [ROLE_FINDING] = "finding",
    [ROLE_PATH] = "path",
};

/* A theme while it is read. Which form of a role applies is known only at the end. */
struct draft {
    struct theme *theme;
    struct style full[ROLE_COUNT], basic[ROLE_COUNT];
    struct buffer *problems;
};

static bool parse_style(struct text rest, struct style *style, struct error *err)
{
    static const char *const flags[] = {"bold", "dim", "reverse", "underline"};
    *style = PLAIN_STYLE;
    for (rest = text_trim(rest); rest.size;) {
        struct text word = setting_next_word(&rest);
        int flag = setting_find_word(word, flags, COUNT_OF(flags));
        int *colour = &style->foreground;
        if (text_is(word, "on")) {
            colour = &style->background;
            word = setting_next_word(&rest);
        }
        if (flag >= 0)
            style->flags |= 1U << flag;
        else if (!text_is(word, "default") && !setting_parse_colour(word, colour, err))
            return false;
    }
    return true;
}

static bool set_role(struct draft *draft, int role, struct text value, struct error *err)
{
    struct style full, basic;
    if (!parse_style(text_split(&value, '|'), &full, err) || !parse_style(value, &basic, err))
        return false;
    draft->full[role] = full;
    draft->basic[role] = value.size ? basic : full;
    return true;
}

static bool limit_depth(struct theme *theme, struct text value, struct error *err)
{
    static const char *const names[] = {
        [COLOURS_NONE] = "0", [COLOURS_8] = "8", [COLOURS_256] = "256"};
    int limit = setting_find_word(value, names, COUNT_OF(names));
    if (limit < 0)
        return fail(err, "expected 0, 8 or 256, not '%.*s'", TEXT_ARGS(value));
    theme->depth = (enum colour_depth)MIN(limit, (int)theme->terminal_depth);
    return true;
}

static apply_setting apply_line;

static bool apply_built_in(struct draft *draft, struct text name)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (text_is(name, built_in[i].name)) {
            setting_lines_apply(built_in[i].name, text_of(built_in[i].content), apply_line, draft,
                                draft->problems);
            return true;
        }
    }
    return false;
}

static bool apply_line(void *context, struct setting_line line, struct error *err)
{
    struct draft *draft = context;
    struct theme *theme = draft->theme;
    struct text key, value;
    if (!setting_split(line.text, &key, &value, err))
        return false;

    int role = setting_find_word(key, role_names, ROLE_COUNT);
    if (role >= 0)
        return set_role(draft, role, value, err);
    if (text_is(key, "version"))
        return text_is(value, "1") || fail(err, "this layup reads themes of version 1");
    if (text_is(key, "base"))
        return apply_built_in(draft, value) ||
               fail(err, "'%.*s' is not a built-in theme", TEXT_ARGS(value));
    if (text_is(key, "colours"))
        return limit_depth(theme, value, err);
    if (text_is(key, "states"))
        return setting_parse_colours(value, &theme->states, err);
    if (text_is(key, "spare"))
        return setting_parse_colours(value, &theme->spare, err);
    if (text_is(key, "series"))
        return setting_parse_colours(value, &theme->series, err);

    struct colour_rule rule;
    if (!setting_parse_rule(key, value, &theme->arena, &rule, err))
        return false;
    ARRAY_PUSH(&theme->rules, rule);
    return true;
}

static bool is_built_in(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (text_is(name, built_in[i].name))
            return true;
    return false;
}

void theme_list(struct buffer *names)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        buffer_printf(names, "%s\n", built_in[i].name);

    struct arena arena = {0};
    struct dirent **entries = NULL;
    int count = scandir(setting_path(&arena, "themes"), &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        struct text name = text_of(entries[i]->d_name);
        if (name.data[0] != '.' && text_ends(name, ".theme")) {
            name.size -= strlen(".theme");
            if (!is_built_in(name))
                buffer_printf(names, "%.*s\n", TEXT_ARGS(name));
        }
        free(entries[i]);
    }
    free((void *)entries);
    arena_free(&arena);
}

static bool fail_to_find(const char *name, struct error *err)
{
    struct buffer names = {0}, choices = {0};
    theme_list(&names);
    for (struct text rest = buffer_text(&names); rest.size;) {
        buffer_add_text(&choices, text_split(&rest, '\n'));
        buffer_add_string(&choices, ", ");
    }
    error_set(err, ERROR_USAGE, "cannot find the theme '%s'; choose %sor a theme file", name,
              buffer_string(&choices));
    buffer_free(&names);
    buffer_free(&choices);
    return false;
}

static bool apply_named(struct draft *draft, const char *name, struct error *err)
{
    struct arena *arena = &draft->theme->arena;
    const char *path = setting_path(arena, arena_printf(arena, "themes/%s.theme", name));
    if (file_is_absent(path)) {
        if (strcmp(name, "default") == 0 || apply_built_in(draft, text_of(name)))
            return true;
        path = name;
    }
    if (file_is_absent(path))
        return fail_to_find(name, err);

    struct buffer content = {0};
    bool ok = setting_file_read(path, &content, err);
    if (ok)
        setting_lines_apply(path, buffer_text(&content), apply_line, draft, draft->problems);
    buffer_free(&content);
    return ok;
}

static void begin(struct draft *draft, enum colour_depth depth)
{
    draft->theme = xcalloc(1, sizeof *draft->theme);
    draft->theme->refs = 1;
    draft->theme->name = "default";
    draft->theme->depth = draft->theme->terminal_depth = depth;
    apply_built_in(draft, TEXT("default"));
}

static struct theme *finish(const struct draft *draft)
{
    struct theme *theme = draft->theme;
    for (size_t i = 0; i < ROLE_COUNT; i++) {
        struct style style = theme->depth == COLOURS_256 ? draft->full[i] : draft->basic[i];
        style.foreground = colour_at_depth(style.foreground, theme->depth);
        style.background = colour_at_depth(style.background, theme->depth);
        theme->roles[i] = style;
    }
    for (size_t i = 0; i < theme->settings.rules.count; i++)
        ARRAY_PUSH(&theme->rules, theme->settings.rules.items[i]);
    return theme;
}

struct theme *theme_parse(const char *path, struct text content, enum colour_depth depth,
                          struct buffer *problems)
{
    struct draft draft = {.problems = problems};
    begin(&draft, depth);
    draft.theme->name = arena_copy(&draft.theme->arena, text_of(path));
    setting_lines_apply(path, content, apply_line, &draft, problems);
    return finish(&draft);
}

struct theme *theme_load(const char *name, enum colour_depth depth, struct buffer *problems,
                         struct error *err)
{
    struct draft draft = {.problems = problems};
    begin(&draft, depth);
    struct theme *theme = draft.theme;
    struct settings *settings = &theme->settings;
    settings_load(settings, problems);

    const char *chosen = name ? name : settings->theme ? settings->theme : "default";
    if (apply_named(&draft, chosen, err)) {
        theme->name = arena_copy(&theme->arena, text_of(chosen));
    } else if (name) {
        theme_unref(theme);
        return NULL;
    } else if (settings->theme) {
        buffer_printf(problems, "%s:%zu: %s\n", settings->path, settings->theme_line, err->message);
    } else {
        buffer_printf(problems, "%s\n", err->message);
    }
    return finish(&draft);
}

const struct theme *theme_ref(const struct theme *theme)
{
    refcount_add(&theme->refs);
    return theme;
}

void theme_unref(const struct theme *shared)
{
    if (!shared || !refcount_drop(&shared->refs))
        return;
    struct theme *theme = (struct theme *)shared;
    settings_free(&theme->settings);
    free(theme->rules.items);
    arena_free(&theme->arena);
    free(theme);
}
