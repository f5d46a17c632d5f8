/* A search's pattern, tried on one text at a time. search.h says what a pattern means. */
#ifndef LAYUP_ANALYSIS_CORE_PATTERN_H
#define LAYUP_ANALYSIS_CORE_PATTERN_H
#include "layup/base/buffer.h"
#include "layup/trace/model.h"

#include <regex.h>

struct pattern {
    const char *text; /* borrowed */
    bool minds_case, is_expression;
    regex_t expression;
    struct buffer name, value;
};

void pattern_start(struct pattern *pattern, const char *source);
void pattern_free(struct pattern *pattern);
bool pattern_fits(struct pattern *pattern, const char *text);
bool pattern_fits_detail(struct pattern *pattern, const struct detail *detail);
#endif
