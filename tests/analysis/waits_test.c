/* Worked examples and planted faults, for the analyses that match calls across ranks. */
#include "support/made_trace.h"

#include "layup/analysis/clocks.h"
#include "layup/analysis/context.h"
#include "layup/analysis/critical_path.h"
#include "layup/analysis/findings.h"
#include "layup/analysis/report.h"
#include "layup/analysis/table_writer.h"
#include "layup/analysis/waits.h"

#include <stdio.h>

static struct made_trace made;
static struct analysis_request request;

static uint32_t kind_named(const char *name)
{
    return sink_named_kind(made.sink, text_of(name), TEXT(""), NO_CPU);
}

static void call_with(int rank, uint32_t kind, struct range time, enum field field, int64_t value)
{
    struct detail detail = {0};
    detail_set(&detail, field, value);
    sink_interval(made.sink, made_trace_thread(&made, rank, 0), kind, time, &detail);
}

static void call(int rank, const char *name, int64_t from, int64_t to)
{
    sink_interval(made.sink, made_trace_thread(&made, rank, 0), kind_named(name),
                  (struct range){from, to}, NULL);
}

static void message(int sender, int64_t sent, int receiver, int64_t received)
{
    struct arrow_end tail = {.type = ARROW_MESSAGE,
                             .thread = made_trace_thread(&made, sender, 0),
                             .kind = kind_named("message"),
                             .time = sent};
    struct arrow_end head = tail;
    head.thread = made_trace_thread(&made, receiver, 0);
    head.time = received;
    detail_set(&tail.detail, FIELD_BYTES, 8);
    sink_arrow(made.sink, &tail, &head);
}

static void close_trace(void)
{
    analysis_context_free(request.context);
    store_close(request.store);
    request = (struct analysis_request){0};
}

static void start(void)
{
    close_trace();
    made = made_trace_start(1, 0);
}

static int finish(void **state)
{
    (void)state;
    close_trace();
    return 0;
}

static void open_made(void)
{
    request = (struct analysis_request){.store = made_trace_open(&made), .jobs = 2};
    request.context = analysis_context_new(request.store);
    request.selection.window.to = store_trace(request.store)->span;
}

/* Every table as "TITLE: ROW=VALUE,VALUE ...;", with times in nanoseconds, and then its notes. */
static const char *report(const char *name)
{
    static char text[4096];
    struct error err;
    table_list tables = {0};
    struct buffer out = {0};
    require_ok(report_named(name)->compute(&request, &tables, &err), &err);
    for (size_t i = 0; i < tables.count; i++) {
        const struct table *table = tables.items[i];
        buffer_printf(&out, "%s:", table->title);
        for (size_t cell = 0; cell < table->row_count * table->column_count; cell++) {
            const struct value *value = &table->values[cell];
            if (cell % table->column_count)
                buffer_add_byte(&out, ',');
            else
                buffer_printf(&out, " %s=", table->rows[cell / table->column_count].text);
            buffer_add_string(&out, value->is_estimate ? "~" : "");
            if (value->type == VALUE_SHARE)
                buffer_printf(&out, "%g%%", 100 * value->real);
            else if (value->type == VALUE_TIME || value->type == VALUE_COUNT)
                buffer_printf(&out, "%lld", (long long)value->integer);
            else
                buffer_add_string(&out, value->type == VALUE_TEXT ? value->text : "-");
        }
        buffer_add_byte(&out, ';');
        json_add_strings(&out, table->notes.items, table->notes.count);
    }
    snprintf(text, sizeof text, "%.*s", TEXT_ARGS(buffer_text(&out)));
    buffer_free(&out);
    table_list_free(&tables);
    return text;
}

/* Those of the kinds tested here, as "KIND RANK: TEXT" lines. */
static const char *findings(void)
{
    static char text[4096];
    struct error err;
    struct findings found = {0};
    struct buffer out = {0};
    require_ok(findings_compute(&request, &found, &err), &err);
    for (size_t i = 0; i < found.items.count; i++) {
        const struct finding *finding = &found.items.items[i];
        if (strstr("straggler slow-node slow-step imbalance serialisation network shared-cpu "
                   "start-up hang clock-skew",
                   finding_kind_name(finding->kind)))
            buffer_printf(&out, "%s %d: %s\n", finding_kind_name(finding->kind), (int)finding->rank,
                          finding->text);
    }
    snprintf(text, sizeof text, "%.*s", TEXT_ARGS(buffer_text(&out)));
    buffer_free(&out);
    findings_free(&found);
    return text;
}

