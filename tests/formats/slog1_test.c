#include "support/binary_file.h"

#include "formats/colour_names.h"

#include <stdio.h>

enum { FIRST_PIECE = 1, LAST_PIECE = 2, WHOLE = 3 };
enum { VARIABLE_STATE = 0, STATE = 64, ARROW = 192 };
enum { RECV = 1, RUNNING, FORWARD_ARROW, BACKWARD_ARROW, UNNAMED };
enum { FRAME_LENGTH = 100, FRAME_COUNT = 3 }; /* times are microseconds */

struct record {
    int shape, type, piece, begin, end;
    int node, cpu, thread;
    int other_node, other_thread; /* of an arrow */
    int argument_count, arguments[3];
};

static void put(struct buffer *out, uint64_t value, int size)
{
    while (size-- > 0)
        buffer_add_byte(out, (char)(value >> 8 * size));
}

static void patch(struct buffer *out, size_t at, uint64_t value, int size)
{
    while (size-- > 0)
        out->data[at++] = (char)(value >> 8 * size);
}

static void put_seconds(struct buffer *out, int microseconds)
{
    double seconds = microseconds / 1e6;
    uint64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    put(out, bits, 8);
}

/* Fields parted by bars, each padded with leftovers as the real writer's are. */
static void put_profile_entry(struct buffer *out, int type, int piece, const char *fields)
{
    char all[200];
    snprintf(all, sizeof all, "%d|%d|%s", type, piece, fields);
    for (struct text rest = text_of(all); rest.size > 0;) {
        struct text field = text_split(&rest, '|');
        buffer_printf(out, "%.*s%c%-*s\t", TEXT_ARGS(field), 0, 33 - (int)field.size, "old");
    }
    buffer_add_byte(out, '\n');
}

static void put_record(struct buffer *out, const struct record *record)
{
    size_t at = out->size;
    put(out, 0, 2), put(out, record->shape, 2), put(out, record->type, 2),
        put(out, record->piece, 1);
    put_seconds(out, record->begin), put_seconds(out, record->end - record->begin);
    put(out, record->node, 2), put(out, record->cpu, 1), put(out, record->thread, 4);
    if (record->shape == ARROW)
        put(out, record->other_node, 2), put(out, 0, 1), put(out, record->other_thread, 4);
    put(out, 0, 4);
    if (record->type == RECV)
        put(out, 999, 4); /* its association */
    for (int i = 0; i < record->argument_count; i++) {
        if (record->shape == VARIABLE_STATE)
            put(out, 1, 2);
        put(out, (uint32_t)record->arguments[i], 4);
    }
    patch(out, at, out->size - at, 2);
}

static void put_frame(struct buffer *out, int frame, const struct record *records, size_t count)
{
    size_t head = out->size;
    buffer_add(out, (char[32]){0}, 32);
    for (int sector = 0; sector < 4; sector++) {
        size_t from = out->size, held = 0;
        for (size_t i = 0; i < count; i++) {
            int first = records[i].begin / FRAME_LENGTH, last = records[i].end / FRAME_LENGTH;
            int own = last == frame ? first != frame : 2 + (first == frame);
            if (first <= frame && frame <= last && own == sector)
                put_record(out, &records[i]), held++;
        }
        patch(out, head + 8 * sector, out->size - from, 4);
        patch(out, head + 8 * sector + 4, held, 4);
    }
}

/* UTE's file has ranks 1 and 0 as threads 0 and 1 of node 0; MPE's has a rank on each of 2 nodes.
 */
static struct buffer write_file(bool is_mpe, const struct record *records, size_t count)
{
    struct buffer out = {0};
    put(&out, 9, 8), put(&out, 4 << 20, 4), put(&out, 0, 8), put(&out, 1, 4), put(&out, 0, 2);
    buffer_add(&out, (char[48]){0}, 48);

    patch(&out, 50, out.size, 8), put(&out, 2, 4);
    for (int i = 0; i < 2; i++)
        put(&out, is_mpe ? i : 0, 2), put(&out, is_mpe ? 0 : i, 4), put(&out, 0, 8),
            put(&out, is_mpe ? i : 1 - i, 4);

    patch(&out, 42, out.size, 8), put(&out, 4, 4);
    put_profile_entry(&out, RECV, FIRST_PIECE,
                      is_mpe ? "state|recv|blue|0"
                             : "MPI_state|recv|Navy Blue:dimple3|1|2|tag|src");
    put_profile_entry(&out, RUNNING, WHOLE, is_mpe ? "state|run|red|0" : "Program_state|run|?|0");
    put_profile_entry(&out, FORWARD_ARROW, WHOLE, "message|forward arrow|white|0");
    put_profile_entry(&out, BACKWARD_ARROW, WHOLE, "Message|Backward Arrow|grey|0");

    patch(&out, 58, out.size, 8), put(&out, 4, 4);
    for (int piece = 0; piece < 4; piece++)
        put(&out, RECV, 2), put(&out, piece, 1), put(&out, 1, 2), put(&out, 2, 2);

