/* PyTorch profiles with a planted cause, from the file to the reports and findings. */
#include "support/testing.h"

#include "analysis/waits/line_up.h"
#include "layup/analysis/concurrency.h"
#include "layup/analysis/context.h"
#include "layup/analysis/diff.h"
#include "layup/analysis/findings.h"

#include <stdio.h>
#include <sys/stat.h>

#define US INT64_C(1000)
#define ALL_REDUCE "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
enum { HOST = 900, STREAM = 7, RANKS = 4, STEPS = 10 };

static struct buffer json;
static int correlation;
static char folder[32];
static struct analysis_request request;
static table_list tables;
static struct findings findings;

static void event(const char *category, const char *name, int tid, int begin, int length,
                  const char *arguments)
{
    buffer_printf(&json,
                  "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%d,"
                  "\"dur\":%d,\"args\":{%s}}\n",
                  json.size ? "," : "", category, name, tid >= HOST ? HOST : 0, tid, begin, length,
                  arguments);
}

/* The launch takes 2 us. */
static void launch(const char *category, const char *name, int launched, int begin, int length,
                   const char *more)
{
    char arguments[300];
    snprintf(arguments, sizeof arguments, "\"correlation\":%d%s%s", ++correlation, *more ? "," : "",
             more);
    event("cuda_runtime", "cudaLaunchKernel", HOST, launched, 2, arguments);
    event(category, name, STREAM, begin, length, arguments);
}

static void step(int number, int begin, int length)
{
    char name[32];
    snprintf(name, sizeof name, "ProfilerStep#%d", number);
    event("user_annotation", name, HOST, begin, length, "");
}

static void allocate(int time, int address, int bytes, int total)
{
    buffer_printf(&json,
                  ",{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":%d,\"tid\":%d,\"ts\":%d,\"args\":{"
                  "\"Device Id\":0,"
                  "\"Addr\":%d,\"Bytes\":%d,\"Total Allocated\":%d,\"Total Reserved\":4096}}\n",
                  HOST, HOST, time, address, bytes, total);
}

/* A negative rank is left unsaid. */
static void end_file(int rank)
{
    static int runs, files;
    if (!*folder) {
        snprintf(folder, sizeof folder, "run%d", runs++);
        require(mkdir(scratch_path(folder), 0700) == 0);
    }
    char name[64];
    snprintf(name, sizeof name, "%s/%d.json", folder, files++);
    struct buffer file = {0};
    buffer_printf(&file,
                  "{\"schemaVersion\":1,\"host_name\":\"h\",\"distributedInfo\":{\"rank\":%d},"
                  "\"traceEvents\":[%s]}",
                  rank, buffer_string(&json));
    scratch_file(name, buffer_text(&file));
    buffer_free(&file);
    buffer_free(&json);
}

static int close_run(void **state)
{
    (void)state;
    table_list_free(&tables);
    findings_free(&findings);
    analysis_context_free(request.context);
    store_close(request.store);
    request = (struct analysis_request){0};
    return 0;
}

static void open_run(void)
{
    if (json.size)
        end_file(0);
    close_run(NULL);
    struct store *store = open_trace(scratch_path(folder));
    *folder = '\0';
    request = (struct analysis_request){
        store, .selection = {{0, store_trace(store)->span}, VIEW_RANK_THREAD}, .jobs = 2,
        .digits = -1, .context = analysis_context_new(store)};
    struct error err;
    require_ok(findings_compute(&request, &findings, &err), &err);
}

static struct value cell_in(const char *title, const char *row, const char *column)
{
    for (size_t i = 0; i < tables.count; i++) {
        const struct table *table = tables.items[i];
        for (size_t r = 0; strcmp(table->title, title) == 0 && r < table->row_count; r++)
            for (size_t c = 0; strcmp(table->rows[r].text, row) == 0 && c < table->column_count;
                 c++)
                if (strcmp(table->columns[c].text, column) == 0)
                    return *table_at(table, r, c);
    }
    test_stop(__FILE__, __LINE__, "%s has no %s for %s", title, column, row);
}

