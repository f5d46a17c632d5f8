/* Searches, and the longest interval behind a figure, against brute force. */
#include "support/random_trace.h"

#include "layup/analysis/pivot.h"
#include "layup/analysis/search.h"

#include <stdio.h>

enum { SEEDS = 12, CELLS = 23 };

struct trial {
    struct model *model;
    struct analysis_request request;
    enum search_scope scope;
    int state; /* the pattern names it, and also serials that end in 37 */
    bool rows[MODEL_THREAD_LIMIT];
};

static bool matches(const struct trial *trial, const struct model_interval *interval)
{
    return trial->rows[interval->thread] &&
           (MODEL_STATE_OF(interval->kind) == trial->state ||
            (trial->scope == SEARCH_ALL && interval->serial % 100 == 37));
}

static int in_order(const void *left, const void *right)
{
    const struct search_place *a = left, *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->index, b->index);
}

static void check_steps(const struct trial *trial, struct search *search)
{
    ARRAY(struct search_place) all = {0};
    for (size_t t = 0; t < trial->model->thread_count; t++) {
        const struct model_thread *thread = &trial->model->threads[t];
        for (size_t i = 0; i < thread->intervals.count; i++)
            if (matches(trial, &thread->intervals.items[i]))
                ARRAY_PUSH(&all,
                           (struct search_place){thread->intervals.items[i].begin, (int64_t)t, i});
    }
    ARRAY_SORT(&all, in_order);
    struct error err;
    uint64_t count;
    require_ok(search_count(search, &count, &err), &err);
    assert_int_equal(count, all.count);

    for (size_t round = 0; all.count && round < 20; round++) {
        size_t at = round < 2 ? round * (all.count - 1) : random_below(&trial->model->seed, count);
        for (int way = BACKWARD; way <= FORWARD; way += 2) {
            struct hit hit;
            bool has_wrapped;
            require_ok(search_step(search, all.items[at], way, &hit, &has_wrapped, &err), &err);
            struct search_place found = place_of_hit(&hit);
            size_t next = (at + (way == FORWARD ? 1 : all.count - 1)) % all.count;
            require(hit.is_found && in_order(&found, &all.items[next]) == 0);
            assert_int_equal(has_wrapped, way == FORWARD ? next == 0 : at == 0);
        }
    }
    free(all.items);
}

static void check_cells(const struct trial *trial, struct search *search, uint32_t t)
{
    struct search_cell cells[CELLS] = {0};
    struct range window = trial->request.selection.window;
    struct error err;
    require_ok(search_cells(search, (struct track){.thread = t, .cpu = NO_CPU}, cells, CELLS, &err),
               &err);
    const struct model_thread *thread = &trial->model->threads[t];
    for (size_t c = 0; c < CELLS; c++) {
        struct range cell = {range_edge(window, c, CELLS), range_edge(window, c + 1, CELLS)};
        struct search_cell expected = {0};
        for (size_t i = 0; i < thread->intervals.count; i++) {
            const struct model_interval *interval = &thread->intervals.items[i];
            if (!matches(trial, interval) || !model_in_window(trial->model, interval, cell))
                continue;
            expected.has_match = true;
            expected.covered += overlap_of(cell, (struct range){interval->begin, interval->end});
        }
        assert_int_equal(cells[c].has_match, expected.has_match);
        assert_int_equal(cells[c].covered, expected.covered);
    }
}

static void searches_agree_with_brute_force(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct model *model = model_new(seed, 3000);
        struct trial trial = {.model = model, .state = (int)(seed % MODEL_STATES)};
        for (size_t t = 0; t < model->thread_count; t++)
            trial.rows[t] = random_below(&model->seed, 4) != 0;
        struct range window = {0, MAX(model->span, CELLS)};
        if (seed % 2 && model->span / 3 > CELLS)
            window = (struct range){model->span / 3, model->span / 3 * 2};
        trial.request = (struct analysis_request){
            .store = model->store, .selection = {window, VIEW_RANK_THREAD, trial.rows}, .jobs = 1};
        char name[60], pattern[100];
        search_pattern_for(model_states[trial.state], name, sizeof name);
        snprintf(pattern, sizeof pattern, "%s|^serial=[0-9]*37$", name);
        for (trial.scope = SEARCH_NAMES; trial.scope <= SEARCH_ALL; trial.scope++) {
            struct error err;
            struct search *search = search_new(&trial.request, pattern, trial.scope, &err);
            require_ok(search, &err);
            check_steps(&trial, search);
            for (uint32_t t = 0; t < model->thread_count; t++)
                check_cells(&trial, search, t);
            search_free(search);
        }
        model_free(model);
    }
}