    patch(&out, 66, out.size, 8), put(&out, 0, 8), put(&out, 0, 8), put(&out, FRAME_COUNT, 4);
    size_t entries = out.size;
    buffer_add(&out, (char[24 * FRAME_COUNT]){0}, 24 * FRAME_COUNT);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        patch(&out, entries + 24 * frame, out.size, 8);
        put_frame(&out, frame, records, count);
    }
    return out;
}

static struct store *open_records(bool is_mpe, const struct record *records, size_t count)
{
    struct buffer file = write_file(is_mpe, records, count);
    struct store *store = open_content(buffer_text(&file));
    buffer_free(&file);
    return store;
}

static const struct record visit[] = {
    {STATE, RECV, FIRST_PIECE, 0, 10, 0, 2, 1, .argument_count = 3, .arguments = {7, -1, 5}},
    {STATE, RUNNING, WHOLE, 5, 250, 0, 0, 0},
    {STATE, RECV, LAST_PIECE, 90, 120, 0, 3, 1},
    {ARROW, FORWARD_ARROW, WHOLE, 6, 110, 0, 0, 0, 0, 1},
    {ARROW, BACKWARD_ARROW, WHOLE, 115, 118, 0, 3, 1, 0, 0},
};

static bool list_arrow(void *context, const struct arrow *arrow, bool at_head)
{
    buffer_printf(context, "%s %d %d\n", at_head ? "head" : "tail", (int)arrow->tail.time,
                  (int)arrow->head.time);
    return true;
}

static void each_record_is_read_once_with_all_that_it_says(void **state)
{
    struct store *store = open_records(false, visit, COUNT_OF(visit));
    const struct trace *trace = store_trace(store);
    assert_string_equal(intervals_of(store),
                        "0:1 recv 0 10000\n0:1 recv 90000 120000\n1:0 run 5000 250000\n");
    assert_string_equal(warnings_of(store), "");
    assert_string_equal(attributes_of_first(store), "\"tag\":7,\"src\":-1,\"argument 3\":5");
    assert_int_equal(trace->rows[VIEW_NODE_CPU].count, 3);

    uint32_t recv = trace_find_state(trace, "recv");
    assert_int_equal(trace->states[recv].colour, 0x000080);
    assert_string_equal(trace->categories[trace->states[recv].category], "MPI");
    assert_int_equal(trace->states[trace_find_state(trace, "run")].colour, NO_COLOUR);
    for (const struct kind *kind = trace->kinds; kind < trace->kinds + trace->kind_count; kind++)
        if (kind->state == recv)
            assert_int_equal(kind->flags, kind->cpu == 2 ? KIND_CONTINUES : KIND_CONTINUED);

    struct error err;
    struct buffer arrows = {0};
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(store_arrows(reader, 0, trace->extent, list_arrow, &arrows, &err), &err);
    assert_string_equal(buffer_string(&arrows), "head 6000 110000\nhead 118000 115000\n");
    buffer_free(&arrows);
    store_give_back(reader);
    store_close(store);
}

static void variable_arguments_and_unnamed_types_are_kept(void **state)
{
    const struct record records[] = {
        {VARIABLE_STATE, RECV, FIRST_PIECE, 0, 1, .argument_count = 2, .arguments = {4, 2}},
        {STATE, UNNAMED, WHOLE, 2, 3},
    };
    struct store *store = open_records(false, records, COUNT_OF(records));
    assert_string_equal(attributes_of_first(store), "\"tag\":4,\"src\":2");
    assert_contains(intervals_of(store), "type 5 2000 3000");
    assert_contains(warnings_of(store), "no name");
    store_close(store);
}

static void a_rounded_microsecond_makes_no_nesting(void **state)
{
    const struct record records[] = {
        {STATE, RECV, FIRST_PIECE, 9, 10}, {STATE, RUNNING, WHOLE, 0, 10},
        {STATE, RUNNING, WHOLE, 20, 21},   {STATE, RECV, LAST_PIECE, 20, 99},
        {STATE, RUNNING, WHOLE, 98, 150},
    };
    struct store *store = open_records(false, records, COUNT_OF(records));
    assert_string_equal(intervals_of(store),
                        "1:0 run 0 9000\n1:0 recv 9000 10000\n1:0 run 20000 21000\n"
                        "1:0 recv 21000 98000\n1:0 run 98000 150000\n");
    assert_string_equal(warnings_of(store), "");
    store_close(store);
}

