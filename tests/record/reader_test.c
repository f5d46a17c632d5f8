#include "recorded.h"

#include "layup/record/layout.h"
#include "support/pty_screen.h"
#include "support/reading.h"

#include <stdio.h>

static const char *version_1(void)
{
    return source_path("tests/record/version-1.lrec");
}

static void check_everything(const char *path)
{
    struct store *store = open_trace(path);
    assert_string_equal(intervals_of(store), "3:0 solve 0 10000\n"
                                             "3:0 send 100 200\n"
                                             "3:0 receive 300 500\n"
                                             "3:0 poll 1000 1450\n"
                                             "3:0 poll 9000 9050\n"
                                             "3:0 inner 9100 9200\n"
                                             "3:1 progress 300 400\n"
                                             "3:2 gemm 600 900\n");
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->source_count, 1);
    assert_string_equal(trace->threads[0].name, "main");
    assert_string_equal(trace->threads[1].name, "helper");
    assert_string_equal(trace->threads[2].device, "GPU 1");
    assert_int_equal(trace->instant_count, 1);
    assert_int_equal(trace->arrow_count, 2);
    assert_string_equal(trace->counters[0].name, "residual");
    assert_true(trace->counters[0].most == 0.25);
    for (size_t i = 0; i < trace->state_count; i++)
        assert_int_equal(trace->states[i].colour,
                         strcmp(trace->states[i].name, "solve") == 0 ? 0x336699 : NO_COLOUR);
    assert_int_equal(trace->warning_count, 1);
    assert_contains(warnings_of(store), "a note");
    store_close(store);

    assert_string_equal(answer(path, "SELECT attributes ->> 'calls' FROM intervals "
                                     "WHERE state = 'poll'"),
                        "5\n1\n");
    assert_string_equal(answer(path, "SELECT attributes ->> 'peer', attributes ->> 'tag' "
                                     "FROM intervals WHERE state = 'receive'"),
                        "3,7\n");
    assert_string_equal(answer(path, "SELECT tag, bytes FROM arrows WHERE type = 'message'"),
                        "7,4096\n");
}

static void every_type_of_record_is_read(void **state)
{
    record_well("all", "everything");
    check_everything(scratch_path("all"));
}

static void every_version_stays_readable(void **state)
{
    check_everything(version_1());
    check_everything(source_path("tests/record/version-2.lrec"));
    assert_string_equal(answer(version_1(), "SELECT DISTINCT node FROM intervals"), "node1\n");
}

/* Each thread claims as many open calls as it may, which would be 400 GB if each had an entry. */
static void hidden_calls_take_no_memory(void **state)
{
    enum { THREADS = 20000 };
    struct recording_header header = {RECORDING_MAGIC, RECORDING_VERSION,
                                      .size = (1 + THREADS) * (uint64_t)RECORDING_UNIT};
    struct buffer file = {0};
    buffer_add(&file, &header, sizeof header);
    for (uint32_t i = 0; i < THREADS; i++) {
        struct {
            struct recording_block head;
            char records[RECORDING_UNIT - sizeof(struct recording_block)];
        } block = {
            {RECORDING_BLOCK_MAGIC, RECORDING_UNIT, sizeof block.head + 11, i},
            {RECORD_HIDDEN, '\xff', '\xff', 15, RECORD_BEGIN, 1, 5, RECORD_END, 5, RECORD_END, 5}};
        buffer_add(&file, &block, sizeof block);
    }
    struct store *store = open_content(buffer_text(&file));
    assert_int_equal(store_trace(store)->interval_count, THREADS);
    assert_int_equal(store_trace(store)->span, 5);
    store_close(store);
    buffer_free(&file);
}

static void a_cut_at_any_byte_keeps_what_came_before(void **state)
{
    struct text whole = file_content(version_1());
    uint64_t kept = 0;
    for (size_t size = 0; size <= whole.size; size++) {
        /* The unused end of a block is all alike. */
        if (size > RECORDING_UNIT && size + 8 < whole.size &&
            memcmp(whole.data + size - 8, (char[16]){0}, 16) == 0)
            continue;
        struct error err;
        struct store *store = open_cut(whole, size, &err);
        assert_true(store || kept == 0);
        if (!store)
            continue;
        const struct trace *trace = store_trace(store);
        assert_true(trace->interval_count >= kept && trace->span <= 10000);
        kept = trace->interval_count;
        if (kept < 8)
            assert_contains(warnings_of(store), "cut short");
        store_close(store);
    }
    assert_int_equal(kept, 8);
}

static void any_damage_is_survived(void **state)
{
    struct text whole = file_content(version_1());
    struct buffer copy = {0};
    uint64_t seed = 7;
    int opened = 0;
    for (int round = 0; round < 200; round++) {
        buffer_clear(&copy);
        buffer_add_text(&copy, whole);
        size_t place = random_below(&seed, whole.size);
        while (!whole.data[place])
            place = random_below(&seed, whole.size);
        for (size_t end = place + 1 + random_below(&seed, 9); place < MIN(end, whole.size); place++)
            copy.data[place] = (char)(round % 2 ? random_next(&seed) : 0xff);
        struct error err;
        struct store *store = open_cut(buffer_text(&copy), copy.size, &err);
        opened += store != NULL;
        store_close(store);
    }
    assert_true(opened > 100);

    buffer_clear(&copy);
    buffer_add_text(&copy, whole);
    copy.data[offsetof(struct recording_header, version)] = 3;
    assert_contains(refusal_of(buffer_text(&copy)), "version 3");
    buffer_free(&copy);
}