static struct value cell(const char *title, const char *row, const char *column)
{
    char name[32];
    struct error err;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(title, "/"), title);
    table_list_free(&tables);
    require_ok(report_compute(report_named(name), &request, &tables, &err), &err);
    return cell_in(title, row, column);
}

#define assert_cell(title, row, column, expected) \
    assert_int_equal(cell(title, row, column).integer, expected)

static const struct finding *top_finding(enum finding_kind kind, const char *words)
{
    require(findings.items.count > 0);
    assert_contains(findings.items.items->text, words);
    assert_string_equal(finding_kind_name(findings.items.items->kind), finding_kind_name(kind));
    return findings.items.items;
}

/* ---- What counts as work ---- */

static void annotations_and_unset_times_are_no_work(void **state)
{
    (void)state;
    launch("kernel", "a", 1000, 1010, 10, "");
    event("gpu_user_annotation", "just a", STREAM, 1010, 10, "");
    launch("kernel", "b", 1980, 1990, 10, "");
    event("gpu_user_annotation", "both", STREAM, 1010, 990, "");
    launch("kernel", "lost", 1990, 0, 0, "");
    open_run();
    assert_contains(warnings_of(request.store), "left at 0");
    assert_int_equal(store_trace(request.store)->span, 1000 * US);
    assert_cell("rows", "0:7", "busy", 20 * US);
    assert_cell("device/gaps", "GPU 0 at 20.000 us", "length", 970 * US);
    assert_string_equal(cell("device/gaps", "GPU 0 at 20.000 us", "cause").text, "host");
    struct error err;
    double shares[2];
    require_ok(device_busy_shares(&request, analysis_classes(&request, &err), 1, 2, shares, &err),
               &err);
    assert_float_equal(shares[0], 0.02, 1e-6);
}

static void summary_lines_count_only_without_streams(void **state)
{
    (void)state;
    static const char *const lines[] = {"Steps", "XLA Ops", "Stream #1"};
    for (int count = 2; count <= 3; count++) {
        buffer_add_string(&json, "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{"
                                 "\"name\":\"/device:GPU:0\"}}");
        for (int i = 0; i < count; i++) {
            buffer_printf(&json,
                          ",{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":0,\"tid\":%d,\"args\":{"
                          "\"name\":\"%s\"}}",
                          i, lines[i]);
            event("", "x", i, 0, 30 - 10 * i, "");
        }
        open_run();
        assert_cell("device", "GPU 0", "compute", (count == 2 ? 20 : 10) * US);
    }
}

static void profiler_cycles_are_one_rank_with_unknown_time_between(void **state)
{
    (void)state;
    for (int cycle = 0; cycle < 2; cycle++) {
        step(cycle, 100000 * cycle, 1010);
        launch("kernel", "gemm", 100000 * cycle, 100000 * cycle + 5, 1000, "");
        end_file(-1);
    }
    open_run();
    assert_int_equal(store_trace(request.store)->rank_count, 1);
    assert_cell("device", "GPU 0", "idle", 0);
    assert_cell("steps", "ProfilerStep#1", "device", 1000 * US);
    assert_int_equal(findings.items.count, 0);
}

static void steps_are_judged_by_the_device_where_the_host_runs_ahead(void **state)
{
    (void)state;
    for (int slow = 0; slow < 2; slow++) {
        for (int i = 0, host = 0, device = 5; i < STEPS; i++) {
            int length = slow && i == 6 ? 5000 : 1000;
            launch("kernel", "gemm", host, device, length, "");
            device += length;
            int end = i == 3 ? device - 5 : host + 100; /* once, the host catches up */
            step(i, host, end - host);
            host = end;
        }
        open_run();
        assert_int_equal(findings.items.count, slow);
    }
    assert_int_equal(top_finding(FINDING_SLOW_STEP, "4.000 ms more than usual in gemm")->gain,
                     4000 * US);
    assert_cell("steps", "ProfilerStep#6", "device", 5000 * US);
    assert_cell("steps", "ProfilerStep#6", "length", 100 * US);
}

