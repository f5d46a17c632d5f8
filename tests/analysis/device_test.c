#include "support/testing.h"

#include "layup/analysis/classes.h"
#include "layup/analysis/context.h"
#include "layup/analysis/diff.h"
#include "layup/analysis/findings.h"
#include "layup/analysis/steps.h"

#include <glob.h>
#include <stdio.h>

#define US INT64_C(1000)

static struct analysis_request whole(struct store *store)
{
    return (struct analysis_request){
        .store = store, .selection.window = {0, store_trace(store)->span}, .jobs = 2};
}

static table_list run_report(const char *name, const struct analysis_request *request)
{
    struct error err;
    table_list tables = {0};
    struct analysis_request own = *request;
    own.context = analysis_context_new(own.store);
    require_ok(report_named(name)->compute(&own, &tables, &err), &err);
    analysis_context_free(own.context);
    return tables;
}

static const struct table *titled(const table_list *tables, const char *title)
{
    for (size_t i = 0; i < tables->count; i++)
        if (strcmp(tables->items[i]->title, title) == 0)
            return tables->items[i];
    test_stop(__FILE__, __LINE__, "no table %s", title);
}

static int64_t cell(const table_list *tables, const char *title, const char *row, size_t column)
{
    const struct table *table = titled(tables, title);
    for (size_t i = 0; i < table->row_count; i++)
        if (strstr(table->rows[i].text, row))
            return table_at(table, i, column)->integer;
    test_stop(__FILE__, __LINE__, "no row %s in %s", row, title);
}

static void add_event(struct buffer *json, const char *category, const char *name, int pid, int tid,
                      int begin, int end, int correlation)
{
    buffer_printf(json,
                  "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%d,"
                  "\"dur\":%d,\"args\":{\"correlation\":%d}}\n",
                  json->size ? "," : "[", category, name, pid, tid, begin, end - begin,
                  correlation);
}

static void add_host(struct buffer *json, const char *name, int pid, int begin, int end)
{
    add_event(json, "x", name, pid, pid, begin, end, 0);
}

static void add_launch(struct buffer *json, int begin, int end, int correlation)
{
    add_event(json, "cuda_runtime", "cudaLaunchKernel", 100, 100, begin, end, correlation);
}

static void add_kernel(struct buffer *json, const char *name, int stream, int begin, int end,
                       int correlation)
{
    add_event(json, "kernel", name, 0, stream, begin, end, correlation);
}

static struct store *finish(struct buffer *json)
{
    buffer_add_string(json, "]");
    struct store *store = open_content(buffer_text(json));
    buffer_free(json);
    *json = (struct buffer){0};
    return store;
}

/* `kind` is NULL where there must be none. */
static void expect_finding(struct store *store, const char *kind, const char *words)
{
    struct analysis_request request = whole(store);
    struct findings findings = {0};
    struct error err;
    request.context = analysis_context_new(store);
    require_ok(findings_compute(&request, &findings, &err), &err);
    analysis_context_free(request.context);
    size_t count = 0;
    for (size_t i = 0; i < findings.items.count; i++) {
        const struct finding *found = &findings.items.items[i];
        if (!strstr("warm-up slow-step idle-gpu exposed-communication",
                    finding_kind_name(found->kind)))
            continue;
        assert_string_equal(finding_kind_name(found->kind), kind ? kind : "none");
        assert_contains(found->text, words);
        count++;
    }
    assert_int_equal(count, kind != NULL);
    findings_free(&findings);
    store_close(store);
}