static void assert_only_finding(const char *expected)
{
    const char *text = findings();
    assert_contains(text, expected);
    assert_string_equal(strchr(text, '\n'), "\n");
}

/* Three ranks work until 4, 6 and 8, and then sit in a collective until 10. */
static void make_three_ranks(const char *collective, int root, int64_t skew)
{
    start();
    for (int rank = 0; rank < 3; rank++) {
        int64_t shift = rank == 1 ? skew : 0, entry = shift + 4 + 2 * (int64_t)rank;
        call(rank, "work", shift, entry);
        call_with(rank, kind_named(collective), (struct range){entry, shift + 10}, FIELD_ROOT,
                  root);
    }
    open_made();
}

static void test_one_allreduce(void **state)
{
    (void)state;
    make_three_ranks("MPI_Allreduce", 0, 0);
    assert_contains(
        report("efficiency"),
        ": parallel=60% load balance=75% communication=80% serialisation=100% transfer=80%;");
    assert_contains(report("efficiency"), " work=2,37.5%,2");
    assert_contains(report("waits"), "waits: 2=6,0,100% 0=0,4,0% 1=0,2,0%;");
    assert_contains(report("critical-path"), ": work=8,80%,2 MPI_Allreduce=2,20%,0;");
    assert_contains(report("messages"), "n/a");

    struct error err;
    path_stretches path = {0};
    require_ok(critical_path_find(&request, 0, &path, &err), &err);
    require(path.count == 2 && path.items[0].thread == 2 && path.items[0].time.to == 8);
    require(path.items[1].thread == 0 && range_length(path.items[1].time) == 2);
    require_ok(critical_path_find(&request, 9, &path, &err), &err);
    require(path.count == 1 && path.items[0].thread == 2 && range_length(path.items[0].time) == 10);
    free(path.items);

    struct last_arrival last;
    require_ok(collective_last_arrival(&request, 0, 4, &last, &err), &err);
    require(last.thread == 2 && last.entry == 8 && last.members == 3);
    require_ok(collective_last_arrival(&request, 0, 3, &last, &err), &err);
    require(last.thread == NO_ID);

    request.selection.window = (struct range){5, 7};
    assert_contains(report("waits"), "waits: 2=3,0,- 0=0,2,0% 1=0,1,0%;");
    request.selection.rows = (const bool[]){false, true, false};
    assert_contains(report("waits"), "waits: 2=1,0,- 1=0,1,0%;");
}

static void test_collectives_with_a_root(void **state)
{
    (void)state;
    make_three_ranks("MPI_Bcast", 1, 0);
    assert_contains(report("waits"), "waits: 1=2,0,- 0=0,2,- 2=0,0,-;");
    make_three_ranks("MPI_Reduce", 0, 0);
    assert_contains(report("waits"), "waits: 2=4,0,- 0=0,4,- 1=0,0,-;");
}

static void test_skewed_clocks_give_estimates(void **state)
{
    (void)state;
    make_three_ranks("MPI_Allreduce", 0, 1000);
    assert_contains(report("waits"), "waits: 2=~6,~0,100% 0=~0,~4,0% 1=~0,~2,0%;");
    assert_contains(findings(), "straggler 2: ");
    /* These calls name no communicator, and so prove nothing about clocks. */
    assert_null(strstr(findings(), "clock-skew"));
    start();
    for (int rank = 0; rank < 3; rank++) {
        int64_t shift = rank == 1 ? 1000 : 0;
        call_with(rank, kind_named("MPI_Barrier"), (struct range){shift, shift + 10},
                  FIELD_COMMUNICATOR, 0);
    }
    open_made();
    assert_only_finding("clock-skew 1: ");
}

static void test_late_sender_and_receiver(void **state)
{
    (void)state;
    start();
    call(0, "work", 0, 7);
    call(0, "MPI_Send", 7, 8);
    call(1, "MPI_Recv", 2, 9);
    message(0, 7, 1, 9);
    call(2, "MPI_Send", 1, 8);
    call(3, "MPI_Recv", 6, 9);
    message(2, 1, 3, 9);
    call(4, "MPI_Send", 1, 2);
    call(5, "MPI_Recv", 6, 9);
    message(4, 1, 5, 9);
    call(6, "MPI_Waitall", 0, 9);
    message(0, 7, 6, 9);
    message(4, 1, 6, 9);
    call(7, "MPI_Test", 0, 9);
    message(0, 7, 7, 9);
    open_made();
    assert_contains(report("waits"), "waits/ranks: 0=0,0,0 3=0,0,0 1=5,0,0 2=0,5,0 4=0,0,0 5=0,0,0 "
                                     "6=7,0,0 7=0,0,0;");
    assert_contains(report("messages"), "messages: 0=0,1,0,0,0,0,1,1 ");
    assert_contains(report("messages"), "messages/bytes: 0=0,8,0,0,0,0,8,8 ");
}

