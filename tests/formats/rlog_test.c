#include "support/binary_file.h"

static const char intervals[] = "0:0 solve 0 9000\n0:0 MPI_Send 1000 4000\n"
                                "1:0 solve 0 9000\n1:0 MPI_Send 1000 4000\n";
static const char messages[] = "0 3000 > 1 2000 {\"peer\":1,\"tag\":7}\n";

static void put_definition(struct binary *out, int id, int name_size)
{
    BINARY_WORDS(out, id, -1);
    binary_field(out, "  0 196 129", 24);
    binary_field(out, id == 1 ? "MPI_Send" : "solve", name_size);
}

/* The child comes first, and its level is wrong. */
static void put_event(struct binary *out, int rank, int id)
{
    BINARY_WORDS(out, rank, id, -1, id);
    binary_seconds(out, id == 1 ? 1 : 0), binary_seconds(out, id == 1 ? 4 : 9);
}

static struct binary write_rlog(bool is_little_endian, int definitions, int name_size)
{
    struct binary out = {.is_little_endian = is_little_endian};
    BINARY_WORDS(&out, 0, 8, 0, 1, 1, definitions * (32 + name_size));
    for (int id = definitions; id > 0; id--)
        put_definition(&out, id, name_size);
    BINARY_WORDS(&out, 2, 40, 0, 1, 7, 100, 1, -1);
    binary_seconds(&out, 2), binary_seconds(&out, 3);
    for (int rank = 0; rank < 2; rank++) {
        BINARY_WORDS(&out, 3, 8 + 12 + 64, rank, 3, 0, 1, 1);
        put_event(&out, rank, 1), put_event(&out, rank, 2);
    }
    return out;
}

static struct binary write_irlog(bool is_little_endian, int rank)
{
    struct binary out = {.is_little_endian = is_little_endian};
    BINARY_WORDS(&out, 5, 80), put_definition(&out, 1, 40);
    BINARY_WORDS(&out, 6, 16, 99, rank);
    for (int tag = 7; tag <= 8 - rank; tag++) /* the second is never received */
        BINARY_WORDS(&out, 4, 40, rank == 0, rank, 1 - rank, tag, 100, -1),
            binary_seconds(&out, 3 - rank);
    for (int id = 1; id <= 2; id++)
        BINARY_WORDS(&out, 2, 40), put_event(&out, rank, id);
    BINARY_WORDS(&out, 5, 72), put_definition(&out, 2, 32);
    BINARY_WORDS(&out, 1, 8);
    return out;
}

static void check_and_close(struct store *store)
{
    assert_string_equal(intervals_of(store), intervals);
    assert_string_equal(messages_of(store), messages);
    assert_string_equal(details_of(store), "solve/ {}\nMPI_Send/MPI {}\n");
    assert_string_equal(warnings_of(store), "");
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->states[trace_find_state(trace, "solve")].colour, 0x00c481);
    store_close(store);
}

static void both_byte_orders_and_definition_sizes_are_read(void **state)
{
    static const int layouts[][2] = {{2, 40}, {2, 32}, {8, 40}, {9, 32}, {2000, 40}};
    for (size_t i = 0; i < 2 * COUNT_OF(layouts); i++) {
        struct binary file = write_rlog(i % 2, layouts[i / 2][0], layouts[i / 2][1]);
        check_and_close(open_content(buffer_text(&file.bytes)));
        buffer_free(&file.bytes);
    }
}

static void half_arrows_match_across_files(void **state)
{
    const char *paths[2];
    for (int rank = 0; rank < 2; rank++) {
        struct binary file = write_irlog(rank, rank);
        paths[rank] = scratch_file(rank ? "log1" : "log0", buffer_text(&file.bytes));
        buffer_free(&file.bytes);
    }
    struct error err;
    struct store *store =
        open_trace_with((struct import_request){.paths = paths, .path_count = 2, .jobs = 2}, &err);
    require_ok(store, &err);
    check_and_close(store);
}

static void a_cut_file_keeps_what_precedes_the_cut(void **state)
{
    struct binary files[] = {write_rlog(true, 2, 40), write_irlog(false, 0)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(check_every_cut(&files[i]), 2);
        buffer_free(&files[i].bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_byte_orders_and_definition_sizes_are_read),
        cmocka_unit_test(half_arrows_match_across_files),
        cmocka_unit_test(a_cut_file_keeps_what_precedes_the_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
