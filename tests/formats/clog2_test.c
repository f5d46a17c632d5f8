#include "support/binary_file.h"

enum { BLOCK_SIZE = 640, REVERSED = 5 }; /* a communicator whose rank 0 is world rank 1 */

static void put_head(struct binary *out, int time, int communicator, int rank, int type)
{
    binary_seconds(out, time);
    BINARY_WORDS(out, communicator, rank, 0, type);
}

static void put_event(struct binary *out, int time, int communicator, int rank, int event)
{
    put_head(out, time, communicator, rank, 5), BINARY_WORDS(out, event, -1);
}

static void put_cargo(struct binary *out, int time, int event, char step)
{
    put_head(out, time, 0, 0, 6), BINARY_WORDS(out, event, -1);
    buffer_add(&out->bytes, (char[32]){0, 0, 0, step, 0, 2, 'o', 'k'}, 32);
}

static void put_state(struct binary *out, int begin, int end, const char *name)
{
    put_head(out, 0, 0, 0, 2), BINARY_WORDS(out, 1, begin, end, -1);
    binary_field(out, "red:dimple3", 24), binary_field(out, name, 32);
    binary_field(out, "step=%d, %s", 40);
}

static struct binary write_file(bool is_little_endian, const char *version, const char *is_final)
{
    struct binary out = {.is_little_endian = is_little_endian};
    buffer_printf(&out.bytes, "CLOG-%s|is_big_endian=|%s|is_finalzed=|%s|block_size=|%d|", version,
                  is_little_endian ? "FALSE" : "TRUE ", is_final, BLOCK_SIZE);
    for (char *at = out.bytes.data; (at = strchr(at, '|'));)
        *at++ = '\0';
    binary_field(&out, "", 1024 - out.bytes.size);

    put_state(&out, 7001, 12, "solve");
    for (int rank = 0; rank < 2; rank++) {
        put_head(&out, 0, 0, 0, 9), BINARY_WORDS(&out, 1, REVERSED, rank, 1 - rank, 0, 0, 0);
        binary_field(&out, "n01", 20);
    }
    put_cargo(&out, 0, 7001, 1), put_cargo(&out, 1, 7001, 2);
    put_event(&out, 2, REVERSED, 1, 40);
    put_head(&out, 2, REVERSED, 0, 7), BINARY_WORDS(&out, -102, REVERSED, 1, 7, 64, -1);
    put_head(&out, 3, REVERSED, 1, 7), BINARY_WORDS(&out, -101, REVERSED, 0, 7, 64, -1);
    put_head(&out, 0, 0, 0, 1);
    binary_field(&out, "", 1024 + BLOCK_SIZE - out.bytes.size);

    put_event(&out, 4, REVERSED, 1, 41);
    put_cargo(&out, 5, 12, 3), put_event(&out, 6, 0, 0, 12);
    put_event(&out, 7, 0, 1, 40), put_event(&out, 8, 0, 1, 41);
    put_state(&out, 40, 41, "MPI_Send");
    put_head(&out, 0, 0, 0, 0);
    return out;
}

static void events_are_paired_and_named_by_later_definitions(void **state)
{
    for (int is_little_endian = 0; is_little_endian < 2; is_little_endian++) {
        struct binary file = write_file(is_little_endian, "02.44", "TRUE ");
        struct store *store = open_content(buffer_text(&file.bytes));
        assert_string_equal(intervals_of(store),
                            "0:0 solve 0 6000\n0:0 solve 1000 5000\n"
                            "0:0 MPI_Send 2000 4000\n1:0 MPI_Send 7000 8000\n");
        assert_string_equal(
            details_of(store),
            "solve/ {\"step\":1,\"value 2\":\"ok\"}\n"
            "solve/ {\"step\":3,\"value 2\":\"ok\"}\n"
            "MPI_Send/MPI {\"communicator\":5,\"peer\":1,\"tag\":7,\"bytes\":64}\n");
        assert_string_equal(
            messages_of(store),
            "0 3000 > 1 2000 {\"communicator\":5,\"peer\":1,\"tag\":7,\"bytes\":64}\n");
        assert_string_equal(store_trace(store)->nodes[0].label, "n01");
        assert_string_equal(warnings_of(store), "");
        store_close(store);
        buffer_free(&file.bytes);
    }
}

static void loose_ends_and_unnamed_events_are_counted(void **state)
{
    struct binary file = write_file(false, "02.44", "TRUE ");
    file.bytes.size -= 24;
    put_event(&file, 9, 0, 0, 12), put_event(&file, 10, 0, 0, 600),
        put_event(&file, 11, 0, 0, 5000);
    put_head(&file, 0, 0, 0, 0);
    struct store *store = open_content(buffer_text(&file.bytes));
    assert_contains(intervals_of(store), "0:0 event 600 10000 11000\n");
    assert_contains(details_of(store), "event 600/ unfinished");
    assert_contains(warnings_of(store), "an end that had no begin");
    assert_contains(warnings_of(store), "no name");
    assert_int_equal(store_trace(store)->instant_count, 1);
    store_close(store);
    buffer_free(&file.bytes);
}

static void a_cut_file_keeps_what_precedes_the_cut(void **state)
{
    struct binary file = write_file(false, "02.44", "TRUE ");
    assert_int_equal(check_every_cut(&file), 4);
    buffer_free(&file.bytes);
}

static void other_versions_and_temporary_files_are_named(void **state)
{
    struct binary old = write_file(false, "02.43", "TRUE ");
    struct binary temporary = write_file(true, "02.44", "FALSE");
    assert_contains(refusal_of(buffer_text(&old.bytes)), "version 02.43");
    assert_contains(refusal_of(buffer_text(&temporary.bytes)), "temporary");
    buffer_free(&old.bytes);
    buffer_free(&temporary.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_paired_and_named_by_later_definitions),
        cmocka_unit_test(loose_ends_and_unnamed_events_are_counted),
        cmocka_unit_test(a_cut_file_keeps_what_precedes_the_cut),
        cmocka_unit_test(other_versions_and_temporary_files_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