static void worked_example(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int begin, end, launch, launch_end, queue, stall;
    } kernels[] = {{"K1", 10, 40, 0, 5, 5, 5},
                   {"K2", 42, 60, 6, 9, 33, 2},
                   {"K3", 150, 170, 140, 145, 5, 5},
                   {"K4", 230, 240, 146, 149, 81, 60}};
    struct buffer json = {0};
    for (int i = 0; i < 4; i++) {
        add_launch(&json, kernels[i].launch, kernels[i].launch_end, i + 1);
        add_kernel(&json, kernels[i].name, 7, kernels[i].begin, kernels[i].end, i + 1);
    }
    add_kernel(&json, "ncclKernel", 9, 50, 100, 0);
    add_host(&json, "load", 100, 20, 130);
    struct analysis_request request = whole(finish(&json));

    table_list tables = run_report("device", &request);
    const int64_t breakdown[] = {78, 40, 0, 112}, gaps[] = {85, 7, 60, 0};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(cell(&tables, "device", "", i), breakdown[i] * US);
        assert_int_equal(cell(&tables, "device/streams", "", i), gaps[i] * US);
    }
    assert_float_equal(table_at(tables.items[0], 0, 5)->real, 0.2, 1e-6);
    assert_int_equal(cell(&tables, "device/host", "load", 0), 30 * US);
    assert_int_equal(tables.items[0]->rows[0].time.to, kernels[3].begin * US);
    table_list_free(&tables);

    tables = run_report("kernels", &request);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(cell(&tables, "kernels", kernels[i].name, 5), kernels[i].queue * US);
        assert_int_equal(cell(&tables, "kernels/totals", kernels[i].name, 3),
                         kernels[i].stall * US);
    }
    table_list_free(&tables);

    /* From, to; then the idle time, and its parts that wait for the host and for something else. */
    static const int64_t windows[][5] = {
        {1, 240, 112, 45, 60}, {120, 200, 60, 25, 30}, {180, 190, 10, 0, 10}, {0, 30, 0, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        struct analysis_request part = request;
        part.selection.window = (struct range){windows[i][0] * US, windows[i][1] * US};
        tables = run_report("device", &part);
        assert_int_equal(cell(&tables, "device", "", 3), windows[i][2] * US);
        assert_int_equal(cell(&tables, "device/idle", "", 0), windows[i][3] * US);
        assert_int_equal(cell(&tables, "device/idle", "", 2), windows[i][4] * US);
        table_list_free(&tables);
    }

    /* K1, which K2 queued behind, lies before this window. */
    request.selection.window.from = 41 * US;
    tables = run_report("kernels", &request);
    assert_int_equal(cell(&tables, "kernels/totals", "K2", 3), kernels[1].stall * US);
    table_list_free(&tables);
    store_close(request.store);
}

/* ---- The plain way: count what is open between each edge and the next ---- */

struct edge {
    int64_t time;
    int sort, change; /* compute, communication or memory, as in the report's columns */
};

struct plain {
    const struct classes *classes;
    ARRAY(struct edge) edges;
};

static bool add_edges(void *context, const struct interval *intervals, size_t count)
{
    struct plain *plain = context;
    for (size_t i = 0; i < count; i++) {
        unsigned has = plain->classes->of_kind[intervals[i].kind];
        int sort = has & CLASS_COMMUNICATION ? 1 : has & CLASS_MEMORY ? 2 : 0;
        if (!(has & CLASS_ANNOTATION)) {
            ARRAY_PUSH(&plain->edges, (struct edge){intervals[i].begin, sort, 1});
            ARRAY_PUSH(&plain->edges, (struct edge){intervals[i].end, sort, -1});
        }
    }
    return true;
}

static int compare_edges(const void *a, const void *b)
{
    return COMPARE(((const struct edge *)a)->time, ((const struct edge *)b)->time);
}

static void check_row(const struct analysis_request *request, const struct table *table, size_t row)
{
    const struct trace *trace = store_trace(request->store);
    const struct thread *own = &trace->threads[table->rows[row].thread];
    struct error err;
    struct classes *classes = classes_new(trace, &err);
    struct plain plain = {.classes = classes};
    struct store_reader *reader = store_take_reader(request->store, NULL);
    require(classes && reader);
    for (uint32_t i = 0; i < trace->thread_count; i++) {
        struct scan scan = {.thread = i, .window = {0, trace->span}};
        if (trace->threads[i].rank == own->rank && !strcmp(trace->threads[i].device, own->device))
            require_ok(store_scan(reader, &scan, add_edges, &plain, &err), &err);
    }
    store_give_back(reader);
    struct range window = request->selection.window;
    ARRAY_SORT(&plain.edges, compare_edges);

    int64_t open[3] = {0}, times[4] = {0};
    for (size_t i = 0; i + 1 < plain.edges.count; i++) {
        const struct edge *edge = &plain.edges.items[i];
        open[edge->sort] += edge->change;
        size_t column = 0;
        while (column < 3 && open[column] <= 0)
            column++;
        times[column] += MAX(0, MIN(edge[1].time, window.to) - MAX(edge->time, window.from));
    }
    for (size_t column = 0; column < 4; column++)
        assert_int_equal(table_at(table, row, column)->integer, times[column]);
    free(plain.edges.items);
    classes_free(classes);
}

