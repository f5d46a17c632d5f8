/* Store files that are damaged, and traces that change: the right numbers, or an error that says
 * so. */
#include "sweep.h"

#include "layup/base/file.h"

#include <fcntl.h>
#include <unistd.h>

/* Between them they read every kind of object. */
#define ANSWERS(path)                                                          \
    "$LAYUP export " path " -o all.json && cat all.json && $LAYUP stats " path \
    " && $LAYUP show " path

static size_t flips(size_t usual)
{
    return getenv("LAYUP_SWEEP") ? 100 * usual : usual;
}

/* Most of a small file is the empty part of pages, so a byte that is not zero is likelier chosen.
 */
static size_t flip_a_bit(const char *path, struct text whole, uint64_t *seed)
{
    size_t at = random_below(seed, whole.size);
    for (int tries = 0; tries < 50 && whole.data[at] == 0; tries++)
        at = random_below(seed, whole.size);
    char byte = (char)(whole.data[at] ^ 1 << random_below(seed, 8));
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    require(write_fully(fd, whole.data, whole.size) && write_fully_at(fd, &byte, 1, at));
    close(fd);
    return at;
}

static void a_flipped_bit_in_an_imported_file_is_named_or_harmless(void **state)
{
    require(run_shell("$LAYUP import training.json.gz -o x.layup").status == 0);
    const char *path = scratch_path("x.layup"), *usual = run_shell(ANSWERS("x.layup")).out;
    struct text whole = file_content(path);
    size_t named = 0;
    for (uint64_t seed = 0, round = 0; round < flips(12); round++) {
        size_t at = flip_a_bit(path, whole, &seed);
        struct outcome outcome = run_shell(ANSWERS("x.layup"));
        bool is_named = outcome.status == 1 && text_starts(text_of(outcome.errors), "layup: ") &&
                        strstr(outcome.errors, "x.layup") &&
                        text_starts(text_of(usual), outcome.out);
        if (!is_named && (outcome.status != 0 || strcmp(outcome.out, usual) != 0))
            test_stop(__FILE__, __LINE__, "byte %zu gives %d: %s", at, outcome.status,
                      outcome.errors);
        named += is_named;
    }
    assert_true(named > 0);
}

static void a_cut_imported_file_is_named(void **state)
{
    require(run_shell("$LAYUP import solver -o whole.layup").status == 0);
    struct text whole = file_content(scratch_path("whole.layup"));
    for (size_t size = 0; size < whole.size; size += whole.size / 7) {
        scratch_file("cut.layup", (struct text){whole.data, size});
        struct outcome outcome = run_shell(ANSWERS("cut.layup"));
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.errors, "cut.layup is damaged");
    }
}

static void a_damaged_part_is_named_and_imported_again(void **state)
{
    const char *import = "for k in 0 1; do $LAYUP import solver --shard $k/2 -o parts; done";
    require(run_shell("%s", import).status == 0);
    const char *usual = run_shell(ANSWERS("parts")).out;
    run_sql("parts/part-1-of-2.layup", "UPDATE pages SET data = zeroblob(8144) WHERE id = 0");
    assert_contains(run_shell(ANSWERS("parts")).errors, "part-1-of-2.layup is damaged");
    assert_contains(run_shell("$LAYUP import parts/part-1-*").errors, "is damaged");
    assert_string_equal(run_shell("%s", import).out,
                        "part 0 of 2: already there\npart 1 of 2: imported\n");
    assert_string_equal(run_shell(ANSWERS("parts")).out, usual);
}

static const char *only_cache_file(const char *trace)
{
    return run_shell("rm -rf cache; $LAYUP import %s >&2; printf %%s cache/*", trace).out;
}