static void connected_pieces_are_one_interval(void **state)
{
    const struct record records[] = {
        {STATE, RECV, FIRST_PIECE, 0, 10, 0, 2, .argument_count = 1, .arguments = {7}},
        {STATE, RUNNING, WHOLE, 10, 20, 0, 2},
        {STATE, RECV, 0, 30, 40, 0, 3},
        {STATE, RECV, LAST_PIECE, 90, 120, 0, 3, .argument_count = 1, .arguments = {5}},
        {STATE, RECV, FIRST_PIECE, 130, 140, 0, 2},
        {STATE, RECV, 0, 150, 160, 0, 3},
    };
    struct buffer file = write_file(false, records, COUNT_OF(records));
    const char *path = scratch_file("pieces", buffer_text(&file));
    struct import_request request = {
        .paths = &path, .path_count = 1, .jobs = 1, .reading.connected = true};
    struct error err;
    struct store *store = open_trace_with(request, &err);
    require_ok(store, &err);
    assert_string_equal(intervals_of(store),
                        "1:0 recv 0 120000\n1:0 run 10000 20000\n1:0 recv 130000 160000\n");
    assert_string_equal(
        details_of(store),
        "recv/MPI {\"tag\":7,\"argument 1\":5}\nrun/Program_state {}\nrecv/MPI unfinished {}\n");
    assert_int_equal(store_trace(store)->rows[VIEW_NODE_CPU].count, 1);
    store_close(store);
    buffer_free(&file);
}

static void mpe_states_nest_and_have_no_cpu(void **state)
{
    const struct record records[] = {
        {STATE, RECV, WHOLE, 9, 10},
        {STATE, RUNNING, WHOLE, 0, 10},
        {STATE, RECV, WHOLE, 3, 4, .node = 1},
        {STATE, RUNNING, WHOLE, 3, 4, .node = 1},
    };
    struct store *store = open_records(true, records, COUNT_OF(records));
    assert_string_equal(intervals_of(store), "0:0 run 0 10000\n0:0 recv 9000 10000\n"
                                             "1:0 run 3000 4000\n1:0 recv 3000 4000\n");
    assert_int_equal(store_trace(store)->rows[VIEW_NODE_CPU].count, 0);
    store_close(store);
}

static void a_frame_may_be_larger_than_what_is_read_at_once(void **state)
{
    enum { COUNT = 40000 };
    static struct record records[COUNT];
    for (int i = 0; i < COUNT; i++)
        records[i] = (struct record){STATE, RUNNING, WHOLE, i % 90, i % 90 + 1, .thread = i / 90};
    struct store *store = open_records(false, records, COUNT);
    assert_int_equal(store_trace(store)->interval_count, COUNT);
    assert_contains(warnings_of(store), "missing from the table of threads");
    store_close(store);
}

static void a_cut_file_keeps_what_precedes_the_cut(void **state)
{
    struct buffer file = write_file(false, visit, COUNT_OF(visit));
    uint64_t kept = 0;
    for (size_t size = 0; size < file.size; size++) {
        struct error err;
        struct store *store = open_cut(buffer_text(&file), size, &err);
        require(store || (kept == 0 && err.message[0]));
        if (!store)
            continue;
        assert_true(store_trace(store)->interval_count >= kept);
        kept = store_trace(store)->interval_count;
        assert_contains(warnings_of(store), "cut short");
        store_close(store);
    }
    assert_int_equal(kept, 2);
    buffer_free(&file);
}

static void damage_never_makes_more_intervals(void **state)
{
    uint64_t seed = 7;
    for (int round = 0; round < 200; round++) {
        struct buffer file = write_file(false, visit, COUNT_OF(visit));
        for (int i = 0; i < 3; i++)
            file.data[random_below(&seed, file.size)] = (char)random_next(&seed);
        struct error err;
        struct store *store = open_cut(buffer_text(&file), file.size, &err);
        require(store ? store_trace(store)->interval_count <= COUNT_OF(visit) : err.message[0]);
        store_close(store);
        buffer_free(&file);
    }
}

static void another_version_is_named(void **state)
{
    struct buffer file = write_file(false, visit, COUNT_OF(visit));
    patch(&file, 4, 7, 4);
    assert_contains(refusal_of(buffer_text(&file)), "version 0.7");
    buffer_free(&file);
}

static void colour_names_are_those_of_x11(void **state)
{
    assert_int_equal(colour_named(TEXT("LightSalmon")), 0xffa07a);
    assert_int_equal(colour_named(TEXT("dark slate GREY")), 0x2f4f4f);
    assert_int_equal(colour_named(TEXT("SteelBlue2")), 0x5cacee);
    assert_int_equal(colour_named(TEXT("red4:dimple3")), 0x8b0000);
    assert_int_equal(colour_named(TEXT("gray40")), 0x666666);
    static const char *const unknown[] = {"", "gray101", "red5", "navy2", "red2x", "no such"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_int_equal(colour_named(text_of(unknown[i])), NO_COLOUR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_record_is_read_once_with_all_that_it_says),
        cmocka_unit_test(variable_arguments_and_unnamed_types_are_kept),
        cmocka_unit_test(a_rounded_microsecond_makes_no_nesting),
        cmocka_unit_test(connected_pieces_are_one_interval),
        cmocka_unit_test(mpe_states_nest_and_have_no_cpu),
        cmocka_unit_test(a_frame_may_be_larger_than_what_is_read_at_once),
        cmocka_unit_test(a_cut_file_keeps_what_precedes_the_cut),
        cmocka_unit_test(damage_never_makes_more_intervals),
        cmocka_unit_test(another_version_is_named),
        cmocka_unit_test(colour_names_are_those_of_x11),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