static void check_against_plain(struct store *store)
{
    struct analysis_request request = whole(store);
    int64_t span = request.selection.window.to;
    for (int is_part = 0; is_part < 2; is_part++) {
        request.selection.window = (struct range){is_part * span / 3, span - is_part * span / 7};
        table_list tables = run_report("device", &request);
        assert_true(is_part || tables.items[0]->row_count > 0);
        for (size_t row = 0; row < tables.items[0]->row_count; row++)
            check_row(&request, tables.items[0], row);
        table_list_free(&tables);
    }
}

static void agrees_with_the_plain_way(void **state)
{
    (void)state;
    static const char *const names[] = {"gemm", "gemm", "ncclKernel", "Memcpy HtoD"};
    for (uint64_t round = 0, seed = 7; round < 8; round++) {
        struct buffer json = {0};
        int count = round == 0 ? 36000 : 200; /* several batches a stream, once */
        for (int i = 1; i <= count; i++) {
            int begin = i * 20 + (int)random_below(&seed, 90);
            add_launch(&json, i * 20 - 10, i * 20 - 7, i);
            add_kernel(&json, names[random_below(&seed, 4)], (int)random_below(&seed, 2 + round),
                       begin, begin + (int)random_below(&seed, 40), i);
        }
        add_event(&json, "gpu_user_annotation", "forward", 0, 1, 0, 3000, 0);
        struct analysis_request request = whole(finish(&json));
        check_against_plain(request.store);
        table_list tables = run_report("kernels", &request);
        int64_t launched = 0;
        for (size_t i = 1; i < COUNT_OF(names); i++)
            launched += cell(&tables, "kernels/totals", names[i], 4);
        assert_int_equal(launched, count);
        table_list_free(&tables);
        store_close(request.store);
    }
}

static void agrees_on_real_traces(void **state)
{
    (void)state;
    glob_t found = {0};
    if (glob(source_path(
                 "../shared/corpus/chrome/kineto-{2021*gz,2rank,cuda*gz,h100*gz,rocm*gz,vllm*gz}"),
             GLOB_BRACE, NULL, &found) != 0)
        skip();
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct store *store = open_trace(found.gl_pathv[i]);
        check_against_plain(store);
        store_close(store);
    }
    globfree(&found);
}

/* ---- Findings ---- */

static struct store *device_run(int pause, int exposed)
{
    struct buffer json = {0};
    for (int i = 0, now = 0; i < 20; i++, now += 1010 + pause + exposed) {
        add_host(&json, "load", 100, now, now + pause);
        add_launch(&json, now + pause, now + pause + 5, i + 1);
        add_kernel(&json, "gemm", 7, now + pause + 10, now + pause + 1010, i + 1);
        add_kernel(&json, "ncclKernel", 9, now + pause + 510, now + pause + 1010 + exposed, 0);
    }
    return finish(&json);
}

static void finds_device_trouble(void **state)
{
    (void)state;
    expect_finding(device_run(1, 0), NULL, "");
    expect_finding(device_run(900, 0), "idle-gpu", "of that in load");
    expect_finding(device_run(1, 500), "exposed-communication", "hid 50%");
    expect_finding(open_trace(source_path("sample-logs/warm-up.json")), "warm-up",
                   "held the host for 6.700 s and the next ones for 70.000 ms");
}

