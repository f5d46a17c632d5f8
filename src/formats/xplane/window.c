#include "window.h"

#include "layup/base/array.h"

enum { WINDOW_SIZE = 64 << 10 };

static void move_window(struct window *window, uint64_t at, size_t size)
{
    size = MAX(size, WINDOW_SIZE);
    window->at = at;
    window->bytes.size = 0;
    char *into = buffer_reserve(&window->bytes, size);
    window->bytes.size = input_read_at(window->input, at, into, size);
}

static inline struct text look_at(struct window *window, uint64_t at, size_t size)
{
    if (at < window->at || at + size > window->at + window->bytes.size)
        move_window(window, at, size);
    size_t skipped = (size_t)(at - window->at);
    return (struct text){window->bytes.data + skipped, MIN(size, window->bytes.size - skipped)};
}

struct text window_text(struct window *window, struct extent extent)
{
    uint64_t size = extent.to - extent.from;
    return size && size <= FIELD_SIZE_LIMIT ? look_at(window, extent.from, (size_t)size) : TEXT("");
}

bool window_next(struct window *window, struct file_field *field)
{
    struct extent *rest = &field->rest;
    if (rest->from == rest->to)
        return false;
    struct text start =
        look_at(window, rest->from, (size_t)MIN(rest->to - rest->from, PROTOBUF_HEAD_LIMIT));
    struct protobuf head = protobuf_of(start);
    if (!protobuf_head(&head)) {
        field->is_broken = true;
        return false;
    }
    uint64_t from = rest->from + start.size - cursor_left(&head.rest);
    uint64_t size = head.type == WIRE_SIZED ? head.value : 0;
    field->number = head.number;
    field->value = head.value;
    field->is_broken = size > rest->to - from;
    rest->from = field->is_broken ? rest->to : from + size;
    field->content = (struct extent){from, rest->from};
    return true;
}
