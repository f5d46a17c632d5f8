/* The file is a run of entries and then a checksum of eight bytes. */
#include "memo.h"

#include "cache_folder.h"
#include "layup/base/cursor.h"
#include "layup/base/file.h"
#include "layup/base/input.h"

enum { FILE_LIMIT = 1 << 28 };

static void take_entries(struct memo *memo, struct text content)
{
    uint64_t checksum;
    if (content.size < sizeof checksum)
        return;
    content.size -= sizeof checksum;
    memcpy(&checksum, content.data + content.size, sizeof checksum);
    if (checksum != text_hash(content, build_hash()))
        return;
    for (struct cursor cursor = cursor_over(content, LITTLE_END_FIRST); cursor_left(&cursor);) {
        struct memo_entry entry = {.key = cursor_varint(&cursor)};
        entry.value = (unsigned)cursor_varint(&cursor);
        struct text text = cursor_bytes(&cursor, cursor_varint(&cursor));
        entry.text = text.size ? arena_copy(&memo->arena, text) : NULL;
        if (cursor.failed)
            return;
        ARRAY_PUSH(&memo->loaded, entry);
        map_put(&memo->index, entry.key, (uint32_t)memo->loaded.count - 1);
    }
}

void memo_load(struct memo *memo, const char *path)
{
    struct error ignored;
    struct input *input =
        cache_trusts_file(path) ? input_open(path, (struct input_watch){0}, &ignored) : NULL;
    if (input)
        take_entries(memo, input_peek(input, FILE_LIMIT));
    input_close(input);
}

const struct memo_entry *memo_find(const struct memo *memo, uint64_t key)
{
    uint32_t index = map_get(&memo->index, key);
    return index == NO_ID ? NULL : &memo->loaded.items[index];
}

void memo_keep(struct memo *memo, struct memo_entry entry)
{
    memo->has_news |= !memo_find(memo, entry.key);
    buffer_add_varint(&memo->kept, entry.key);
    buffer_add_varint(&memo->kept, entry.value);
    buffer_add_varint(&memo->kept, text_of(entry.text).size);
    buffer_add_text(&memo->kept, text_of(entry.text));
}

void memo_save(struct memo *memo, const char *path)
{
    struct error ignored;
    if (!memo->has_news)
        return;
    uint64_t checksum = text_hash(buffer_text(&memo->kept), build_hash());
    buffer_add(&memo->kept, &checksum, sizeof checksum);
    (void)file_save_private(path, buffer_text(&memo->kept), &ignored);
    memo->has_news = false;
}

void memo_free(struct memo *memo)
{
    free(memo->loaded.items);
    map_free(&memo->index);
    buffer_free(&memo->kept);
    arena_free(&memo->arena);
}