static void test_a_hand_over_is_serialisation(void **state)
{
    (void)state;
    start();
    call(0, "work", 0, 4);
    call(0, "MPI_Send", 4, 4);
    call(1, "MPI_Recv", 0, 5);
    call(1, "work", 5, 9);
    message(0, 4, 1, 5);
    open_made();
    assert_contains(report("efficiency"),
                    "balance=100% communication=44.4444% serialisation=50% transfer=88.8889%;");
}

/* Rank 1 asks every `gap` until rank 0 sends, at 100 ms. */
static void make_polling(const char *poll, const char *receive, int64_t gap)
{
    enum { SENT = 100000000 };
    start();
    call(0, "work", 0, SENT);
    call(0, "MPI_Send", SENT, SENT + 10);
    int64_t time = 0;
    for (; time <= SENT; time += gap)
        call(1, poll, time, time + 10);
    call(1, receive ? receive : poll, time - gap + 20, time - gap + 30);
    message(0, SENT, 1, time - gap + 30);
    open_made();
}

static void test_polling_is_waiting(void **state)
{
    (void)state;
    make_polling("MPI_Test", NULL, 1000000);
    assert_contains(report("waits"), "waits: 0=~100000000,~0,- 1=~0,~100000000,-;");
    assert_contains(report("efficiency"), "load balance=50%");
    make_polling("MPI_Iprobe", "MPI_Recv", 1000);
    assert_contains(report("waits"), "waits: 0=~100000000,~0,- 1=~0,~100000000,-;");
    make_polling("MPI_Test", NULL, 10000000);
    assert_contains(report("waits"), "waits: 0=0,0,- 1=0,0,-;");

    start();
    call(0, "work", 0, 7);
    call(0, "MPI_Send", 7, 8);
    call(1, "MPI_Probe", 2, 9);
    call(1, "MPI_Recv", 10, 11);
    message(0, 7, 1, 11);
    open_made();
    assert_contains(report("waits"), "waits/states: MPI_Probe=5,0,0;");
}

/* Rank 0 hands 60 tasks of 1,000 to three workers, and takes `preparing` over each. */
static void make_farm(int64_t preparing)
{
    start();
    int64_t now[4] = {0};
    for (int task = 0; task < 60; task++) {
        int worker = 1 + task % 3;
        int64_t asked = now[worker], heard = MAX(asked, now[0]) + 2, sent = heard + preparing;
        call(worker, "MPI_Send", asked, asked + 1);
        call(0, "MPI_Recv", now[0], heard);
        message(worker, asked, 0, heard);
        call(0, "MPI_Send", sent, sent + 1);
        call(worker, "MPI_Recv", asked + 1, sent + 2);
        message(0, sent, worker, sent + 2);
        call(worker, "task", sent + 2, sent + 1002);
        now[0] = sent + 1;
        now[worker] = sent + 1002;
    }
    open_made();
}

static void test_a_master_is_blamed_only_if_it_is_busy(void **state)
{
    (void)state;
    make_farm(10);
    assert_string_equal(findings(), "");
    make_farm(1000);
    assert_only_finding("serialisation 0: Rank 0, the master, cannot keep the others busy.");
}

/* Two ranks of one node, which make their calls on these cpus. */
static void make_bound_run(int32_t other_cpu, int64_t start_up)
{
    start();
    for (int rank = 0; rank < 2; rank++) {
        sink_set_node(made.sink, sink_rank_process(made.sink, rank), TEXT("a"));
        int32_t cpu = rank ? other_cpu : 0;
        call_with(rank, sink_named_kind(made.sink, TEXT("MPI_Init"), TEXT(""), cpu),
                  (struct range){0, start_up}, FIELD_TAG, 0);
        for (int64_t time = start_up + 1000; time <= start_up + 200000; time += 1000)
            call_with(rank, sink_named_kind(made.sink, TEXT("MPI_Barrier"), TEXT(""), cpu),
                      (struct range){time - 10, time}, FIELD_COMMUNICATOR, 0);
    }
    open_made();
}

