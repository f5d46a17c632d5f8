#include "layup/render/settings.h"

#include "layup/base/file.h"
#include "setting_lines.h"

static bool add_key(struct settings *settings, struct text rest, size_t line, bool is_bound,
                    struct error *err)
{
    struct key_setting setting = {line, arena_copy(&settings->arena, setting_next_word(&rest)), ""};
    if (is_bound && (!text_is(setting_next_word(&rest), "=") || !rest.size))
        return fail(err, "expected bind KEY = ACTION, with spaces around the =");
    if (!is_bound && (!*setting.key || rest.size))
        return fail(err, "expected unbind KEY");
    setting.command = arena_copy(&settings->arena, rest);
    ARRAY_PUSH(&settings->keys, setting);
    return true;
}

/* Sets `flag` to whether the value is `meaning`. */
static bool set_switch(struct text value, const char *meaning, bool *flag, struct error *err)
{
    if (!text_is(value, "on") && !text_is(value, "off"))
        return fail(err, "expected on or off, not '%.*s'", TEXT_ARGS(value));
    *flag = text_is(value, meaning);
    return true;
}

static bool apply_line(void *context, struct setting_line line, struct error *err)
{
    struct settings *settings = context;
    struct text rest = line.text, key, value;
    struct text word = setting_next_word(&rest);
    if (text_is(word, "bind") || text_is(word, "unbind"))
        return add_key(settings, rest, line.number, text_is(word, "bind"), err);

    if (!setting_split(line.text, &key, &value, err))
        return false;
    if (text_is(key, "version"))
        return text_is(value, "1") || fail(err, "this layup reads settings of version 1");
    if (text_is(key, "mouse"))
        return set_switch(value, "off", &settings->ignores_mouse, err);
    if (text_is(key, "ascii"))
        return set_switch(value, "on", &settings->is_ascii, err);
    if (text_is(key, "theme")) {
        settings->theme = arena_copy(&settings->arena, value);
        settings->theme_line = line.number;
        return true;
    }
    struct colour_rule rule;
    if (!setting_parse_rule(key, value, &settings->arena, &rule, err))
        return false;
    ARRAY_PUSH(&settings->rules, rule);
    return true;
}

void settings_parse(struct settings *settings, const char *path, struct text content,
                    struct buffer *problems)
{
    settings->path = arena_copy(&settings->arena, text_of(path));
    setting_lines_apply(path, content, apply_line, settings, problems);
}

void settings_load(struct settings *settings, struct buffer *problems)
{
    const char *path = setting_path(&settings->arena, "config");
    if (file_is_absent(path))
        return;
    struct buffer content = {0};
    struct error err;
    if (setting_file_read(path, &content, &err))
        settings_parse(settings, path, buffer_text(&content), problems);
    else
        buffer_printf(problems, "%s\n", err.message);
    buffer_free(&content);
}

void settings_free(struct settings *settings)
{
    free(settings->rules.items);
    free(settings->keys.items);
    arena_free(&settings->arena);
}
