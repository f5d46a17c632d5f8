#include "setting_lines.h"

#include "layup/base/file.h"
#include "layup/base/lines.h"
#include "layup/base/number.h"
#include "render/grid/colour.h"

const char *setting_path(struct arena *arena, const char *name)
{
    char *folder = folder_for_user("XDG_CONFIG_HOME", ".config");
    const char *path = folder ? arena_printf(arena, "%s/%s", folder, name) : "";
    free(folder);
    return path;
}

bool setting_file_read(const char *path, struct buffer *content, struct error *err)
{
    struct input *input = input_open(path, (struct input_watch){0}, err);
    if (!input)
        return false;
    input_decode_text(input);
    buffer_add_text(content, input_peek(input, SETTING_FILE_LIMIT + 1));
    bool ok = true;
    if (input_problem(input))
        ok = fail(err, "cannot read %s: %s", path, input_problem(input));
    else if (content->size > SETTING_FILE_LIMIT)
        ok = fail(err, "%s is over 1 MiB, too large for a file of settings", path);
    input_close(input);
    return ok;
}

void setting_lines_apply(const char *path, struct text content, apply_setting *apply, void *context,
                         struct buffer *problems)
{
    for (struct setting_line line = {.number = 1}; text_next_line(&content, &line.text);
         line.number++) {
        struct error err;
        line.text = text_trim(line.text);
        if (line.text.size == 0 || line.text.data[0] == '#' || apply(context, line, &err))
            continue;
        buffer_printf(problems, "%s:%zu: ", path, line.number);
        buffer_add_safe(problems, text_of(err.message));
        buffer_add_byte(problems, '\n');
    }
}

bool setting_split(struct text line, struct text *key, struct text *value, struct error *err)
{
    /* The last one, since a state's name may hold an equals sign and a value may not. */
    const char *equals = memrchr(line.data, '=', line.size);
    if (!equals)
        return fail(err, "expected NAME = VALUE");
    *key = text_trim((struct text){line.data, (size_t)(equals - line.data)});
    *value = text_trim(text_after(line, (size_t)(equals - line.data) + 1));
    return true;
}

int setting_find_word(struct text word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_is(word, words[i]))
            return (int)i;
    return -1;
}

struct text setting_next_word(struct text *rest)
{
    *rest = text_trim(*rest);
    struct text word = {rest->data, 0};
    while (word.size < rest->size && word.data[word.size] != ' ' && word.data[word.size] != '\t')
        word.size++;
    *rest = text_trim(text_after(*rest, word.size));
    return word;
}

bool setting_parse_colour(struct text word, int *colour, struct error *err)
{
    static const char *const names[] = {"black", "red",     "green", "yellow",
                                        "blue",  "magenta", "cyan",  "white"};
    int64_t number = setting_find_word(word, names, COUNT_OF(names));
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

bool setting_parse_colours(struct text words, struct colours *colours, struct error *err)
{
    struct colours parsed = {0};
    do {
        if (parsed.count == COUNT_OF(parsed.items))
            return fail(err, "a list holds at most %zu colours", parsed.count);
        if (!setting_parse_colour(setting_next_word(&words), &parsed.items[parsed.count++], err))
            return false;
    } while (words.size);
    *colours = parsed;
    return true;
}

bool setting_parse_rule(struct text key, struct text value, struct arena *arena,
                        struct colour_rule *rule, struct error *err)
{
    struct text pattern = key;
    struct text word = setting_next_word(&pattern);
    if (!pattern.size || (!text_is(word, "state") && !text_is(word, "family")))
        return fail(err, "there is no setting '%.*s'", TEXT_ARGS(key));
    *rule = (struct colour_rule){arena_copy(arena, pattern), text_is(word, "family"), {{0}, 0}};
    return setting_parse_colours(value, &rule->colours, err);
}