static void reading_goes_on_after_a_lost_block(void **state)
{
    record_well("holed", "plain 5000");
    run_shell("rm holed/job.lrec; dd if=/dev/zero of=\"$(echo holed/*)\" bs=256 seek=2 count=1 "
              "conv=notrunc");
    assert_contains(warnings_about("holed"), "damaged");
    assert_string_equal(answer("holed", "SELECT count(*) BETWEEN 4800 AND 4999, max(depth) "
                                        "FROM intervals WHERE state = 'work'"),
                        "1,0\n");
}

static void write_measured_clocks(int rank, int64_t start, int64_t length)
{
    const int64_t second = 1000000000, wall = 1700000000 * second;
    const char *path = run_shell("LAYUP_RECORD_DIR=$PWD/drift/%d '%s' drifting %d; "
                                 "printf %%s \"$PWD\"/drift/%d/*",
                                 rank, SCENES, rank, rank)
                           .out;
    struct recording_header header;
    FILE *file = fopen(path, "r+");
    require(file && fread(&header, sizeof header, 1, file) == 1);
    header.version = 1;
    header.clock_count = 2;
    header.clocks[0] = (struct recording_clock){start, wall - start};
    header.clocks[1] = (struct recording_clock){start + length, wall + second - (start + length)};
    require(fseek(file, 0, SEEK_SET) == 0 && fwrite(&header, sizeof header, 1, file) == 1);
    fclose(file);
}

static void version_1s_measured_clocks_are_lined_up(void **state)
{
    write_measured_clocks(0, 6000000000, 1000000000);
    write_measured_clocks(1, 1000000000, 1001000000);
    run_shell("mv drift/*/* drift && rmdir drift/0 drift/1");
    assert_string_equal(answer("drift", "SELECT rank, (begin_ns + 5) / 10, (end_ns + 5) / 10 "
                                        "FROM intervals"),
                        "0,0,50000000\n0,50000000,100000000\n1,0,50000000\n1,50000000,100000000\n");
}

static void open_calls_last_until_the_job_ended(void **state)
{
    const char *stuck_end = "SELECT end_ns FROM intervals WHERE state = 'stuck'";
    const char *lead = "SELECT max(end_ns * (state = 'stuck')) - max(end_ns * (state = 'work')) "
                       "FROM intervals";
    run_shell("$LAYUP record -o late sh -c '\"$0\" killed 1; \"$0\" plain 1; sleep 0.1' '%s'",
              SCENES);
    assert_true(strtoll(answer("late", lead), NULL, 10) >= 100000000);
    assert_null(strstr(warnings_about("late"), "job.lrec"));

    run_shell("for k in 0 1 2; do $LAYUP import late --shard $k/3 -o parts; done");
    assert_string_equal(answer("parts", stuck_end), answer("late", stuck_end));

    run_shell("rm late/job.lrec");
    assert_string_equal(answer("late", lead), "0\n");
}

static void a_growing_recording_is_read_anew(void **state)
{
    struct outcome outcome = run_shell(
        "mkfifo in out; LAYUP_RECORD_DIR=$PWD/live '%s' on-request <in >out & exec 3>in 4<out; "
        "for i in 1 2 3; do echo work >&3; read -r line <&4; "
        "$LAYUP sql live 'SELECT count(*) AS n FROM intervals' --format csv; done; exec 3>&-; wait",
        SCENES);
    assert_string_equal(outcome.out, "n\n1\nn\n2\nn\n3\n");
    assert_string_equal(outcome.errors, "");
}

static void the_viewer_reloads_a_growing_recording(void **state)
{
    struct pty *pty = pty_start(
        120, 30,
        "mkfifo asked told; $LAYUP record -o watched '%s' on-request <asked >told 2>/dev/null & "
        "exec 3>asked 4<told; echo earlier >&3; read -r line <&4; exec $LAYUP watched",
        SCENES);
    pty_expect(pty, "earlier");
    assert_string_equal(run_shell("echo later >asked; head -n 1 told").out, "later\n");
    pty_type(pty, "r");
    pty_expect(pty, "later");
    pty_type(pty, "q");
    assert_int_equal(pty_wait(pty), 0);
    pty_free(pty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_of_record_is_read),
        cmocka_unit_test(every_version_stays_readable),
        cmocka_unit_test(hidden_calls_take_no_memory),
        cmocka_unit_test(a_cut_at_any_byte_keeps_what_came_before),
        cmocka_unit_test(any_damage_is_survived),
        cmocka_unit_test(reading_goes_on_after_a_lost_block),
        cmocka_unit_test(version_1s_measured_clocks_are_lined_up),
        cmocka_unit_test(open_calls_last_until_the_job_ended),
        cmocka_unit_test(a_growing_recording_is_read_anew),
        cmocka_unit_test(the_viewer_reloads_a_growing_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
