#include "section.h"

#include "layup/base/array.h"
#include "layup/base/file.h"

struct section *section_new(struct input *input, enum byte_order order)
{
    struct section *section = xmalloc(sizeof *section);
    section->input = input;
    section->order = order;
    section->is_looking_ahead = false;
    section_move(section, 0, 0);
    return section;
}

void section_move(struct section *section, uint64_t offset, uint64_t size)
{
    uint64_t file_size = input_size(section->input);
    section->offset = MIN(offset, file_size);
    section->end = section->offset + MIN(size, file_size - section->offset);
    section->failed = false;
    section->buffered_at = section->buffered = 0;
}

static void refill(struct section *section)
{
    memmove(section->buffer, section->buffer + section->buffered_at, section->buffered);
    section->buffered_at = 0;
    size_t wanted = (size_t)MIN(section->end - section->offset, sizeof section->buffer);
    size_t size = wanted - section->buffered;
    uint64_t from = section->offset + section->buffered;
    char *into = section->buffer + section->buffered;
    if (section->is_looking_ahead &&
        read_fully_at(input_descriptor(section->input), into, size, from))
        section->buffered += size;
    else
        section->buffered += input_read_at(section->input, from, into, size);
}

struct cursor section_take(struct section *section, size_t size)
{
    if (size > section->buffered && !section->failed)
        refill(section);
    section->failed |= size > section->buffered;
    size = section->failed ? 0 : size;

    struct text bytes = {section->buffer + section->buffered_at, size};
    section->offset += size;
    section->buffered_at += size;
    section->buffered -= size;
    struct cursor taken = cursor_over(bytes, section->order);
    taken.failed = section->failed;
    return taken;
}

int16_t section_i16(struct section *section)
{
    struct cursor field = section_take(section, 2);
    return (int16_t)cursor_u16(&field);
}

int32_t section_i32(struct section *section)
{
    struct cursor field = section_take(section, 4);
    return cursor_i32(&field);
}
