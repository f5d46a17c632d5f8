#include "support/binary_file.h"

#include "layup/trace/attributes.h"

#include <inttypes.h>

void binary_number(struct binary *out, int64_t value, int size)
{
    for (int i = 0; i < size; i++) {
        int place = out->is_little_endian ? i : size - 1 - i;
        buffer_add_byte(&out->bytes, (char)((uint64_t)value >> 8 * place));
    }
}

void binary_seconds(struct binary *out, int microseconds)
{
    double seconds = microseconds / 1e6;
    int64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    binary_number(out, bits, 8);
}

void binary_field(struct binary *out, const char *text, size_t size)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < size; i++)
        buffer_add_byte(&out->bytes, i <= length ? text[i] : '?');
}

void binary_words(struct binary *out, const int32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        binary_number(out, words[i], 4);
}

static bool list_message(void *context, const struct arrow *arrow, bool at_head)
{
    if (at_head)
        return true;
    buffer_printf(context, "%" PRIu32 " %" PRId64 " > %" PRIu32 " %" PRId64 " ", arrow->tail.thread,
                  arrow->tail.time, arrow->head.thread, arrow->head.time);
    detail_to_json(&arrow->detail, context);
    buffer_add_byte(context, '\n');
    return true;
}

const char *messages_of(struct store *store)
{
    static struct buffer list;
    buffer_clear(&list);
    const struct trace *trace = store_trace(store);
    struct range all = {trace->extent.from, trace->extent.to + 1};
    struct error err;
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(reader, &err);
    for (uint32_t thread = 0; thread < trace->thread_count; thread++)
        require_ok(store_arrows(reader, thread, all, list_message, &list, &err), &err);
    store_give_back(reader);
    return buffer_string(&list);
}

const char *details_of(struct store *store)
{
    static struct buffer list;
    buffer_clear(&list);
    const struct trace *trace = store_trace(store);
    struct error err;
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(reader, &err);
    for (uint64_t i = 0; i < trace->threads[0].interval_count; i++) {
        struct interval interval;
        struct detail detail = {0};
        bool found;
        require_ok(store_find(reader, 0, i, FORWARD, NULL, &interval, &found, &err), &err);
        if (interval.detail)
            require_ok(store_detail(reader, 0, interval.detail, &detail, &err), &err);
        const struct kind *kind = &trace->kinds[interval.kind];
        buffer_printf(&list, "%s/%s%s ", trace->states[kind->state].name,
                      trace->categories[kind->category],
                      kind->flags & KIND_UNFINISHED ? " unfinished" : "");
        detail_to_json(&detail, &list);
        buffer_add_byte(&list, '\n');
    }
    store_give_back(reader);
    return buffer_string(&list);
}

static void check_damage(struct buffer *bytes)
{
    uint64_t seed = 7;
    for (int round = 0; round < 100; round++) {
        char *at = &bytes->data[random_below(&seed, bytes->size)], sound = *at;
        *at = (char)random_next(&seed);
        struct error err;
        struct store *store = open_cut(buffer_text(bytes), bytes->size, &err);
        require(store || err.message[0]);
        store_close(store);
        *at = sound;
    }
}

uint64_t check_every_cut(struct binary *file)
{
    uint64_t kept = 0;
    for (size_t size = 0; size < file->bytes.size; size++) {
        struct error err;
        struct store *store = open_cut(buffer_text(&file->bytes), size, &err);
        require(store || (kept == 0 && err.message[0]));
        if (!store)
            continue;
        assert_true(store_trace(store)->interval_count >= kept);
        kept = store_trace(store)->interval_count;
        assert_contains(warnings_of(store), "cut short");
        store_close(store);
    }
    check_damage(&file->bytes);
    return kept;
}
