/* A state's name as it fits in a sentence: a kernel's may be thousands of characters long. */
#ifndef LAYUP_ANALYSIS_BRIEF_NAME_H
#define LAYUP_ANALYSIS_BRIEF_NAME_H
#include "layup/trace/trace.h"

static inline const char *brief_name(const struct trace *trace, uint32_t state, struct arena *arena)
{
    enum { CHARACTER_LIMIT = 60 };
    struct text name = text_of(trace->states[state].name), rest = name;
    for (int i = 0; i < CHARACTER_LIMIT && rest.size > 0; i++)
        text_next_character(&rest);
    name.size -= rest.size;
    return arena_printf(arena, "%.*s%s", TEXT_ARGS(name), rest.size ? "..." : "");
}
#endif
