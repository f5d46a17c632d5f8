/* The records that say where an interval was called, and what it waited on. */
#include "layup/trace/attributes.h"
#include "reader.h"

#include <inttypes.h>
#include <stdio.h>

static const struct frame *place_numbered(const struct recording_reader *reader, uint64_t number)
{
    return number - 1 < reader->stacks.places.count ? &reader->stacks.places.items[number - 1]
                                                    : NULL;
}

static struct text function_of(const struct frame *place)
{
    return text_of(place->functions[place->function_count - 1]);
}

static bool read_waker(struct recording_reader *reader, struct recorded_thread *thread,
                       struct cursor *cursor, struct recorded_call *call)
{
    uint64_t number = cursor_varint(cursor);
    int64_t time = recording_read_time(reader, thread, cursor);
    call->waker_site = cursor_varint(cursor);
    if (cursor->failed || number > UINT32_MAX)
        return false;
    call->waker = recording_thread_id(reader, (uint32_t)number);
    call->woken = time;
    return true;
}

bool recording_read_description(struct recording_reader *reader, struct recorded_thread *thread,
                                struct cursor *cursor)
{
    struct recorded_call hidden, *call = innermost_call(thread);
    call = call ? call : &hidden;
    switch (reader->record_type) {
    case RECORD_SITE:
        call->site = cursor_varint(cursor);
        break;
    case RECORD_REGION:
        call->region = cursor_varint(cursor);
        break;
    case RECORD_LOCK:
        call->lock_place = cursor_varint(cursor);
        call->lock = cursor_varint(cursor);
        break;
    case RECORD_WOKEN:
        return read_waker(reader, thread, cursor, call);
    default:
        call->file = names_add(&reader->files, cursor_bytes(cursor, cursor_varint(cursor)));
    }
    return !cursor->failed;
}

/* Most calls have only a site, whose text is made once. */
static struct text site_attributes(struct recording_reader *reader, uint64_t number)
{
    const struct frame *site = place_numbered(reader, number);
    if (!site)
        return TEXT("");
    if (!reader->site_texts)
        reader->site_texts =
            arena_allocate(&reader->arena, reader->stacks.places.count, sizeof *reader->site_texts);
    if (!reader->site_texts[number - 1].size) {
        struct buffer members = {0};
        if (site->is_named)
            attributes_add_text(&members, TEXT("caller"), function_of(site));
        attributes_add_text(&members, TEXT("source"), text_of(site->source));
        reader->site_texts[number - 1] = text_of(arena_copy(&reader->arena, buffer_text(&members)));
        buffer_free(&members);
    }
    return reader->site_texts[number - 1];
}

struct detail recording_detail(struct recording_reader *reader, const struct recorded_call *call)
{
    struct detail detail = call->detail;
    detail.attributes = site_attributes(reader, call->site);
    if (!call->region && !call->lock && call->file == NO_ID)
        return detail;
    struct buffer *members = &reader->scratch;
    buffer_clear(members);
    buffer_add_text(members, detail.attributes);
    if (call->region)
        attributes_add_integer(members, TEXT("region"), (int64_t)MIN(call->region, INT64_MAX));
    const struct frame *lock = place_numbered(reader, call->lock_place);
    const struct frame *waker = place_numbered(reader, call->waker_site);
    char address[20];
    snprintf(address, sizeof address, "0x%" PRIx64, call->lock);
    if (call->lock)
        attributes_add_text(members, TEXT("address"), text_of(address));
    if (lock && lock->is_named)
        attributes_add_text(members, TEXT("object"), function_of(lock));
    if (waker)
        attributes_add_text(members, TEXT("released by"),
                            waker->is_named ? function_of(waker) : text_of(waker->source));
    if (call->file != NO_ID)
        attributes_add_text(members, TEXT("file"), reader->files.texts.items[call->file]);
    detail.attributes = buffer_text(members);
    return detail;
}

void recording_add_wake_up(struct recording_reader *reader, const struct recorded_thread *thread,
                           const struct recorded_call *call)
{
    if (call->waker == NO_ID)
        return;
    uint32_t kind = sink_named_kind(reader->sink, TEXT("wake-up"), TEXT(""), NO_CPU);
    struct arrow_end tail = {
        .type = ARROW_FLOW, .thread = call->waker, .kind = kind, .time = call->woken};
    struct arrow_end head = {.type = ARROW_FLOW,
                             .thread = thread->id,
                             .kind = kind,
                             .time = MAX(thread->time - 1, call->woken)};
    sink_arrow(reader->sink, &tail, &head);
}
