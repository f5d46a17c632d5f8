#include "layup/trace/events.h"

void batch_add(struct batch *batch, struct event event, struct text payload)
{
    event.payload = 0;
    if (payload.size) {
        event.payload = (uint32_t)batch->payloads.size + 1;
        buffer_add_varint(&batch->payloads, payload.size);
        buffer_add_text(&batch->payloads, payload);
    }
    ARRAY_PUSH(&batch->events, event);
}

void batch_free(struct batch *batch)
{
    free(batch->events.items);
    buffer_free(&batch->payloads);
    *batch = (struct batch){0};
}

void detail_encode(const struct detail *detail, struct buffer *out)
{
    buffer_add_varint(out, detail->present);
    for (unsigned left = detail->present; left; left &= left - 1)
        buffer_add_signed(out, detail->fields[__builtin_ctz(left)]);
    buffer_add_text(out, detail->attributes);
}

bool detail_decode(struct cursor *cursor, struct detail *detail)
{
    uint64_t present = cursor_varint(cursor);
    *detail = (struct detail){0};
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (present >> field & 1)
            detail_set(detail, field, cursor_signed(cursor));
    detail->attributes = cursor_bytes(cursor, cursor_left(cursor));
    return !cursor->failed && present == detail->present;
}

void detail_add_fields(struct detail *detail, const struct detail *more)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (detail_has(more, field) && !detail_has(detail, field))
            detail_set(detail, field, more->fields[field]);
}

void arrow_end_encode(const struct arrow_end *end, struct buffer *out)
{
    struct detail fields = end->detail;
    fields.attributes = TEXT("");
    buffer_add_varint(out, (end->role & 7) | end->type << 3 | (unsigned)end->binds_next << 5 |
                               (unsigned)end->is_hidden << 6 | (end->role & 8) << 4);
    buffer_add_varint(out, end->thread);
    buffer_add_varint(out, end->kind);
    buffer_add_signed(out, end->time);
    buffer_add_signed(out, end->posted_before);
    buffer_add_signed(out, end->completed_after);
    detail_encode(&fields, out);
}

static bool is_delay(int64_t delay)
{
    return delay >= 0 && delay <= TIME_LIMIT;
}

bool arrow_end_decode(struct text payload, struct arrow_end *end)
{
    struct cursor cursor = cursor_over(payload, LITTLE_END_FIRST);
    uint64_t flags = cursor_varint(&cursor);
    end->role = (enum end_role)((flags & 7) | (flags >> 4 & 8));
    end->type = (enum arrow_type)(flags >> 3 & 3);
    end->binds_next = flags >> 5 & 1;
    end->is_hidden = flags >> 6 & 1;
    end->thread = (uint32_t)cursor_varint(&cursor);
    end->kind = (uint32_t)cursor_varint(&cursor);
    end->time = cursor_signed(&cursor);
    end->posted_before = cursor_signed(&cursor);
    end->completed_after = cursor_signed(&cursor);
    return detail_decode(&cursor, &end->detail) && end->role <= END_TRAIL_STOP &&
           end->type <= ARROW_FLOW && end->time >= -TIME_LIMIT && end->time <= TIME_LIMIT &&
           is_delay(end->posted_before) && is_delay(end->completed_after);
}

struct event arrow_end_event(const struct arrow_end *end)
{
    return (struct event){
        .track = (uint32_t)(end->key >> 32) % ARROW_END_TRACKS,
        .time = (int64_t)end->key,
        .length = (uint64_t)TIME_LIMIT - (uint64_t)(end->time - end->posted_before),
    };
}
