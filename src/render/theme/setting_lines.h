/* What themes and the config file share: where they are, their lines, and how colours are written.
 */
#ifndef LAYUP_RENDER_THEME_SETTING_LINES_H
#define LAYUP_RENDER_THEME_SETTING_LINES_H
#include "layup/render/settings.h"

enum { SETTING_FILE_LIMIT = 1 << 20 }; /* bytes */

/* The path of a name within the user's folder of settings; "" if there is no such folder. */
const char *setting_path(struct arena *arena, const char *name);
bool setting_file_read(const char *path, struct buffer *content, struct error *err);

struct setting_line {
    struct text text; /* trimmed, and neither empty nor a comment */
    size_t number;
};

typedef bool apply_setting(void *context, struct setting_line line, struct error *err);

/* A line that fails adds "PATH:NUMBER: why\n" to `problems`. */
void setting_lines_apply(const char *path, struct text content, apply_setting *apply, void *context,
                         struct buffer *problems);

bool setting_split(struct text line, struct text *key, struct text *value, struct error *err);
struct text setting_next_word(struct text *rest);
int setting_find_word(struct text word, const char *const *words, size_t count); /* or -1 */

bool setting_parse_colour(struct text word, int *colour, struct error *err);
bool setting_parse_colours(struct text words, struct colours *colours, struct error *err);

/* `state PATTERN` or `family PATTERN`; any other key is an unknown setting. */
bool setting_parse_rule(struct text key, struct text value, struct arena *arena,
                        struct colour_rule *rule, struct error *err);
#endif