static void a_flipped_bit_in_the_cache_is_mended(void **state)
{
    const char *path = scratch_path(only_cache_file("training.json.gz"));
    const char *usual = run_shell(ANSWERS("training.json.gz")).out;
    struct text whole = file_content(path);
    for (uint64_t seed = 0, round = 0; round < flips(5); round++) {
        require(truncate(path, 0) == 0);
        size_t at = flip_a_bit(path, whole, &seed);
        struct outcome outcome = run_shell(ANSWERS("training.json.gz"));
        if (outcome.status != 0 || strcmp(outcome.out, usual) != 0)
            test_stop(__FILE__, __LINE__, "byte %zu gives %d: %s", at, outcome.status,
                      outcome.errors);
    }
}

static void whatever_else_has_a_cache_files_name_is_replaced(void **state)
{
    static const char *const spoilers[] = {
        ": >$file",
        "truncate -s 20000 $file",
        "echo text >$file",
        "cp calls.sqlite $file",
        "printf '\\7' | dd of=$file bs=1 seek=63 conv=notrunc status=none", /* the version */
        "rm $file; mkfifo $file",
    };
    const char *file = only_cache_file("solver"), *usual = run_shell("$LAYUP stats solver").out;
    for (size_t i = 0; i < COUNT_OF(spoilers); i++) {
        struct outcome outcome = run_shell("file=%s; %s; $LAYUP stats solver", file, spoilers[i]);
        assert_string_equal(outcome.errors, "");
        assert_string_equal(outcome.out, usual);
        assert_contains(run_shell("$LAYUP cache list").out, "1928");
    }
}

static void a_query_that_meets_damage_halfway_prints_each_row_once(void **state)
{
    const char *file = only_cache_file("heat.csv.gz");
    const char *query = "$LAYUP sql heat.csv.gz 'SELECT * FROM intervals' | cksum";
    const char *usual = run_shell("%s", query).out;
    run_sql(file, "UPDATE pages SET data = zeroblob(8144) "
                  "WHERE id = (SELECT max(id) * 3 / 4 FROM pages)");
    const char *damaged = run_shell("cksum <%s", file).out;
    struct outcome outcome = run_shell("%s", query);
    assert_string_equal(outcome.errors, "");
    assert_string_equal(outcome.out, usual);
    assert_string_not_equal(run_shell("cksum <%s", file).out, damaged);
}

/* Runs the command once for each of its first reads, with the interference before that read. */
static void check_interference(const char *before, const char *interference, const char *command,
                               bool (*is_fine)(struct outcome outcome))
{
    run_shell("%s; FAULT_CALL=read FAULT_LOG=sites $LAYUP %s", before, command);
    size_t reads = file_content(scratch_path("sites")).size / sizeof(uint64_t);
    require(reads > 0);
    for (size_t at = 1; at <= reads; at += getenv("LAYUP_SWEEP") ? 1 : at) {
        struct outcome outcome =
            run_shell("%s; FAULT_CALL=read FAULT_AT=%zu FAULT_ACTION='!%s' $LAYUP %s", before, at,
                      interference, command);
        if (!is_fine(outcome))
            test_stop(__FILE__, __LINE__, "'%s' at read %zu gives %d: %s%.300s", interference, at,
                      outcome.status, outcome.errors, outcome.out);
    }
}

static const char *answer_before, *answer_after, *refusal_after;

static bool is_unchanged(struct outcome outcome)
{
    return outcome.status == 0 && strcmp(outcome.out, answer_before) == 0;
}

static bool is_old_or_new(struct outcome outcome)
{
    return is_unchanged(outcome) || (outcome.status == 0 && strcmp(outcome.out, answer_after) == 0);
}

/* Whatever that run said, it must not have left the cache a wrong idea of the file. */
static bool is_old_or_warned_of(struct outcome outcome)
{
    bool is_warned_of = outcome.status <= 1 && strstr(outcome.errors, "changed while it was read");
    bool is_refused_anyway = outcome.status == 1 && strcmp(outcome.errors, refusal_after) == 0;
    return (is_old_or_new(outcome) || is_warned_of || is_refused_anyway) &&
           strcmp(run_shell("$LAYUP stats t --table type/all").out, answer_after) == 0;
}