static void test_shared_cpus_and_a_slow_start(void **state)
{
    (void)state;
    make_bound_run(1, 1000);
    assert_string_equal(findings(), "");
    make_bound_run(0, 1000);
    assert_only_finding("shared-cpu -1: 2 ranks shared cpu 0 of node a.");
    make_bound_run(1, 5 * NS_PER_SECOND);
    assert_only_finding("start-up -1: Start-up took 5.000 s");
}

/* More than the pages that are held in memory. */
static void test_very_many_collectives(void **state)
{
    (void)state;
    start();
    uint32_t kind = kind_named("MPI_Barrier");
    for (int rank = 0; rank < 2; rank++)
        for (int64_t time = 0; time < 3000000; time += 10)
            sink_interval(made.sink, made_trace_thread(&made, rank, 0), kind,
                          (struct range){time + 3 * rank, time + 5}, NULL);
    open_made();
    assert_contains(report("waits"), "waits: 1=900000,0,100% 0=0,900000,0%;");
}

static void test_offset_from_a_round_trip(void **state)
{
    (void)state;
    start();
    call(0, "MPI_Send", 100, 101);
    call(1, "MPI_Recv", 155, 157);
    message(0, 100, 1, 157);
    call(1, "MPI_Send", 200, 201);
    call(0, "MPI_Recv", 150, 153);
    message(1, 200, 0, 153);
    open_made();
    assert_contains(report("clocks"), "clocks: 0=0,0,reference 1=~52,5,both ways;");
    assert_contains(report("clocks"), "1 of 2 signals arrive before they were sent; with --align "
                                      "messages, 0.");
    assert_only_finding("clock-skew 1: The clock of rank 1 is at least 47 ns ahead of");
    struct error err;
    analysis_context_free(request.context);
    require_ok(clocks_align(request.store, 2, NULL, &err), &err);
    request.context = analysis_context_new(request.store);
    assert_contains(report("clocks"), " 1=~0,5,both ways;");
}

enum fault { NO_FAULT, SLOW_RANK, SLOW_NODE, ROTATING };

/* Nodes have 4 ranks. Work varies by a fifth, and takes twice as long where it is slow. */
static void make_run(int ranks, const char *collective, enum fault fault, uint64_t seed)
{
    start();
    for (int64_t step = 0, time = 0; step < 48; step++) {
        int64_t entries[16], last = 0;
        for (int rank = 0; rank < ranks; rank++) {
            bool is_slow = (fault == SLOW_RANK && rank == 1) ||
                           (fault == SLOW_NODE && rank / 4 == 1) ||
                           (fault == ROTATING && rank == step % ranks);
            entries[rank] = time + (is_slow ? 2000 : 1000) + (int64_t)random_below(&seed, 200);
            last = MAX(last, entries[rank]);
        }
        for (int rank = 0; rank < ranks; rank++) {
            char node[] = {(char)('a' + rank / 4), '\0'};
            sink_set_node(made.sink, sink_rank_process(made.sink, rank), text_of(node));
            call(rank, "iteration", time, last + 10);
            call(rank, "solve", time, entries[rank]);
            call(rank, collective, entries[rank], last + 10);
        }
        time = last + 10;
    }
    open_made();
}

static void test_planted_faults(void **state)
{
    (void)state;
    make_run(16, "MPI_Allreduce", SLOW_RANK, 1);
    assert_only_finding("straggler 1: Rank 1 (node a) worked 9");
    assert_contains(findings(), "more in solve");
    make_run(2, "ncclDevKernel_AllReduce_Sum_f32_RING_LL(args)", SLOW_RANK, 2);
    assert_only_finding("straggler 1: Rank 1 worked ");
    make_run(16, "MPI_Barrier", SLOW_NODE, 3);
    assert_only_finding("Every rank of node b (ranks 4-7) worked ");
    make_run(8, "MPI_Allreduce", ROTATING, 4);
    assert_only_finding("imbalance -1: ");
    request.step = "iteration";
    assert_contains(report("efficiency"), "load balance=9");
    assert_contains(report("efficiency"), "efficiency/steps: 1=5");
    for (uint64_t seed = 0; seed < 16; seed++) {
        make_run(2 << seed % 4, "MPI_Allreduce", NO_FAULT, seed);
        assert_string_equal(findings(), "");
    }
}