/* Three ranks work and then meet. Rank 2 stalls in one step, and the others wait for it. */
static struct store *stepped_run(int first, int count, int stalled, int work)
{
    struct buffer json = {0};
    for (int i = 0, now = 0; i < count; i++) {
        int stall = i == stalled ? 900 : 0, end = now + work + stall + 10;
        char name[32];
        snprintf(name, sizeof name, "ProfilerStep#%d", first + i);
        for (int pid = 1; pid <= 3; pid++) {
            add_host(&json, name, pid, now, end);
            add_host(&json, "work", pid, now, now + work);
            if (stall && pid == 3)
                add_host(&json, "read", pid, now + work, end - 10);
            add_host(&json, "pthread_join", pid, pid == 3 ? end - 10 : now + work, end);
        }
        now = end;
    }
    return finish(&json);
}

static void explains_a_slow_step(void **state)
{
    (void)state;
    struct analysis_request request = whole(stepped_run(5, 9, 3, 990));
    table_list tables = run_report("steps", &request);
    assert_int_equal(tables.items[0]->row_count, 9);
    assert_int_equal(cell(&tables, "steps", "#8", 0), 1900 * US);
    assert_int_equal(titled(&tables, "steps/slow")->row_count, 1);
    assert_int_equal(cell(&tables, "steps/slow", "read", 0), 900 * US);
    table_list_free(&tables);
    expect_finding(request.store, "slow-step", "900.000 us more than usual in read");
    expect_finding(stepped_run(5, 9, 0, 990), "warm-up", "The first step, ProfilerStep#5,");
    expect_finding(stepped_run(5, 9, -1, 990), NULL, "");
}

static void moves_by_step(void **state)
{
    (void)state;
    struct analysis_request request = whole(stepped_run(1, 3, -1, 990));
    request.step = "work";
    struct step_guide guide;
    struct error err;
    require_ok(step_guide_start(&guide, &request, NULL, STEPS_MARKED, &err), &err);
    static const int moves[][3] = {{0, FORWARD, 1000},
                                   {1500, BACKWARD, 1000},
                                   {1000, BACKWARD, 0},
                                   {0, BACKWARD, -1},
                                   {2000, FORWARD, -1}};
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        struct step_place hit;
        require_ok(step_beside(&guide, request.store, 1, moves[i][0] * US, moves[i][1], &hit, &err),
                   &err);
        assert_int_equal(hit.is_found ? hit.time.from / US : -1, moves[i][2]);
        assert_int_equal(hit.thread, 1);
    }
    step_guide_free(&guide);
    store_close(request.store);
}

static void compares_two_runs(void **state)
{
    (void)state;
    struct analysis_request before = whole(stepped_run(1, 4, -1, 990));
    struct analysis_request after = whole(stepped_run(20, 6, 2, 1190));
    table_list tables = {0};
    struct error err;
    struct verdict verdict;
    before.context = analysis_context_new(before.store);
    after.context = analysis_context_new(after.store);
    require_ok(diff_compute((struct diff_runs){&before, 1}, (struct diff_runs){&after, 1}, &tables,
                            &verdict, &err),
               &err);
    assert_float_equal(verdict.growth, 4100.0 / 4000, 1e-6);
    assert_contains(tables.items[0]->notes.items[0], "6 steps instead of 4");
    assert_contains(tables.items[0]->notes.items[1], "number of steps");
    assert_int_equal(cell(&tables, "diff/per-step", "work", 0), 600 * US);
    const struct table *states = titled(&tables, "diff/states");
    assert_int_equal(states->row_count, 4);
    assert_string_equal(states->rows[0].text, "work");
    assert_string_equal(states->rows[2].text, "read");
    assert_string_equal(table_at(states, 2, 6)->text, "new");
    table_list_free(&tables);
    analysis_context_free(before.context);
    analysis_context_free(after.context);
    store_close(before.store);
    store_close(after.store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worked_example),        cmocka_unit_test(agrees_with_the_plain_way),
        cmocka_unit_test(agrees_on_real_traces), cmocka_unit_test(finds_device_trouble),
        cmocka_unit_test(explains_a_slow_step),  cmocka_unit_test(moves_by_step),
        cmocka_unit_test(compares_two_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
