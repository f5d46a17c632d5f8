#include "exported.h"

struct extras {
    int64_t cpu, flags, posted_before, completed_after;
};

static struct extras read_extras(const struct json *json, struct span member, struct detail *detail)
{
    struct extras extras = {.cpu = NO_CPU};
    struct json members;
    struct span name;
    struct span value;
    for (bool more = json_enter(json, member, &members);
         more && json_member(&members, &name, &value) == JSON_MEMBER;) {
        struct text key = json_text(json, name);
        int64_t number;
        if (!parse_integer(json_text(json, value), &number))
            continue;
        if (text_is(key, "cpu"))
            extras.cpu = CLAMP(number, NO_CPU, CPU_LIMIT);
        else if (text_is(key, "flags"))
            extras.flags = number & (KIND_UNFINISHED | KIND_CONTINUED | KIND_CONTINUES);
        else if (text_is(key, "posted_before_ns"))
            extras.posted_before = number;
        else if (text_is(key, "completed_after_ns"))
            extras.completed_after = number;
        for (enum field field = 0; field < FIELD_COUNT; field++)
            if (text_is(key, field_name(field)))
                detail_set(detail, field, number);
    }
    return extras;
}

struct kind exported_read_event(const struct json *json, struct span member, struct detail *detail)
{
    struct extras extras = read_extras(json, member, detail);
    if (extras.cpu != NO_CPU && text_starts(detail->attributes, "\"cpu\""))
        text_split(&detail->attributes, ',');
    return (struct kind){.cpu = (int32_t)extras.cpu, .flags = (uint32_t)extras.flags};
}

void exported_read_arrow(const struct json *json, struct span member, struct text category,
                         struct arrow_end *end)
{
    struct extras extras = read_extras(json, member, &end->detail);
    end->posted_before = extras.posted_before;
    end->completed_after = extras.completed_after;
    if (text_is(category, "message"))
        end->type = ARROW_MESSAGE;
}
