#include "support/binary_file.h"

enum { INSTANT, STATE, ARROW }; /* shapes, and the indexes of their categories */

static void put_string(struct binary *out, struct text text)
{
    binary_number(out, (int64_t)text.size, 2), buffer_add_text(&out->bytes, text);
}

/* Points the header at all that was written since `from`. */
static void point(struct binary *out, size_t at, size_t from)
{
    struct binary pointer = {0};
    BINARY_WORDS(&pointer, 0, (int)from, (int)(out->bytes.size - from));
    require(pointer.bytes.data && out->bytes.data);
    memcpy(out->bytes.data + at, pointer.bytes.data, 12);
    buffer_free(&pointer.bytes);
}

static void put_primitive(struct binary *out, int shape, struct text info, const int vertices[4])
{
    BINARY_WORDS(out, shape), put_string(out, info), binary_number(out, 1 + (shape != INSTANT), 2);
    for (int i = 0; i <= (shape != INSTANT); i++)
        binary_seconds(out, vertices[2 * i]), BINARY_WORDS(out, vertices[2 * i + 1]);
}

static void put_category(struct binary *out, int shape, const char *name, const char *types,
                         bool has_ratios)
{
    BINARY_WORDS(out, shape), put_string(out, text_of(name)), BINARY_WORDS(out, shape, 0x7f102030);
    binary_number(out, 0, 2), binary_number(out, 2, 2);
    put_string(out, TEXT("msg_tag=")), put_string(out, TEXT(", msg_size="));
    put_string(out, text_of(types)), binary_number(out, 0, 2);
    binary_field(out, "", has_ratios ? 16 : 0);
}

static struct binary write_file(const char *magic)
{
    struct binary out = {0};
    put_string(&out, text_of(magic)), binary_field(&out, "", 96 + 34);
    BINARY_WORDS(&out, 2);
    binary_number(&out, 0, 1), put_primitive(&out, INSTANT, TEXT(""), (int[4]){1, 10});
    binary_number(&out, 0, 1);
    put_primitive(&out, ARROW, TEXT("\0\0\0\7\0\0\0\100"), (int[]){3, 10, 2, 20});
    BINARY_WORDS(&out, 1), binary_number(&out, 1, 1), BINARY_WORDS(&out, 99, 3); /* a composite */
    put_primitive(&out, STATE, TEXT("\377\376\75\314\314\315\0\0\0\377"), (int[]){0, 10, 9, 10});
    put_primitive(&out, STATE, TEXT(""), (int[]){1, 30, 4, 30});
    put_primitive(&out, STATE, TEXT(""), (int[]){1, 20, 4, 20});
    binary_field(&out, "shadows", 20);
    int node_size = (int)out.bytes.size - 108;

    size_t from = out.bytes.size;
    bool has_ratios = strcmp(magic, "SLOG 2.0.6") == 0;
    BINARY_WORDS(&out, 3), put_category(&out, ARROW, "message", "dd", has_ratios);
    put_category(&out, STATE, "MPI_Send", "hexd", has_ratios);
    put_category(&out, INSTANT, "mark", "", has_ratios), point(&out, 24, from);

    from = out.bytes.size;
    BINARY_WORDS(&out, 1), put_string(&out, TEXT("Process-Thread View")), BINARY_WORDS(&out, 2);
    put_string(&out, TEXT("world_rank")), put_string(&out, TEXT("thread"));
    BINARY_WORDS(&out, 3, 10, 0, 0, 20, 1, 2, 30, 0, 0), binary_number(&out, 0, 2);
    point(&out, 48, from);

    from = out.bytes.size;
    BINARY_WORDS(&out, 1), binary_field(&out, "", 22), BINARY_WORDS(&out, 0, 108, node_size);
    point(&out, 72, from);
    return out;
}

static void lines_map_to_threads_in_both_versions(void **state)
{
    for (int i = 0; i < 2; i++) {
        struct binary file = write_file(i ? "SLOG 2.0.6" : "SLOG 2.0.5");
        struct store *store = open_content(buffer_text(&file.bytes));
        assert_string_equal(intervals_of(store), "0:0 MPI_Send 0 9000\n0:0 MPI_Send 1000 4000\n"
                                                 "1:2 MPI_Send 1000 4000\n");
        assert_string_equal(details_of(store),
                            "MPI_Send/MPI {\"msg_tag\":-2,\"msg_size\":0.1,\"value 3\":\"0xff\"}\n"
                            "MPI_Send/MPI {}\n");
        assert_string_equal(messages_of(store),
                            "0 3000 > 1 2000 {\"peer\":1,\"tag\":7,\"bytes\":64}\n");
        assert_string_equal(warnings_of(store), "");
        const struct trace *trace = store_trace(store);
        assert_int_equal(trace->instant_count, 1);
        assert_int_equal(trace->states[trace_find_state(trace, "MPI_Send")].colour, 0x102030);
        store_close(store);
        buffer_free(&file.bytes);
    }
}

static void a_cut_file_is_refused(void **state)
{
    struct binary file = write_file("SLOG 2.0.6");
    assert_int_equal(check_every_cut(&file), 0);
    buffer_free(&file.bytes);
}

static void another_version_is_named(void **state)
{
    struct binary file = write_file("SLOG 2.0.4");
    assert_contains(refusal_of(buffer_text(&file.bytes)), "version 2.0.4");
    buffer_free(&file.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_map_to_threads_in_both_versions),
        cmocka_unit_test(a_cut_file_is_refused),
        cmocka_unit_test(another_version_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
