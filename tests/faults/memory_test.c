/* An allocation or a new thread that fails changes no result: there is the usual one, or an error.
 */
#include "sweep.h"

#include <stdio.h>

#define EMPTY_CACHE "rm -rf cache"
#define FULL_CACHE "$LAYUP import $TRACE"
#define WHOLE_TRACE(path) "rm -f all.json; $LAYUP export " path " -o all.json; cksum all.json"

static size_t sweep_memory(size_t sample, struct scenario scenario)
{
    return sweep((struct fault){"allocate", "once", "memory", sample}, scenario) +
           sweep((struct fault){"allocate", "on", "memory", sample / 4}, scenario);
}

static void an_import_is_whole_or_not_kept(void **state)
{
    size_t wrong = 0;
    for (size_t i = 0; sweep_trace(i); i++)
        wrong += sweep_memory(
            8, (struct scenario){EMPTY_CACHE, "$LAYUP info -j1 $TRACE", WHOLE_TRACE("$TRACE")});
    assert_int_equal(wrong, 0);
}

static void parts_are_written_and_joined(void **state)
{
    const char *parts = "$LAYUP import solver --shard 0/2 -o parts;"
                        "$LAYUP import solver --shard 1/2 -o parts";
    require(run_shell("%s", parts).status == 0);
    size_t wrong = sweep_memory(
        8, (struct scenario){EMPTY_CACHE, "$LAYUP info -j1 parts", WHOLE_TRACE("parts")});
    wrong += sweep_memory(4, (struct scenario){"rm parts/part-1-*",
                                               "$LAYUP import -j1 solver --shard 1/2 -o parts",
                                               WHOLE_TRACE("parts")});
    wrong +=
        sweep_memory(4, (struct scenario){NULL, "$LAYUP cache list --format csv | cut -d, -f1-4;"
                                                "exit ${PIPESTATUS[0]}"});
    assert_int_equal(wrong, 0);
}

static size_t sweep_command(const char *words, const char *output)
{
    char command[512], before[128], after[128];
    snprintf(command, sizeof command, "$LAYUP -j1 %s", words);
    snprintf(before, sizeof before, "rm -f %s", output ? output : "");
    snprintf(after, sizeof after, "cksum %s", output ? output : "");
    return sweep_memory(4,
                        (struct scenario){output ? before : NULL, command, output ? after : NULL});
}

static void every_command_is_exact_or_fails(void **state)
{
    static const char *const commands[] = {
        "stats $TRACE --format text --table bin/type --table 'rank:cpu/category/p90(duration)'",
        "stats $TRACE --format json --align messages --rows '*0*' --hide 'x*' --from 1ns",
        "stats $TRACE --format markdown --report={histogram,calltree,concurrency,rows,efficiency}",
        "stats $TRACE --format csv --report={waits,critical-path,messages,clocks,rules}",
        "stats $TRACE --format text --report={steps,device,kernels,migrations}",
        "findings $TRACE",
        "diff $TRACE $TRACE",
        "sql $TRACE \"SELECT state, max(attributes), count(*) FROM intervals WHERE state REGEXP "
        "'e' "
        "GROUP BY 1 UNION ALL SELECT 'arrows', 0, count(*) FROM arrows\"",
        "show $TRACE --color always",
    };
    size_t wrong = 0;
    for (size_t i = 0; sweep_trace(i) && (i < 3 || getenv("LAYUP_SWEEP")); i++) {
        require(run_shell(FULL_CACHE).status == 0);
        for (size_t command = 0; command < COUNT_OF(commands); command++)
            if (getenv("LAYUP_SWEEP") || command % 3 == i)
                wrong += sweep_command(commands[command], NULL);
    }
    assert_int_equal(wrong, 0);
}

static void every_export_is_exact_or_absent(void **state)
{
    static const char *const outputs[] = {"x.json", "x.csv", "x.svg", "x.folded", "x.stats"};
    size_t wrong = 0;
    require(run_shell("$LAYUP import training.json.gz").status == 0);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        char words[64];
        snprintf(words, sizeof words, "export training.json.gz -o %s", outputs[i]);
        wrong += sweep_command(words, outputs[i]);
    }
    assert_int_equal(wrong, 0);
}

static void fewer_threads_do_the_same_work(void **state)
{
    struct scenario scenario = {EMPTY_CACHE,
                                "$LAYUP findings -j4 solver && $LAYUP stats -j4 heat.csv.gz"};
    size_t wrong = sweep((struct fault){"thread", "once", "^never$", 4}, scenario);
    wrong += sweep((struct fault){"thread", "on", "^never$", 2}, scenario);
    wrong += sweep((struct fault){"allocate", "once", "memory", 12}, scenario);
    assert_int_equal(wrong, 0);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_import_is_whole_or_not_kept),
        cmocka_unit_test(parts_are_written_and_joined),
        cmocka_unit_test(every_command_is_exact_or_fails),
        cmocka_unit_test(every_export_is_exact_or_absent),
        cmocka_unit_test(fewer_threads_do_the_same_work),
    };
    cmocka_set_test_filter(count > 1 ? words[1] : "*");
    return cmocka_run_group_tests(tests, sweep_setup, NULL);
}