/* ---- Collectives ---- */

/* Rank 2 computes for 30 ms in each step, and the others for 10; the transfer takes 1 ms. */
static void straggle(const char *name, const char *arguments, int rank_that_loses_one)
{
    bool is_gloo = text_starts(text_of(name), "gloo");
    for (int rank = 0; rank < RANKS; rank++) {
        for (int i = 0; i < STEPS; i++) {
            int work = rank == 2 ? 30000 : 10000, begin = 31000 * i;
            event(is_gloo ? "cpu_op" : "kernel", "gemm", is_gloo ? HOST : STREAM, begin, work, "");
            if (rank != rank_that_loses_one || i != 3)
                event(is_gloo ? "user_annotation" : "kernel", name,
                      is_gloo ? HOST + 1 + (i + rank) % 2 : STREAM, begin + work, 31000 - work,
                      arguments);
        }
        end_file(rank);
    }
    open_run();
    assert_int_equal(top_finding(FINDING_STRAGGLER, "more in gemm")->rank, 2);
}

static void every_backend_gives_the_straggler(void **state)
{
    (void)state;
    static const char *const names[] = {ALL_REDUCE, "ncclDevKernel_Generic_4", "gloo:all_reduce",
                                        "void vllm::cross_device_reduce_2stage<half>"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        straggle(names[i], "", -1);
        assert_int_equal(findings.items.items->cost, 3 * STEPS * 20000 * US);
        assert_in_range(findings.items.items->gain, 199000 * US, 201000 * US);
    }
}

static void a_lost_record_shifts_no_match(void **state)
{
    (void)state;
    straggle("ncclDevKernel_Generic",
             "\"Collective name\":\"allreduce\",\"In msg nelems\":25000000,\"dtype\":\"Float\","
             "\"Group size\":4,\"Process Group Name\":\"0\"",
             1);
    const char *row = "all-reduce, group 0";
    assert_cell("collectives", row, "calls", STEPS - 1);
    assert_cell("collectives", row, "transfer", 9000 * US);
    assert_cell("collectives", row, "wait", 9 * 60000 * US);
    assert_cell("collectives", row, "algbw", 100000000000);
    assert_cell("collectives", row, "busbw", 150000000000);
    request.selection.window.to = 62000 * US;
    assert_cell("collectives", row, "calls", 2);
}

static void process_groups_are_matched_apart(void **state)
{
    (void)state;
    for (int rank = 0; rank < RANKS; rank++) {
        for (int i = 0; i < STEPS; i++) {
            int work = rank == 3 ? 300 : 100, end = rank >= 2 ? 310 : 110;
            event("kernel", "gemm", STREAM, 400 * i, work, "");
            event("kernel", ALL_REDUCE, STREAM, 400 * i + work, end - work,
                  rank >= 2 ? "\"Process Group Ranks\":\"[2, 3]\""
                            : "\"Process Group Ranks\":\"[0, 1]\"");
        }
        end_file(rank);
    }
    open_run();
    assert_cell("waits", "3", "caused", STEPS * 200 * US);
    assert_cell("waits", "0", "waited", 0);
}

/* Rank 3 holds up rank 2 in their tensor group, and through the data groups all. */
static void a_wait_on_one_stream_is_no_work_on_another(void **state)
{
    (void)state;
    static const char *const pairs[] = {
        "\"Process Group Name\":\"t0\"", "\"Process Group Name\":\"t1\"",
        "\"Process Group Name\":\"d0\"", "\"Process Group Name\":\"d1\""};
    for (int rank = 0; rank < RANKS; rank++) {
        for (int i = 0; i < STEPS; i++) {
            int at = 33000 * i, work = rank == 3 ? 30000 : 10000, met = rank >= 2 ? 31000 : 11000;
            event("kernel", "gemm", STREAM, at, work, "");
            event("kernel", ALL_REDUCE, 20, at + work, met - work, pairs[rank / 2]);
            event("kernel", "gemm", STREAM, at + met, 1000, "");
            event("kernel", ALL_REDUCE, 24, at + met + 1000, 32000 - met, pairs[2 + rank % 2]);
        }
        end_file(rank);
    }
    open_run();
    const struct finding *found = top_finding(FINDING_STRAGGLER, "Rank 3 worked");
    assert_int_equal(found->cost, 3 * STEPS * 20000 * US);
    assert_in_range(found->gain, 190000 * US, 200000 * US);
}