static void a_trace_that_changes_while_it_is_read_is_warned_of(void **state)
{
    static const struct {
        const char *trace, *change;
    } cases[] = {
        {"heat.csv", "tail -n 99 heat.csv >>t"},
        {"heat.csv", "truncate -s 200000 t"},
        {"heat.csv", "rm t"},
        {"pieces.slog", "truncate -s 100 t"},
        {"calls.sqlite", "truncate -s 4096 t"},
    };
    require(run_shell("gzip -dk heat.csv.gz").status == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("TRACE", cases[i].trace, 1);
        answer_before = run_shell("cp $TRACE t; $LAYUP stats t --table type/all").out;
        struct outcome after = run_shell("%s; $LAYUP stats t --table type/all", cases[i].change);
        answer_after = after.out;
        refusal_after = after.errors;
        check_interference("rm -rf cache t; cp $TRACE t; touch -d yesterday t", cases[i].change,
                           "stats -j1 t --table type/all", is_old_or_warned_of);
    }
}

static void a_cache_file_may_be_cut_or_removed_while_it_is_open(void **state)
{
    answer_before = run_shell("rm -rf cache; $LAYUP stats solver").out;
    const char *fill = "$LAYUP import solver >&2";
    check_interference(fill, "truncate -s 9000 cache/*", "stats -j1 solver", is_unchanged);
    check_interference(fill, "rm -r cache", "stats -j1 solver", is_unchanged);
}

/* The two files have the same layout, so each one's checksums hold in the other's places. */
static void a_file_copied_over_an_open_one_is_never_mixed_with_it(void **state)
{
    scratch_file("1.csv", TEXT("thread,state,start,end\n0,a,0,5\n0,b,5,8\n1,a,0,4\n1,b,4,8\n"));
    scratch_file("2.csv", TEXT("thread,state,start,end\n0,c,0,6\n0,d,6,8\n1,c,0,5\n1,d,5,8\n"));
    require(run_shell("for n in 1 2; do $LAYUP import $n.csv -o $n.layup; done").status == 0);
    answer_before = run_shell("$LAYUP stats 1.csv").out;
    answer_after = run_shell("$LAYUP stats 2.csv").out;
    const char *before = "cp 1.layup y.layup; touch -d yesterday y.layup";
    check_interference(before, "cp 2.layup y.layup", "stats -j1 y.layup", is_old_or_new);
}

static void a_wide_zstd_window_is_not_called_damage(void **state)
{
    scratch_file("wide.zst", TEXT("\x28\xb5\x2f\xfd\0\xa8\x11\0\0a\n")); /* 2 GB, for two bytes */
    struct outcome outcome = RUN_LAYUP("info", "wide.zst");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "zstd -d --long=31");
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flipped_bit_in_an_imported_file_is_named_or_harmless),
        cmocka_unit_test(a_cut_imported_file_is_named),
        cmocka_unit_test(a_damaged_part_is_named_and_imported_again),
        cmocka_unit_test(a_flipped_bit_in_the_cache_is_mended),
        cmocka_unit_test(whatever_else_has_a_cache_files_name_is_replaced),
        cmocka_unit_test(a_query_that_meets_damage_halfway_prints_each_row_once),
        cmocka_unit_test(a_trace_that_changes_while_it_is_read_is_warned_of),
        cmocka_unit_test(a_cache_file_may_be_cut_or_removed_while_it_is_open),
        cmocka_unit_test(a_file_copied_over_an_open_one_is_never_mixed_with_it),
        cmocka_unit_test(a_wide_zstd_window_is_not_called_damage),
    };
    cmocka_set_test_filter(count > 1 ? words[1] : "*");
    return cmocka_run_group_tests(tests, sweep_setup, NULL);
}
