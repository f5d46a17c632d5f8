#include "calls.h"

static uint64_t type_key(uint32_t thread, uint32_t type)
{
    return (uint64_t)thread << 32 | type;
}

static struct call *take_spare(struct calls *calls)
{
    if (!calls->spare_plus_one) {
        ARRAY_PUSH(&calls->all, (struct call){0});
        return &calls->all.items[calls->all.count - 1];
    }
    struct call *spare = &calls->all.items[calls->spare_plus_one - 1];
    calls->spare_plus_one = spare->next;
    buffer_clear(&spare->attributes);
    return spare;
}

struct call *calls_begin(struct calls *calls, uint32_t thread, uint32_t type, uint32_t kind,
                         int64_t time)
{
    uint32_t depth = map_get(&calls->depths, thread);
    depth = depth == NO_ID ? 0 : depth;
    if (depth >= DEPTH_LIMIT) {
        sink_warn(calls->sink, AT_NOWHERE, 0, "dropped a begin inside %s intervals that were open",
                  format_count(DEPTH_LIMIT).text);
        return NULL;
    }
    uint64_t key = type_key(thread, type);
    uint32_t outer = map_get(&calls->innermost, key);
    struct call *call = take_spare(calls);
    map_put(&calls->depths, thread, depth + 1);
    map_put(&calls->innermost, key, (uint32_t)(call - calls->all.items));
    *call = (struct call){.thread = thread,
                          .kind = kind,
                          .begin = time,
                          .attributes = call->attributes,
                          .is_open = true,
                          .type = type,
                          .depth = depth,
                          .next = outer};
    return call;
}

struct call *calls_find(const struct calls *calls, uint32_t thread, uint32_t type)
{
    uint32_t index = map_get(&calls->innermost, type_key(thread, type));
    return index == NO_ID ? NULL : &calls->all.items[index];
}

static const struct detail *whole_detail(struct call *call)
{
    call->detail.attributes = buffer_text(&call->attributes);
    return &call->detail;
}

void calls_end(struct calls *calls, struct call *call, int64_t time)
{
    sink_nested_interval(calls->sink, call->thread, call->kind, (struct range){call->begin, time},
                         call->depth, whole_detail(call));

    uint64_t key = type_key(call->thread, call->type);
    if (call->next == NO_ID)
        map_remove(&calls->innermost, key);
    else
        map_put(&calls->innermost, key, call->next);
    map_put(&calls->depths, call->thread, map_get(&calls->depths, call->thread) - 1);
    call->is_open = false;
    call->next = calls->spare_plus_one;
    calls->spare_plus_one = (uint32_t)(call - calls->all.items) + 1;
}

void calls_finish(struct calls *calls)
{
    for (size_t i = 0; i < calls->all.count; i++) {
        struct call *call = &calls->all.items[i];
        if (call->is_open)
            sink_begin(calls->sink, call->thread, call->kind, call->begin, call->type,
                       whole_detail(call));
        buffer_free(&call->attributes);
    }
    free(calls->all.items);
    map_free(&calls->innermost);
    map_free(&calls->depths);
}