static void a_straggler_has_a_slow_gpu_or_a_slow_loader(void **state)
{
    (void)state;
    static const char *const names[] = {"a", "b", "c", "d"};
    for (int loads = 0; loads < 2; loads++) {
        for (int rank = 0; rank < RANKS; rank++) {
            for (int i = 0; i < STEPS; i++) {
                int at = 10000 * i, wait = rank == 1 && loads ? 4000 : 10;
                event("user_annotation", "enumerate(DataLoader)#_Iter.__next__", HOST, at, wait,
                      "");
                event("python_function", "queue.py(154): get", HOST, at + 1, wait - 2, "");
                at += wait;
                for (int k = 0, length = rank == 1 && !loads ? 2000 : 1000; k < 4;
                     k++, at += length)
                    event("kernel", names[k], STREAM, at, length, "");
                event("kernel", ALL_REDUCE, STREAM, at, 10000 * (i + 1) - at, "");
            }
            end_file(rank);
        }
        open_run();
        top_finding(FINDING_STRAGGLER,
                    loads ? "Rank 1 waited 39.900 ms longer for its input, in enumerate(DataLoader)"
                          : "Rank 1's kernels ran 40.000 ms longer");
    }
}

/* The kind of each call is the collective that it truly belongs to. */
static void random_losses_leave_the_true_matches(void **state)
{
    (void)state;
    enum { COUNT = 80 };
    for (uint64_t seed = 1, trial = 0; trial < 300; trial++) {
        bool has_sequence = trial % 3 == 0, is_whole[COUNT];
        int64_t skew = has_sequence ? 5000 : 0, end = 0;
        group_calls calls[RANKS] = {0}, *members[RANKS];
        for (uint32_t i = 0; i < COUNT; i++) {
            int64_t begin = end + 1, last = begin + 100 + (int64_t)random_below(&seed, 900);
            end = last + 20;
            is_whole[i] = true;
            for (int rank = 0; rank < RANKS; rank++) {
                struct range time = {
                    begin + (int64_t)random_below(&seed, (uint64_t)(last - begin)) + rank * skew,
                    end + rank * skew};
                if (random_below(&seed, 60) == 0)
                    is_whole[i] = false;
                else
                    ARRAY_PUSH(&calls[rank], (struct group_call){
                                                 time, has_sequence ? (int64_t)i : -1, .kind = i});
                members[rank] = &calls[rank];
            }
        }
        require(line_up(members, RANKS, GROUP_NAMED));
        uint32_t numbers[COUNT];
        for (uint32_t i = 0, next = 0; i < COUNT; i++)
            numbers[i] = is_whole[i] ? next++ : NO_ID;
        for (int rank = 0; rank < RANKS; rank++) {
            for (size_t i = 0; i < calls[rank].count; i++)
                assert_int_equal(calls[rank].items[i].number, numbers[calls[rank].items[i].kind]);
            free(calls[rank].items);
        }
    }
}

/* ---- Operators and memory ---- */

