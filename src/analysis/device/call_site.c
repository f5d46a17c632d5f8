#include "call_site.h"

enum { ROLE_RANGE = SITE_PART_COUNT, ROLE_NONE };
#define MODULE_PREFIX "nn.Module: "

/* PyTorch writes a frame as "train.py(12): step", with paths from the package's own folder. */
static bool is_users_line(struct text name)
{
    return text_find(name, ".py(") && !text_starts(name, "torch/") && !text_find(name, "/torch/");
}

uint8_t *site_roles(const struct trace *trace, const struct classes *classes)
{
    uint8_t *roles = xcalloc(trace->kind_count, sizeof *roles);
    for (uint32_t kind = 0; kind < trace->kind_count; kind++) {
        struct text name = text_of(trace->states[trace_state_of(trace, kind)].name);
        unsigned has = classes->of_kind[kind];
        bool is_profiler = strcmp(trace->categories[trace->kinds[kind].category], "Trace") == 0;
        if (text_starts(name, MODULE_PREFIX))
            roles[kind] = SITE_MODULE;
        else if (has & CLASS_OPERATOR)
            roles[kind] = SITE_OPERATOR;
        else if (is_users_line(name))
            roles[kind] = SITE_LINE;
        else
            roles[kind] = has & CLASS_ANNOTATION && !(has & CLASS_STEP) && !is_profiler ? ROLE_RANGE
                                                                                        : ROLE_NONE;
    }
    return roles;
}

struct call_site call_site_of(const uint8_t *roles, const struct host_call *call)
{
    struct call_site site = {0};
    const struct interval *range = NULL;
    for (; call; call = caller_of(call)) {
        uint8_t role = roles[call->interval.kind];
        if (role < SITE_PART_COUNT && !site.parts[role])
            site.parts[role] = &call->interval;
        if (role == SITE_OPERATOR && !site.parts[SITE_LINE] && !site.parts[SITE_MODULE])
            site.outer_operator = &call->interval;
        if (role == ROLE_RANGE && !range)
            range = &call->interval;
    }
    if (!site.parts[SITE_OPERATOR])
        site.parts[SITE_OPERATOR] = range;
    return site;
}

const char *module_name(const char *name)
{
    return name + strlen(MODULE_PREFIX);
}

struct text module_class(const char *name)
{
    struct text whole = text_of(module_name(name));
    size_t size = whole.size;
    while (size && is_digit(whole.data[size - 1]))
        size--;
    return size > 1 && size < whole.size && whole.data[size - 1] == '_'
               ? (struct text){whole.data, size - 1}
               : whole;
}