/* Nothing says what MPI_Scan waits for. */
static void test_a_straggler_is_found_through_unexplained_waits(void **state)
{
    (void)state;
    make_run(8, "MPI_Scan", SLOW_RANK, 1);
    assert_only_finding("straggler 1: ");
    make_run(8, "MPI_Comm_dup", SLOW_RANK, 1);
    assert_only_finding("straggler 1: ");
}

/* Rank 1 passes on what rank 2 sends, and so is held up although it is not the root. */
static void test_a_straggler_is_found_through_a_tree(void **state)
{
    (void)state;
    start();
    for (int64_t time = 0; time < 40000; time += 2010) {
        for (int rank = 0; rank < 4; rank++) {
            int64_t entry = time + (rank == 2 ? 2000 : 1000);
            call(rank, "solve", time, entry);
            call_with(rank, kind_named("MPI_Reduce"), (struct range){entry, time + 2010},
                      FIELD_ROOT, 0);
        }
    }
    open_made();
    assert_only_finding("straggler 2: ");
}

static void test_a_late_sender_is_named_and_not_its_victims(void **state)
{
    (void)state;
    start();
    for (int64_t time = 0; time < 20000; time += 1000) {
        for (int rank = 0; rank < 4; rank++) {
            int64_t sent = time + 900 + 10 * (int64_t)rank;
            call(rank, "solve", time, rank ? time + 100 : sent);
            if (rank > 0)
                call(rank, "MPI_Recv", time + 100, sent - 1);
            if (rank < 3) {
                call(rank, "MPI_Send", sent, sent + 2);
                message(rank, sent + 1, rank + 1, sent + 8);
            }
        }
    }
    open_made();
    assert_only_finding("straggler 0: Rank 0 worked 5.7 times as long");
}

static void test_the_heat_sample_has_one_slow_rank(void **state)
{
    (void)state;
    close_trace();
    request = (struct analysis_request){.store = open_trace(source_path("sample-logs/heat.csv.gz")),
                                        .jobs = 2};
    request.context = analysis_context_new(request.store);
    request.selection.window.to = store_trace(request.store)->span;
    assert_only_finding("straggler 5: Rank 5 (node3) worked ");
    assert_contains(findings(), "more in stencil");
    assert_contains(report("waits"), "waits/work: 5=");
}

struct halo_run {
    int ranks, slow_rank; /* -1 for none */
    bool has_arrows, reduces;
};

/* A ring, two ranks to a node. Whoever waits for a halo leaves later than its sender. */
static void make_halo_run(struct halo_run run, uint64_t seed)
{
    start();
    int64_t now[64] = {0}, sent[64];
    for (int step = 0; step < 60; step++) {
        int64_t last = 0;
        for (int rank = 0; rank < run.ranks; rank++) {
            char node[] = {(char)('A' + rank / 2), '\0'};
            sink_set_node(made.sink, sink_rank_process(made.sink, rank), text_of(node));
            sent[rank] = now[rank] + (rank == run.slow_rank ? 1500 : 1000) +
                         (int64_t)random_below(&seed, 100);
            call(rank, "solve", now[rank], sent[rank]);
            call(rank, "MPI_Isend", sent[rank], sent[rank] + 5);
        }
        for (int rank = 0; rank < run.ranks; rank++) {
            int left = (rank + run.ranks - 1) % run.ranks, right = (rank + 1) % run.ranks;
            now[rank] = MAX(sent[rank] + 10, MAX(sent[left], sent[right]) + 30);
            call(rank, "MPI_Waitall", sent[rank] + 5, now[rank]);
            if (run.has_arrows) {
                message(left, sent[left], rank, now[rank]);
                message(right, sent[right], rank, now[rank]);
            }
            last = MAX(last, now[rank]);
        }
        for (int rank = 0; run.reduces && rank < run.ranks; rank++) {
            call(rank, "MPI_Allreduce", now[rank], last + 10);
            now[rank] = last + 10;
        }
    }
    open_made();
}

static void test_neighbours_of_a_slow_rank_are_not_blamed(void **state)
{
    (void)state;
    static const int sizes[] = {3, 8, 40};
    for (uint64_t i = 0; i < 3 * COUNT_OF(sizes); i++) {
        struct halo_run run = {sizes[i / 3], 1, i % 3 != 0, i % 3 != 1};
        make_halo_run(run, i);
        assert_only_finding("straggler 1: ");
        run.slow_rank = -1;
        make_halo_run(run, i);
        assert_string_equal(findings(), "");
    }
}

