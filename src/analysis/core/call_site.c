#include "call_site.h"

#include "layup/trace/attributes.h"

struct text site_text(struct site_reader *sites, const struct detail *detail)
{
    buffer_clear(&sites->text);
    for (struct text rest = detail->attributes;
         attributes_next(&rest, &sites->name, &sites->value);) {
        bool is_source = text_is(buffer_text(&sites->name), "source");
        if (!is_source && !text_is(buffer_text(&sites->name), "caller"))
            break;
        buffer_add_string(&sites->text, is_source ? " at " : " in ");
        buffer_add_text(&sites->text, buffer_text(&sites->value));
    }
    return buffer_text(&sites->text);
}

void site_reader_free(struct site_reader *sites)
{
    buffer_free(&sites->name);
    buffer_free(&sites->value);
    buffer_free(&sites->text);
}

const char *site_at(const struct analysis_request *request, uint32_t thread, uint32_t state,
                    int64_t time, struct arena *arena)
{
    const struct trace *trace = store_trace(request->store);
    if (thread == NO_ID || !thread_has_sites(trace, thread))
        return "";
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    struct error ignored;
    struct detail detail = {0};
    uint64_t reference = 0;
    for (int64_t moment = time; moment >= time - 1 && !reference; moment--) {
        const struct interval *stack;
        size_t depth;
        if (!store_stack_at(reader, thread, moment, &stack, &depth, &ignored))
            break;
        for (size_t i = 0; i < depth; i++)
            reference = trace_state_of(trace, stack[i].kind) == state ? stack[i].detail : reference;
    }
    struct site_reader sites = {0};
    bool is_known = reference && store_detail(reader, thread, reference, &detail, &ignored);
    const char *text = is_known ? arena_copy(arena, site_text(&sites, &detail)) : "";
    site_reader_free(&sites);
    store_give_back(reader);
    return text;
}
