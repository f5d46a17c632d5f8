#include "pattern.h"

#include "layup/base/memory.h"

#include "layup/analysis/search.h"
#include "layup/trace/attributes.h"

#include <errno.h>
#include <inttypes.h>

static const char special[] = "\\^$.|?*+()[{";

/* regcomp() and regexec() cannot be cancelled, so what would keep them for long is plain text:
 * back references, and repeats that multiply. So is an alternative that is still to be typed. */
static bool may_be_expression(const char *pattern)
{
    enum { REPEAT_LIMIT = 1000 };
    double repeats = 1;
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '\\' && at[1]) {
            if (is_digit(*++at))
                return false;
        } else if (at[0] == '{') {
            char *rest;
            double least = (double)strtoul(at + 1, &rest, 10);
            double most = *rest == ',' ? (double)strtoul(rest + 1, NULL, 10) : 0;
            repeats *= MAX(least, most) + 1;
        } else if (at[0] == '+' && at > pattern && strchr(")+}", at[-1])) {
            repeats *= 2;
        } else if (at[0] == '|' && !at[1]) {
            return false;
        }
    }
    return repeats <= REPEAT_LIMIT && strpbrk(pattern, special);
}

void pattern_start_plain(struct pattern *pattern, const char *source)
{
    *pattern = (struct pattern){.text = source};
    for (const char *at = source; *at; at++)
        pattern->minds_case |= *at >= 'A' && *at <= 'Z' && (at == source || at[-1] != '\\');
}

void pattern_start(struct pattern *pattern, const char *source)
{
    pattern_start_plain(pattern, source);
    int flags = REG_EXTENDED | REG_NOSUB | (pattern->minds_case ? 0 : REG_ICASE);
    int code =
        may_be_expression(source) ? regcomp(&pattern->expression, source, flags) : REG_BADPAT;
    pattern->is_expression = code == 0;
    if (code == REG_ESPACE)
        out_of_memory();
}

void pattern_free(struct pattern *pattern)
{
    if (pattern->is_expression)
        regfree(&pattern->expression);
}

bool pattern_fits(const struct pattern *pattern, const char *text)
{
    if (pattern->minds_case ? strstr(text, pattern->text) : strcasestr(text, pattern->text))
        return true;
    errno = 0; /* to glibc, no memory is no match */
    bool fits = pattern->is_expression && regexec(&pattern->expression, text, 0, NULL, 0) == 0;
    if (!fits && errno == ENOMEM)
        out_of_memory();
    return fits;
}

bool pattern_fits_detail(const struct pattern *pattern, const struct detail *detail,
                         struct buffer *line, struct buffer *value)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!detail_has(detail, field))
            continue;
        buffer_clear(line);
        buffer_printf(line, "%s=%" PRId64, field_name(field), detail->fields[field]);
        if (pattern_fits(pattern, buffer_string(line)))
            return true;
    }
    for (struct text rest = detail->attributes; attributes_next(&rest, line, value);) {
        buffer_add_byte(line, '=');
        buffer_add_text(line, buffer_text(value));
        if (pattern_fits(pattern, buffer_string(line)))
            return true;
    }
    return false;
}

void search_pattern_for(const char *name, char *pattern, size_t size)
{
    enum { TAIL_ROOM = 8 }; /* the longest character, a dollar and a NUL fit in it */
    size_t used = 0;
    pattern[used++] = '^';
    for (; *name && used + 4 < size; name++) {
        if (used + TAIL_ROOM >= size && (*name & 0xc0) != 0x80)
            break;
        if (strchr(special, *name))
            pattern[used++] = '\\';
        pattern[used++] = *name;
    }
    if (!*name)
        pattern[used++] = '$';
    pattern[used] = '\0';
}
