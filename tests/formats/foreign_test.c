#include "support/reading.h"

static void what_is_not_read_is_named_with_its_converter(void **state)
{
    const struct {
        struct text content;
        const char *advice;
    } cases[] = {
        {TEXT("NVIDIA Tegra Profiler Report 2024"), "nsys export --type sqlite "},
        {TEXT("PERFILE2h\0\0\0"), "perf script --ns"},
        {TEXT("\x17\x08\x44tracing6\0"), "trace-cmd report -t"},
        {TEXT("LEVEL CPU SIZE 1\n1.fir\n"), "open the .prv"},
        {TEXT("PK\3\4....xl/workbook.xml"), "--convert-to csv"},
        {TEXT("PK\3\4...."), "unzip"},
        {TEXT("\3757zXZ\0"), "xz -dc"},
        {TEXT("BZh91AY&SY"), "bzip2 -dc"},
        {TEXT("SQLite format 3\0CREATE TABLE rocpd_op"), "rpd2tracing.py"},
        {TEXT("SQLite format 3\0"), "sqlite3 -header -csv"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(cases[i].content), cases[i].advice);
}

static void the_command_quotes_the_name(void **state)
{
    scratch_file("t.csv", TEXT("start,end\n1,2\n"));
    assert_contains(run_shell("tar -cf 'a b.tar' t.csv && $LAYUP info 'a b.tar'").errors,
                    "tar -xf 'a b.tar'");
}

static void a_store_must_be_a_plain_file(void **state)
{
    char head[100] = "SQLite format 3";
    memcpy(head + 68, (char[]){'L', 'A', 'Y', 'U'}, 4);
    scratch_file("store", (struct text){head, sizeof head});
    assert_contains(run_shell("cat store | $LAYUP info -").errors, "must be a plain file");
}

static void ordinary_text_is_not_claimed(void **state)
{
    static const char *const texts[] = {
        "# Notes\nLines look like this:\n```\n@0,1,2\na-1 [000] 1.5: sched_switch: x\n```\n",
        "#include <stdio.h>\n/*\n@0:15\n*/\n",
        "\n\nThe run of Tuesday\n@everyone: see node/cpu\n",
        "[12] 10:15: started\nrank 3 [0] done: 1.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(refusal_of(text_of(texts[i])), "unknown format");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_read_is_named_with_its_converter),
        cmocka_unit_test(the_command_quotes_the_name),
        cmocka_unit_test(a_store_must_be_a_plain_file),
        cmocka_unit_test(ordinary_text_is_not_claimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