static void two_layers(const char *kernel, int length)
{
    event("python_function", "model.py(7): forward", HOST, 0, 400, "");
    for (int i = 0; i < 2; i++) {
        int at = 200 * i;
        event("python_function", i ? "nn.Module: Linear_1" : "nn.Module: Linear_0", HOST, at + 1,
              100, "");
        event("python_function", "torch/nn/modules/linear.py(9): forward", HOST, at + 2, 90, "");
        event("cpu_op", "aten::linear", HOST, at + 3, 80, "");
        event("cpu_op", "aten::addmm", HOST, at + 4, 70,
              "\"Input Dims\":[[50], [1000, 100], [100, 50], [], []]");
        launch("kernel", kernel, at + 10, at + 20, length,
               "\"grid\":[4, 2, 1],\"registers per thread\":32");
        launch("kernel", "bias", at + 30, at + 120, 2, "");
        allocate(at + 40, 16 + i, 500, 1500 + 500 * i);
    }
    allocate(350, 16, -500, 1500);
    event("kernel", kernel, STREAM, 500, 7, "");
}

static void work_belongs_to_its_operator_module_and_line(void **state)
{
    (void)state;
    two_layers("sgemm", 8);
    open_run();
    assert_cell("ops", "aten::addmm", "device", 20 * US);
    assert_cell("ops", "aten::addmm", "calls", 2);
    assert_cell("ops", "(no launch is recorded)", "device", 7 * US);
    assert_float_equal(cell("ops/shapes", "aten::addmm [50] [1000,100] [100,50]", "TFLOP/s").real,
                       1, 1e-6);
    assert_cell("ops/modules", "Linear", "kernels", 4);
    assert_cell("ops/lines", "model.py(7): forward", "device", 20 * US);
    assert_cell("kernels", "sgemm", "total", 23 * US);
    assert_string_equal(cell("kernels/launch", "sgemm", "grid").text, "4x2x1");

    struct analysis_request before = request;
    request = (struct analysis_request){0};
    two_layers("Cijk_Ailk", 11);
    open_run();
    struct error err;
    struct verdict verdict;
    require_ok(diff_compute((struct diff_runs){&before, 1}, (struct diff_runs){&request, 1},
                            &tables, &verdict, &err),
               &err);
    assert_int_equal(cell_in("diff/ops", "aten::addmm", "change").integer, 6 * US);
    analysis_context_free(before.context);
    store_close(before.store);
}

static void backward_work_goes_by_its_forward_operator(void **state)
{
    (void)state;
    two_layers("sgemm", 8);
    event("cpu_op", "autograd::engine::evaluate_function: AddmmBackward0", HOST, 600, 50, "");
    event("cpu_op", "AddmmBackward0", HOST, 602, 40, "");
    launch("kernel", "sgemm", 610, 620, 30, "");
    event("cpu_op", "aten::add_", HOST, 700, 20, "");
    launch("kernel", "add", 710, 720, 5, "");
    buffer_printf(
        &json,
        ",{\"ph\":\"s\",\"id\":1,\"cat\":\"fwdbwd\",\"name\":\"fwdbwd\",\"pid\":%d,\"ts\":204},"
        "{\"ph\":\"f\",\"id\":1,\"cat\":\"fwdbwd\",\"name\":\"fwdbwd\",\"pid\":%d,\"ts\":602,"
        "\"bp\":\"e\"}",
        HOST, HOST);
    open_run();
    assert_cell("ops/modules", "Linear", "device", 20 * US);
    assert_cell("ops/modules", "Linear (backward)", "device", 30 * US);
    assert_cell("ops/modules", "(no module)", "device", 5 * US);
    assert_cell("ops/lines", "model.py(7): forward (backward)", "device", 30 * US);
}

static void memory_has_a_peak_and_holders(void **state)
{
    (void)state;
    two_layers("sgemm", 8);
    open_run();
    assert_string_equal(store_trace(request.store)->counters[0].name, "GPU 0 allocated (bytes)");
    assert_cell("memory", "GPU 0", "peak", 2000);
    assert_cell("memory", "GPU 0", "reserved", 4096);
    assert_string_equal(cell("memory", "GPU 0", "module").text, "Linear_1");
    assert_cell("memory/peak", "aten::linear", "bytes", 1000);
    assert_cell("memory/peak", "(before the profile)", "bytes", 1000);
    request.selection.window.from = 400 * US;
    assert_cell("memory", "GPU 0", "peak", 1500);
    assert_cell("memory/peak", "aten::linear", "blocks", 1);
}