static void test_one_short_delay_without_a_cause_is_no_finding(void **state)
{
    (void)state;
    start();
    for (int rank = 0; rank < 4; rank++) {
        call(rank, "MPI_Init", 0, 10);
        call(rank, "MPI_Barrier", rank == 3 ? 900 : 100, 1000);
    }
    open_made();
    assert_string_equal(findings(), "");
}

static void test_only_the_rank_that_all_wait_for_is_named(void **state)
{
    (void)state;
    start();
    for (int64_t time = 0; time < 40000; time += 2000) {
        for (int rank = 0; rank < 8; rank++) {
            int64_t entry = time + (rank == 6 ? 1990 : 1000) + (rank == 2 ? 600 : 0);
            call(rank, "solve", time, entry);
            call(rank, "MPI_Allreduce", entry, time + 2000);
        }
    }
    for (int loader = 8; loader < 20; loader++)
        call(loader, "load", 0, 40000);
    open_made();
    assert_only_finding("straggler 6: ");
}

/* In every fifth step one rank, or every rank for -1, works three times as long. */
static void make_slow_steps(int slow_rank)
{
    start();
    for (int64_t step = 1, time = 0; step <= 20; step++) {
        int64_t length = step % 5 ? 1000 : 3000;
        for (int rank = 0; rank < 4; rank++) {
            int64_t entry = time + (slow_rank < 0 || rank == slow_rank ? length : 1000);
            call(rank, "iteration", time, time + length + 10);
            call(rank, "solve", time, entry);
            call(rank, "MPI_Allreduce", entry, time + length + 10);
        }
        time += length + 10;
    }
    open_made();
    request.step = "iteration";
}

static void test_slow_steps_of_a_straggler_are_one_finding(void **state)
{
    (void)state;
    make_slow_steps(2);
    assert_only_finding("straggler 2: ");
    assert_contains(findings(), "The others waited 24.000 us");
    assert_contains(findings(), "4 of 20 steps were slow");
    make_slow_steps(-1);
    assert_only_finding("slow-step -1: ");
}

static void test_exchanges_are_matched_only_if_they_run_together(void **state)
{
    (void)state;
    make_three_ranks("ncclKernel_SendRecv_RING_SIMPLE", 0, 0);
    assert_contains(report("waits"), "waits: 2=~6,~0,100% 0=~0,~4,0% 1=~0,~2,0%;");
    make_three_ranks("ncclKernel_SendRecv_RING_SIMPLE", 0, 1000);
    assert_contains(report("waits"), "do not line up");
    assert_string_equal(findings(), "");
}

static void test_what_is_not_matched_is_said(void **state)
{
    (void)state;
    start();
    for (int rank = 0; rank < 2; rank++) {
        call(rank, "MPI_Bcast", 0, 10);
        call(rank, "MPI_Iallreduce", 10, 20);
        call(rank, "MPI_Barrier", 20, 30);
    }
    open_made();
    assert_contains(report("waits"), "2 broadcast and reduce calls name no root");
    assert_contains(report("waits"), "Non-blocking collectives are not matched");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_allreduce),
        cmocka_unit_test(test_collectives_with_a_root),
        cmocka_unit_test(test_skewed_clocks_give_estimates),
        cmocka_unit_test(test_late_sender_and_receiver),
        cmocka_unit_test(test_a_hand_over_is_serialisation),
        cmocka_unit_test(test_polling_is_waiting),
        cmocka_unit_test(test_a_master_is_blamed_only_if_it_is_busy),
        cmocka_unit_test(test_shared_cpus_and_a_slow_start),
        cmocka_unit_test(test_very_many_collectives),
        cmocka_unit_test(test_offset_from_a_round_trip),

        cmocka_unit_test(test_planted_faults),
        cmocka_unit_test(test_a_straggler_is_found_through_a_tree),
        cmocka_unit_test(test_a_straggler_is_found_through_unexplained_waits),
        cmocka_unit_test(test_a_late_sender_is_named_and_not_its_victims),
        cmocka_unit_test(test_the_heat_sample_has_one_slow_rank),
        cmocka_unit_test(test_neighbours_of_a_slow_rank_are_not_blamed),
        cmocka_unit_test(test_one_short_delay_without_a_cause_is_no_finding),
        cmocka_unit_test(test_slow_steps_of_a_straggler_are_one_finding),
        cmocka_unit_test(test_exchanges_are_matched_only_if_they_run_together),
        cmocka_unit_test(test_what_is_not_matched_is_said),
        cmocka_unit_test(test_only_the_rank_that_all_wait_for_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, finish);
}