static void a_cell_leads_to_its_longest_interval(void **state)
{
    (void)state;
    struct model *model = model_new(5, 2000);
    struct analysis_request request = {.store = model->store, .jobs = 1, .digits = -1};
    struct range window = request.selection.window = (struct range){0, model->span / 2 + 1};
    struct table *table;
    struct error err;
    require_ok(pivot_compute(&request, (const char *[]){"rank/type"}, 1, &table, &err), &err);
    for (size_t cell = 0; cell < table->row_count * table->column_count; cell++) {
        size_t row = cell / table->column_count, column = cell % table->column_count;
        int64_t longest = -1;
        for (size_t t = 0; t < model->thread_count; t++) {
            const struct model_thread *thread = &model->threads[t];
            for (size_t i = 0; i < thread->intervals.count; i++) {
                const struct model_interval *at = &thread->intervals.items[i];
                if (thread->rank == strtol(table->rows[row].text, NULL, 10) &&
                    !strcmp(model_states[MODEL_STATE_OF(at->kind)], table->columns[column].text) &&
                    model_in_window(model, at, window))
                    longest = MAX(longest, at->end - at->begin);
            }
        }
        struct evidence evidence = evidence_of_cell(model->trace, table, row, column);
        struct hit hit;
        require_ok(evidence_longest(&request, &evidence, &hit, &err), &err);
        assert_int_equal(hit.is_found ? hit.interval.end - hit.interval.begin : -1, longest);
    }
    table_free(table);
    model_free(model);
}

static void patterns_mean_what_people_expect(void **state)
{
    (void)state;
    static const struct {
        const char *pattern;
        uint64_t count;
    } cases[] = {
        {"wait", 2},  {"Wait", 1},  {"WAIT", 0}, {"^wait$", 1},        {"f(", 1},     {"f(int)", 1},
        {"wait|", 0}, {"f|MPI", 2}, {"[", 0},    {"(a{999}){999}", 0}, {"size=7", 1}, {"(a)\\1", 0},
    };
    struct store *store = open_content(
        TEXT("[{\"ph\":\"X\",\"name\":\"MPI_Wait\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":1},"
             "{\"ph\":\"X\",\"name\":\"wait\",\"pid\":1,\"tid\":1,\"ts\":1,\"dur\":1},"
             "{\"ph\":\"X\",\"name\":\"f(int)\",\"pid\":1,\"tid\":1,\"ts\":2,\"dur\":1,"
             "\"args\":{\"size\":7}}]"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        uint64_t count;
        struct search *search = search_new(&(struct analysis_request){.store = store},
                                           cases[i].pattern, SEARCH_ALL, &err);
        require_ok(search && search_count(search, &count, &err), &err);
        if (count != cases[i].count)
            test_stop(__FILE__, __LINE__, "%s has %d matches", cases[i].pattern, (int)count);
        search_free(search);
    }
    store_close(store);
}

static void instants_are_found_wherever_they_lie(void **state)
{
    (void)state;
    struct store *store =
        open_content(TEXT("[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":5,\"dur\":2},"
                          "{\"ph\":\"i\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":5},"
                          "{\"ph\":\"i\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":5},"
                          "{\"ph\":\"i\",\"name\":\"b\",\"pid\":1,\"tid\":1,\"ts\":6},"
                          "{\"ph\":\"i\",\"name\":\"a\",\"pid\":1,\"tid\":2,\"ts\":1},"
                          "{\"ph\":\"i\",\"name\":\"a\",\"pid\":1,\"tid\":2,\"ts\":9}]"));
    const struct search_place all[] = {{-4000, 1, FIRST_INSTANT_INDEX},
                                       {0, 0, 0},
                                       {0, 0, FIRST_INSTANT_INDEX},
                                       {0, 0, FIRST_INSTANT_INDEX + 1},
                                       {4000, 1, FIRST_INSTANT_INDEX}};
    struct error err;
    uint64_t count;
    struct search *search =
        search_new(&(struct analysis_request){.store = store}, "^a$", SEARCH_ALL, &err);
    require_ok(search && search_count(search, &count, &err), &err);
    assert_int_equal(count, COUNT_OF(all));
    for (size_t at = 0; at < COUNT_OF(all); at++) {
        for (int way = BACKWARD; way <= FORWARD; way += 2) {
            struct hit hit;
            bool has_wrapped;
            require_ok(search_step(search, all[at], way, &hit, &has_wrapped, &err), &err);
            struct search_place found = place_of_hit(&hit);
            size_t next = (at + (way == FORWARD ? 1 : COUNT_OF(all) - 1)) % COUNT_OF(all);
            require(hit.is_found && in_order(&found, &all[next]) == 0);
        }
    }
    search_free(search);
    store_close(store);
}

static void a_cell_of_a_state_with_colons_keeps_its_cpu(void **state)
{
    (void)state;
    struct store *store =
        open_content(TEXT("rank,cpu,state,begin,end\n0,0,a::b,0,1\n0,1,a::b,1,5\n"));
    struct analysis_request request = {.store = store,
                                       .selection.window = {0, store_trace(store)->span}};
    struct table *table;
    struct error err;
    require_ok(pivot_compute(&request, (const char *[]){"cpu:type/all"}, 1, &table, &err), &err);
    assert_int_equal(evidence_of_cell(store_trace(store), table, 0, 0).cpu, 0);
    table_free(table);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_agree_with_brute_force),
        cmocka_unit_test(a_cell_leads_to_its_longest_interval),
        cmocka_unit_test(patterns_mean_what_people_expect),
        cmocka_unit_test(instants_are_found_wherever_they_lie),
        cmocka_unit_test(a_cell_of_a_state_with_colons_keeps_its_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
