/* The text in a condition. It matches as plain text, and also as an extended regular expression if
 * it is a whole one. It minds case only if it has a capital. Any thread may try it. */
#ifndef LAYUP_ANALYSIS_CORE_PATTERN_H
#define LAYUP_ANALYSIS_CORE_PATTERN_H
#include "layup/base/buffer.h"
#include "layup/trace/model.h"

#include <regex.h>

struct pattern {
    const char *text; /* borrowed */
    bool minds_case, is_expression;
    regex_t expression;
};

void pattern_start(struct pattern *pattern, const char *source);
void pattern_start_plain(struct pattern *pattern, const char *source); /* never an expression */
void pattern_free(struct pattern *pattern);
bool pattern_fits(const struct pattern *pattern, const char *text);
/* Tries each field and attribute as NAME=VALUE. The buffers are scratch space. */
bool pattern_fits_detail(const struct pattern *pattern, const struct detail *detail,
                         struct buffer *line, struct buffer *value);
#endif
