#include "support/testing.h"

#include "layup/analysis/table_writer.h"

/* Two rows, of a time and a count. */
static struct table *small_table(const char *first_label, const char *second_label)
{
    struct error err;
    struct table *table = table_new("type/all", 2, 2, &err);
    require_ok(table, &err);
    table->rows[0].text = first_label;
    table->rows[1].text = second_label;
    table->columns[0].text = "time";
    table->columns[1].text = "-";
    table->values[0] = (struct value){VALUE_TIME, .integer = 1500000000};
    table->values[1] = (struct value){VALUE_COUNT, .integer = 7};
    table->values[2] = (struct value){VALUE_TIME, .integer = 12000000501};
    table->values[3] = (struct value){VALUE_COUNT, .integer = 1234};
    return table;
}

static void expect_written(struct table *table, size_t copies, enum table_format format,
                           const char *wanted)
{
    struct buffer out = {0};
    tables_write((struct table *[]){table, table}, copies, (struct range){-2000000, 10000000000},
                 format, &out);
    assert_string_equal(buffer_string(&out), wanted);
    buffer_free(&out);
}

static void each_format_has_its_layout(void **state)
{
    struct table *table = small_table("MPI_Wait", "\xe8\xa8\x88");
    expect_written(table, 1, TABLE_TEXT,
                   "type/all\n"
                   "               time     -\n"
                   "MPI_Wait   1.500000     7\n"
                   "\xe8\xa8\x88        12.000001  1234\n");
    table->rows[1].text = "b";
    expect_written(table, 2, TABLE_STATS,
                   "type/all\ttime\t-\nMPI_Wait\t1.500000\t7\nb\t12.000001\t1234\n\f"
                   "type/all\ttime\t-\nMPI_Wait\t1.500000\t7\nb\t12.000001\t1234\n");
    expect_written(table, 1, TABLE_CSV, "type/all,time,-\nMPI_Wait,1.500000,7\nb,12.000001,1234\n");
    expect_written(table, 1, TABLE_MARKDOWN,
                   "| type/all | time | - |\n| :-- | --: | --: |\n"
                   "| MPI_Wait | 1.500000 | 7 |\n| b | 12.000001 | 1234 |\n");
    expect_written(table, 1, TABLE_JSON,
                   "{\"from_s\":-0.002,\"to_s\":10,\"tables\":[{\"spec\":\"type/all\","
                   "\"index\":[\"MPI_Wait\",\"b\"],\"columns\":[\"time\",\"-\"],"
                   "\"data\":[[1.5,7],[12.000000501,1234]]}]}\n");
    table_free(table);
}

static void names_stay_text(void **state)
{
    struct table *table = small_table("=1+\"a\",b", "<i>|\t\n\f\033_x");
    table->digits = 0;
    expect_written(table, 1, TABLE_STATS,
                   "type/all\ttime\t-\n=1+\"a\",b\t2\t7\n<i>|    _x\t12\t1234\n");
    expect_written(table, 1, TABLE_CSV,
                   "type/all,time,-\n\"'=1+\"\"a\"\",b\",2,7\n<i>|    _x,12,1234\n");
    expect_written(table, 1, TABLE_MARKDOWN,
                   "| type/all | time | - |\n| :-- | --: | --: |\n"
                   "| =1+\"a\",b | 2 | 7 |\n| \\<i\\>\\|    \\_x | 12 | 1234 |\n");
    table_free(table);
}

static void estimates_and_gaps_are_marked(void **state)
{
    struct table *table = small_table("a", "b");
    table->values[0].is_estimate = true;
    table->values[1].type = VALUE_NONE;
    table->values[2] = (struct value){VALUE_SHARE, .real = 0.25};
    table->values[3] = (struct value){VALUE_TEXT, .text = "yes"};
    table_add_note(table, "A note.");
    expect_written(table, 1, TABLE_TEXT,
                   "type/all\n        time  -\na  ~1.500000  n/a\nb      25.0%  yes\nA note.\n");
    expect_written(table, 1, TABLE_JSON,
                   "{\"from_s\":-0.002,\"to_s\":10,\"tables\":[{\"spec\":\"type/all\","
                   "\"index\":[\"a\",\"b\"],\"columns\":[\"time\",\"-\"],\"data\":[[1.5,null],"
                   "[0.25,\"yes\"]],\"estimates\":[[0,0]],\"notes\":[\"A note.\"]}]}\n");
    table_free(table);
}

static void texts_and_notes_are_wrapped(void **state)
{
    struct table *table = small_table("a", "b");
    table->values[0] = (struct value){
        VALUE_TEXT, true,
        .text = "one two three four five six seven eight nine ten eleven 12.5 ms, and more"};
    table->values[2] = (struct value){VALUE_TEXT, .text = "no"};
    table_add_note(table, "%076d ends here.", 0);
    expect_written(table, 1, TABLE_TEXT,
                   "type/all\n"
                   "   time                                                             -\n"
                   "a  ~one two three four five six seven eight nine ten eleven         7\n"
                   "   12.5 ms, and more\n"
                   "b  no                                                            1234\n"
                   "0000000000000000000000000000000000000000000000000000000000000000000000000000\n"
                   "  ends here.\n");
    table->values[0].text = "1,2";
    expect_written(table, 1, TABLE_CSV, "type/all,time,-\na,\"~1,2\",7\nb,no,1234\n");
    table->row_count = 0;
    table->notes.items[0] = "n/a: no cpus";
    expect_written(table, 1, TABLE_TEXT, "type/all\nn/a: no cpus\n");
    table_free(table);
}

static void shortened_names_still_differ(void **state)
{
    enum { NAMES = 64, LENGTH = 400 };
    struct error err;
    struct table *table = table_new("type/all", NAMES, 1, &err);
    require_ok(table, &err);
    for (size_t row = 0; row < NAMES; row++) {
        struct buffer name = {0};
        for (size_t i = 0; i < LENGTH; i++)
            buffer_add_string(&name,
                              i % 70 == 0 && (row >> (i / 70) & 1) ? "\xc3\xa9" : "\xc3\xa8");
        table->rows[row].text = arena_copy(&table->arena, buffer_text(&name));
        buffer_free(&name);
    }
    struct buffer out = {0};
    tables_write(&table, 1, (struct range){0}, TABLE_TEXT, &out);
    assert_contains(buffer_string(&out), "--format csv has them whole");
    struct names lines = {0};
    for (struct text rest = buffer_text(&out); rest.size > 0;) {
        struct text line = text_split(&rest, '\n');
        assert_true(text_columns(line) < 80 && !text_find(line, "\xc3\x83"));
        names_add(&lines, line);
    }
    assert_int_equal(lines.texts.count, NAMES + 3);
    names_free(&lines);
    buffer_free(&out);
    table_free(table);
}

static void a_call_tree_is_an_outline(void **state)
{
    struct table *table = small_table("main", "main;solve");
    table->title = "calltree";
    expect_written(
        table, 1, TABLE_TEXT,
        "calltree\n             time     -\nmain     1.500000     7\n solve  12.000001  1234\n");
    table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_has_its_layout),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(estimates_and_gaps_are_marked),
        cmocka_unit_test(texts_and_notes_are_wrapped),
        cmocka_unit_test(shortened_names_still_differ),
        cmocka_unit_test(a_call_tree_is_an_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
