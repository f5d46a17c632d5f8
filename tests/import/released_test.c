/* A .layup file of each released format version must open, whole, for good. Version N was imported
 * from released/version-N.json and the table that make_table() writes. Never make one again. */
#include "support/testing.h"

static void make_table(void)
{
    struct buffer table = {0};
    buffer_add_string(&table, "node,rank,thread,cpu,state,start_us,end_us\n");
    for (int i = 0; i < 5000; i++)
        buffer_printf(&table, "n1,0,0,%d,%s,%d,%d\n", i / 2000, i % 3 ? "solve" : "wait", 1000 * i,
                      1000 * i + 700);
    scratch_file("table.csv", buffer_text(&table));
    buffer_free(&table);
}

static const char *answers_of(const char *trace)
{
    struct outcome outcome =
        run_shell("t='%s'; $LAYUP info $t --format json && $LAYUP stats $t --from 1.2s --to 4s &&"
                  "$LAYUP stats $t --table rank:thread/category/count && $LAYUP show $t --size "
                  "40x20 | tail -n +2 &&"
                  "for table in intervals instants arrows counters; do $LAYUP sql $t "
                  "\"SELECT * FROM $table\" || exit; done",
                  trace);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static int unpack(void **state)
{
    make_table();
    return run_shell("cp %s/* . && gzip -d version-*.layup.gz && cp version-1.layup old.layup",
                     source_path("tests/import/released"))
        .status;
}

static void each_version_gives_the_answers_of_its_sources(void **state)
{
    static const char *const versions[][2] = {{"version-1.layup", "table.csv version-1.json"},
                                              {"version-2.layup", "table.csv version-2.json"}};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *answers = answers_of(versions[i][0]);
        assert_contains(answers, "\"intervals\":5002,\"instants\":1,\"arrows\":1,\"counters\":1");
        assert_contains(answers, "mesh.dat");
        assert_string_equal(answers, answers_of(versions[i][1]));
    }
}

static void a_later_version_is_refused_by_name(void **state)
{
    struct outcome outcome = run_shell(
        "cp old.layup new.layup; printf '\\143' | dd of=new.layup bs=1 seek=63 conv=notrunc 2>&1;"
        "$LAYUP info new.layup");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "new.layup has format version 99");
}

/* A flipped bit is in unused space, or it is noticed. */
static void damage_never_changes_an_answer(void **state)
{
    struct text whole = file_content(scratch_path("old.layup"));
    char *bytes = (char *)whole.data;
    const char *expected = NULL, *path = scratch_file("damaged.layup", whole);
    struct store *store = open_trace(path);
    expected = intervals_of(store);
    store_close(store);

    uint64_t seed = 5;
    size_t noticed = 0;
    for (int round = 0; round < 40;) {
        size_t at = random_below(&seed, whole.size);
        if (!bytes[at])
            continue;
        round++;
        char original = bytes[at];
        bytes[at] = (char)(original ^ 1 << random_below(&seed, 8));
        scratch_file("damaged.layup", whole);
        bytes[at] = original;
        struct outcome outcome = RUN_LAYUP(
            "sql", path, "SELECT count(*), sum(exclusive_ns) FROM intervals", "--format", "csv");
        if (outcome.status != 0) {
            require(outcome.status == 1 && strstr(outcome.errors, "damaged.layup"));
            noticed++;
            continue;
        }
        store = open_trace(path);
        require(strcmp(intervals_of(store), expected) == 0);
        store_close(store);
    }
    assert_true(noticed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_gives_the_answers_of_its_sources),
        cmocka_unit_test(a_later_version_is_refused_by_name),
        cmocka_unit_test(damage_never_changes_an_answer),
    };
    return cmocka_run_group_tests(tests, unpack, NULL);
}
