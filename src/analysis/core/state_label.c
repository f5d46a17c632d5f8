#include "layup/analysis/state_label.h"

#include "layup/base/short_name.h"

bool is_state_name(const void *trace, const char *text)
{
    return trace_find_state(trace, text) != NO_ID;
}

static bool is_long(const struct trace *trace, uint32_t state)
{
    return text_columns(text_of(trace->states[state].name)) > NAME_COLUMNS;
}

const char *state_label(const struct trace *trace, uint32_t state, struct arena *arena)
{
    struct short_names set = {.is_name = is_state_name, .context = trace};
    const char *label = trace->states[state].name;
    /* The earlier states choose first, so that every call agrees on the labels. */
    for (uint32_t i = is_long(trace, state) ? 0 : NO_ID; i <= state; i++)
        if (is_long(trace, i))
            label = short_name(&set, trace->states[i].name, NAME_COLUMNS);
    label = arena_copy(arena, text_of(label));
    short_names_free(&set);
    return label;
}
