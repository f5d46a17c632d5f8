#include "support/testing.h"

#include "layup/analysis/selection.h"

static const char rows_csv[] = "node,rank,thread,cpu,state,start,end\n"
                               "alpha,0,0,0,MPI_Send,0,1\n"
                               "alpha,0,1,1,MPI_Wait,0,1\n"
                               "alpha,3,2,2,\"f(a,b)\",0,1\n"
                               "beta,7,0,0,a*b,0,1\n"
                               "beta,10,5,1,axb,0,1\n"
                               "beta,10,5,1,\xc3\xa9t\xc3\xa9,1,2\n";

/* Of a view's rows, or of the states for VIEW_COUNT. */
static void expect_matches(const struct trace *trace, enum view view, const char *pattern,
                           const char *wanted)
{
    bool of_states = view == VIEW_COUNT;
    size_t count, listed = 0;
    bool *matched = of_states ? states_matching(trace, pattern, &count)
                              : rows_matching(trace, view, pattern, &count);
    require(matched);
    struct buffer got = {0};
    for (size_t i = 0; i < (of_states ? trace->state_count : trace->rows[view].count); i++)
        if (matched[i])
            buffer_printf(&got, "%s%s", listed++ ? " " : "",
                          of_states ? trace->states[i].name : trace->rows[view].items[i].label);
    assert_string_equal(buffer_string(&got), wanted);
    assert_int_equal(count, listed);
    buffer_free(&got);
    free(matched);
}

static void rows_match_by_label_number_and_part(void **state)
{
    struct store *store = open_content(text_of(rows_csv));
    const struct trace *trace = store_trace(store);
    expect_matches(trace, VIEW_RANK, "3-7", "3 7");
    expect_matches(trace, VIEW_RANK, "1", "");
    expect_matches(trace, VIEW_RANK, "0, 1?", "0 10");
    expect_matches(trace, VIEW_RANK_THREAD, "0:*", "0:0 0:1");
    expect_matches(trace, VIEW_RANK_THREAD, "3-10", "3:2 7:0 10:5");
    expect_matches(trace, VIEW_RANK_THREAD, "*:1-2", "0:1 3:2");
    expect_matches(trace, VIEW_NODE_THREAD, "beta", "beta:0 beta:5");
    expect_matches(trace, VIEW_NODE_THREAD, "3-7", "alpha:2 beta:0");
    expect_matches(trace, VIEW_NODE_CPU, "al*:1,beta:0", "alpha:1 beta:0");
    store_close(store);
}

static void states_match_by_wildcards_and_escapes(void **state)
{
    struct store *store = open_content(text_of(rows_csv));
    const struct trace *trace = store_trace(store);
    expect_matches(trace, VIEW_COUNT, "MPI_*", "MPI_Send MPI_Wait");
    expect_matches(trace, VIEW_COUNT, "MPI", "");
    expect_matches(trace, VIEW_COUNT, "a*b", "a*b axb");
    expect_matches(trace, VIEW_COUNT, "a\\*b", "a*b");
    expect_matches(trace, VIEW_COUNT, "f(a\\,b),axb", "axb f(a,b)");
    expect_matches(trace, VIEW_COUNT, "?t?", "\xc3\xa9t\xc3\xa9");
    expect_matches(trace, VIEW_COUNT, "**a*t", "MPI_Wait");
    expect_matches(trace, VIEW_COUNT, ",\\", "");
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_match_by_label_number_and_part),
        cmocka_unit_test(states_match_by_wildcards_and_escapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