/* ---- Why a device is idle ---- */

static void tiny_kernels_are_launch_bound(void **state)
{
    (void)state;
    for (int i = 0; i <= 100; i++)
        launch("kernel", "add", 20 * i, 20 * i + 2, 3, "");
    open_run();
    assert_int_equal(top_finding(FINDING_IDLE_GPU, "GPU 0 is launch-bound")->gain, 1700 * US);
}

static void synchronisation_is_named_with_its_caller(void **state)
{
    (void)state;
    for (int i = 0; i <= 50; i++) {
        launch("kernel", "sum", 200 * i, 200 * i + 2, 100, "");
        event("cpu_op", "aten::item", HOST, 200 * i + 5, 110, "");
        event("cpu_op", "aten::_local_scalar_dense", HOST, 200 * i + 6, 105, "");
        event("cuda_runtime", "cudaStreamSynchronize", HOST, 200 * i + 7, 100, "");
    }
    open_run();
    assert_int_equal(
        top_finding(FINDING_IDLE_GPU, "cudaStreamSynchronize 51 times, as from aten::item")->gain,
        5000 * US);
}

static void a_loader_is_blamed_only_while_the_device_waits(void **state)
{
    (void)state;
    for (int kernel = 10000; kernel >= 4000; kernel -= 6000) {
        for (int i = 0; i <= STEPS; i++) {
            event("user_annotation", "enumerate(DataLoader)#_Iter.__next__", HOST, 10000 * i, 9990,
                  "");
            launch("kernel", "conv", 10000 * i + 9995, 10000 * i + 10000, kernel, "");
        }
        open_run();
        assert_int_equal(findings.items.count, kernel < 10000);
    }
    assert_int_equal(top_finding(FINDING_IDLE_GPU, "waited for the data loader")->gain,
                     STEPS * 5990 * US);
}

static void copies_have_a_rate_and_a_finding(void **state)
{
    (void)state;
    const char *name = "Memcpy HtoD (Pageable -> Device)";
    for (int i = 0; i < STEPS; i++) {
        launch("gpu_memcpy", name, 10 * i, 1000 * i + 5, 800, "\"bytes\":4000000");
        launch("kernel", "gemm", 10 * i + 5, 1000 * i + 805, 200, "");
    }
    open_run();
    assert_int_equal(top_finding(FINDING_COPIES, "80% of its time on copies")->gain, 8000 * US);
    assert_cell("copies", name, "bytes", 40000000);
    assert_float_equal(cell("copies", name, "GB/s").real, 5, 1e-6);
}

#define RUN_TEST(name) cmocka_unit_test_teardown(name, close_run)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_TEST(annotations_and_unset_times_are_no_work),
        RUN_TEST(summary_lines_count_only_without_streams),
        RUN_TEST(profiler_cycles_are_one_rank_with_unknown_time_between),
        RUN_TEST(steps_are_judged_by_the_device_where_the_host_runs_ahead),
        RUN_TEST(every_backend_gives_the_straggler),
        RUN_TEST(a_lost_record_shifts_no_match),
        RUN_TEST(process_groups_are_matched_apart),
        RUN_TEST(a_wait_on_one_stream_is_no_work_on_another),
        RUN_TEST(a_straggler_has_a_slow_gpu_or_a_slow_loader),
        RUN_TEST(random_losses_leave_the_true_matches),
        RUN_TEST(work_belongs_to_its_operator_module_and_line),
        RUN_TEST(backward_work_goes_by_its_forward_operator),
        RUN_TEST(memory_has_a_peak_and_holders),
        RUN_TEST(tiny_kernels_are_launch_bound),
        RUN_TEST(synchronisation_is_named_with_its_caller),
        RUN_TEST(a_loader_is_blamed_only_while_the_device_waits),
        RUN_TEST(copies_have_a_rate_and_a_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
