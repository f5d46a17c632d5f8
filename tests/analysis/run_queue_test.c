/* Waits for a cpu, against a simulated scheduler that notes who did what in every tick. */
#include "support/testing.h"

#include "layup/analysis/moves.h"
#include "layup/analysis/report.h"

#include <inttypes.h>
#include <stdio.h>

enum { CPUS = 3, PIDS = 9, TICKS = 300, TICK_NS = 100000 }; /* pid 0 is idle */

struct moment {
    int wait; /* its number, from 1; 0 if the thread does not wait */
    int queue;
    bool is_preempted;
};

struct run {
    uint64_t seed;
    struct buffer text;
    int tick, wait_count;
    int running[CPUS], cpu_of[PIDS];
    struct moment now[PIDS], past[TICKS][PIDS];
    int holder[TICKS][CPUS];
    int last_cpu[2 * TICKS]; /* of each wait */
};

static void begin_line(struct run *run, int cpu)
{
    buffer_printf(&run->text, "t-%d [%03d] 1.%04d: ", run->running[cpu], cpu, run->tick);
}

static void begin_wait(struct run *run, int pid, bool is_preempted)
{
    run->now[pid] = (struct moment){++run->wait_count, run->cpu_of[pid], is_preempted};
}

static void change(struct run *run, int cpu, int next, bool preempts)
{
    int previous = run->running[cpu];
    begin_line(run, cpu);
    buffer_printf(&run->text, "sched_switch: t%d:%d [120] %s ==> t%d:%d [120]\n", previous,
                  previous, preempts ? "R+" : "S", next, next);
    if (previous && preempts)
        begin_wait(run, previous, true);
    run->running[cpu] = next;
    run->now[next].wait = 0;
}

static void move(struct run *run, int pid, int cpu)
{
    begin_line(run, cpu);
    buffer_printf(&run->text,
                  "sched_migrate_task: comm=t%d pid=%d prio=120 orig_cpu=%d dest_cpu=%d\n", pid,
                  pid, run->cpu_of[pid], cpu);
    run->cpu_of[pid] = run->now[pid].queue = cpu;
}

static void tell_wakeup(struct run *run, int cpu, const char *event, int pid)
{
    begin_line(run, cpu);
    buffer_printf(&run->text, "%s: comm=t%d pid=%d prio=120 target_cpu=%03d\n", event, pid, pid,
                  run->cpu_of[pid]);
}

static void act(struct run *run, int pid, int cpu, uint64_t choice)
{
    if (run->running[run->cpu_of[pid]] == pid) {
        if (choice == 0)
            change(run, run->cpu_of[pid], 0, false);
    } else if (!run->now[pid].wait) {
        tell_wakeup(run, cpu, choice % 2 ? "sched_waking" : "sched_wakeup", pid);
        begin_wait(run, pid, false);
        if (choice % 2 && cpu != run->cpu_of[pid])
            move(run, pid, cpu);
        if (choice == 1)
            tell_wakeup(run, cpu, "sched_wakeup", pid);
    } else if (choice == 0 && cpu != run->cpu_of[pid]) {
        move(run, pid, cpu);
    } else if (pid != PIDS - 1) { /* that one starves */
        change(run, run->cpu_of[pid], pid, choice > 1);
    }
}

static struct run *simulate(uint64_t seed)
{
    struct run *run = xcalloc(1, sizeof *run);
    run->seed = seed;
    for (int cpu = 0; cpu < CPUS; cpu++) {
        run->cpu_of[cpu + 1] = cpu;
        change(run, cpu, cpu + 1, false);
    }
    for (; run->tick < TICKS; run->tick++) {
        int pid = 1 + (int)random_below(&run->seed, PIDS - 1);
        int cpu = (int)random_below(&run->seed, CPUS);
        act(run, pid, cpu, random_below(&run->seed, 4));
        memcpy(run->past[run->tick], run->now, sizeof run->now);
        memcpy(run->holder[run->tick], run->running, sizeof run->running);
        for (pid = 1; pid < PIDS; pid++)
            run->last_cpu[run->now[pid].wait] = run->now[pid].queue;
    }
    for (int cpu = 0; cpu < CPUS; cpu++) /* an idle cpu has no queue */
        if (!run->running[cpu])
            buffer_printf(&run->text,
                          "t-0 [%03d] 1.%04d: sched_switch: t0:0 [120] R ==> last:%d [120]\n", cpu,
                          TICKS, 100 + cpu);
    buffer_printf(&run->text, "t-%d [000] 1.%04d: other: x\n", run->running[0], TICKS);
    return run;
}

static void run_free(struct run *run)
{
    buffer_free(&run->text);
    free(run);
}

/* In ticks. */
struct answer {
    int64_t longest, total, count, preempted, held[PIDS];
};

static struct answer count_ticks(const struct run *run, int pid, struct range ticks,
                                 const bool *cpus)
{
    struct answer answer = {0};
    int64_t length = 0;
    for (int64_t tick = ticks.from; tick < ticks.to; tick++) {
        struct moment moment = run->past[tick][pid];
        if (!moment.wait || (cpus && !cpus[run->last_cpu[moment.wait]]))
            continue;
        bool is_new = tick == ticks.from || run->past[tick - 1][pid].wait != moment.wait;
        length = is_new ? 1 : length + 1;
        answer.longest = MAX(answer.longest, length);
        answer.count += is_new;
        answer.total++;
        answer.preempted += moment.is_preempted;
        answer.held[run->holder[tick][moment.queue]]++;
    }
    return answer;
}

/* 0 where the thread has no row in the table. */
static int64_t figure(const struct table *table, int pid, const char *column)
{
    char label[16] = "-";
    if (pid)
        snprintf(label, sizeof label, "0:%d", pid);
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < table->column_count; i++)
            if (!strcmp(table->rows[row].text, label) && !strcmp(table->columns[i].text, column))
                return table_at(table, row, i)->integer;
    return 0;
}

static table_list report_on(struct store *store, struct selection selection)
{
    struct analysis_request request = {store, selection, .jobs = 1, .digits = -1};
    table_list tables = {0};
    struct error err;
    require_ok(report_compute(report_named("runqueue"), &request, &tables, &err), &err);
    return tables;
}

static void check_window(const struct run *run, struct store *store, struct range ticks,
                         const bool *cpus)
{
    struct range window = {ticks.from * TICK_NS, ticks.to * TICK_NS};
    table_list tables = report_on(store, (struct selection){window, VIEW_NODE_CPU, .rows = cpus});
    int64_t caused[PIDS] = {0}, longest = 0;
    for (int pid = 1; pid < PIDS; pid++) {
        struct answer answer = count_ticks(run, pid, ticks, cpus);
        const struct table *table = tables.items[0];
        assert_int_equal(figure(table, pid, "total"), answer.total * TICK_NS);
        assert_int_equal(figure(table, pid, "count"), answer.count);
        assert_int_equal(figure(table, pid, "longest"), answer.longest * TICK_NS);
        assert_int_equal(figure(table, pid, "preempted"), answer.preempted * TICK_NS);
        assert_int_equal(figure(table, pid, "woken"), (answer.total - answer.preempted) * TICK_NS);
        longest = MAX(longest, answer.longest);
        for (int holder = 0; holder < PIDS; holder++)
            caused[holder] += answer.held[holder];
    }
    assert_int_equal(tables.count, longest ? 3 : 1);
    for (int pid = 0; longest && pid < PIDS; pid++)
        assert_int_equal(figure(tables.items[2], pid, "caused"), caused[pid] * TICK_NS);
    for (size_t i = 0; longest && i < 2; i++)
        assert_int_equal(range_length(tables.items[i]->rows[0].time), longest * TICK_NS);
    table_list_free(&tables);
}

static void the_report_agrees_with_counting_ticks(void **state)
{
    for (uint64_t seed = 1; seed <= 25; seed++) {
        struct run *run = simulate(seed);
        struct store *store = open_content(buffer_text(&run->text));
        assert_string_equal(warnings_of(store), "");
        check_window(run, store, (struct range){0, TICKS}, NULL);
        for (int i = 0; i < 20; i++) {
            int64_t from = (int64_t)random_below(&run->seed, TICKS);
            int64_t to = from + 1 + (int64_t)random_below(&run->seed, (uint64_t)(TICKS - from));
            bool cpus[CPUS] = {i & 1, i & 2, i & 4};
            check_window(run, store, (struct range){from, to}, i < 8 ? cpus : NULL);
        }
        store_close(store);
        run_free(run);
    }
}

static void sql_gives_the_same_totals(void **state)
{
    static const char query[] = "SELECT thread + 0 AS pid, sum(ns) FROM (SELECT thread, "
                                "json_extract(attributes, '$.delay_ns') AS ns "
                                "FROM intervals UNION ALL SELECT json_extract(value, '$.thread'), "
                                "json_extract(value, '$.delay_ns') "
                                "FROM intervals, json_each(attributes, '$.still_queued')) WHERE ns "
                                "GROUP BY pid ORDER BY pid";
    for (uint64_t seed = 30; seed < 34; seed++) {
        struct run *run = simulate(seed);
        const char *path = scratch_file("run.txt", buffer_text(&run->text));
        struct store *store = open_trace(path);
        table_list tables =
            report_on(store, (struct selection){.window.to = (int64_t)TICKS * TICK_NS});
        struct buffer expected = {0};
        for (int pid = 1; pid < PIDS; pid++)
            buffer_printf(&expected, "\n%d,%" PRId64, pid, figure(tables.items[0], pid, "total"));
        assert_contains(RUN_LAYUP("sql", path, query, "--format", "csv").out,
                        buffer_string(&expected));
        buffer_free(&expected);
        table_list_free(&tables);
        store_close(store);
        run_free(run);
    }
}

struct move {
    int tick, from;
};

static void check_moves(const struct run *run, struct store *store, uint32_t thread, int pid)
{
    ARRAY(struct move) moves = {0};
    for (int tick = 0, last = NO_CPU; tick < TICKS; tick++) {
        for (int cpu = 0; cpu < CPUS; cpu++) {
            if (run->holder[tick][cpu] == pid && last != NO_CPU && last != cpu)
                ARRAY_PUSH(&moves, (struct move){tick, last});
            last = run->holder[tick][cpu] == pid ? cpu : last;
        }
    }
    struct error err;
    struct hit hit = {.thread = thread};
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(store_find(reader, thread, 0, FORWARD, NULL, &hit.interval, &hit.is_found, &err),
               &err);
    store_give_back(reader);
    int32_t from;
    for (size_t i = 0; i < moves.count; i++) {
        int64_t earlier = hit.interval.begin;
        require_ok(thread_next_move(store, FORWARD, &hit, &from, &err), &err);
        assert_true(hit.is_found && hit.interval.begin == (int64_t)moves.items[i].tick * TICK_NS);
        assert_int_equal(from, moves.items[i].from);
        struct hit back = hit;
        require_ok(thread_next_move(store, BACKWARD, &back, &from, &err), &err);
        assert_true(i ? back.is_found && back.interval.begin == earlier : !back.is_found);
    }
    require_ok(thread_next_move(store, FORWARD, &hit, &from, &err), &err);
    assert_false(hit.is_found);
    free(moves.items);
}

static void moves_are_walked_both_ways(void **state)
{
    for (uint64_t seed = 40; seed < 45; seed++) {
        struct run *run = simulate(seed);
        struct store *store = open_content(buffer_text(&run->text));
        for (int pid = CPUS + 1; pid < PIDS - 1; pid++)
            check_moves(run, store, (uint32_t)pid - 1, pid);
        store_close(store);
        run_free(run);
    }
}

/* Thread 5 holds cpu 0 from 1 s to 9 s, and cpu 1 is idle after a moment. Gives thread 6's total.
 */
static int64_t seconds_waited(const char *lines)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "i-0 [000] 1.0: sched_switch: i:0 [120] R ==> a:5 [120]\n"
                  "i-0 [001] 1.0: sched_switch: i:0 [120] R ==> c:7 [120]\n"
                  "c-7 [001] 1.1: sched_switch: c:7 [120] S ==> i:0 [120]\n%s"
                  "a-5 [000] 9.0: other: x\n",
                  lines);
    struct store *store = open_content(buffer_text(&text));
    table_list tables = report_on(store, (struct selection){.window.to = store_trace(store)->span});
    int64_t total = figure(tables.items[0], 6, "total");
    table_list_free(&tables);
    store_close(store);
    buffer_free(&text);
    return total / NS_PER_SECOND;
}

#define WAKE(time, cpu) \
    "a-5 [000] " #time ".0: sched_waking: comm=b pid=6 prio=120 target_cpu=" #cpu "\n"
#define RUN(previous, time) \
    "i-0 [001] " #time ".0: sched_switch: i:" #previous " [120] R ==> b:6 [120]\n"
#define STOP(time, state, next) \
    "b-6 [001] " #time ".0: sched_switch: b:6 [120] " state " ==> n:" #next " [120]\n"

static void a_wait_that_may_have_ended_unseen_is_left_out(void **state)
{
    assert_int_equal(seconds_waited(WAKE(2, 1) RUN(0, 8)), 6);
    assert_int_equal(seconds_waited(WAKE(2, 1) "CPU:1 [LOST 9 EVENTS]\n" RUN(0, 8)), 0);
    assert_int_equal(seconds_waited(WAKE(2, 1) "##### CPU 1 buffer started ####\n" RUN(0, 8)), 0);
    assert_int_equal(
        seconds_waited(WAKE(2, 1) "a-5 [000] 3.0: PERF_RECORD_LOST lost 9\n" RUN(0, 8)), 0);
    assert_int_equal(seconds_waited(WAKE(2, 1) RUN(99, 8)), 0);
    assert_int_equal(seconds_waited(WAKE(2, 1) "b-6 [001] 3.0: other: x\n" RUN(0, 8)), 0);
    assert_int_equal(seconds_waited(WAKE(2, 1) WAKE(7, 1) RUN(0, 8)), 1);
    assert_int_equal(seconds_waited(WAKE(2, 3) RUN(0, 8)), 0);
    assert_int_equal(seconds_waited("CPU:1 [LOST 9 EVENTS]\n" WAKE(2, 1) RUN(0, 8)), 6);
}

static void a_wait_lasts_to_the_end_only_behind_a_thread(void **state)
{
    assert_int_equal(seconds_waited(WAKE(2, 0)), 7);
    assert_int_equal(seconds_waited(WAKE(2, 1)), 0);
    assert_int_equal(seconds_waited(WAKE(2, 3)), 0);
    assert_int_equal(seconds_waited(RUN(0, 2) WAKE(3, 1)), 0);
    assert_int_equal(seconds_waited(RUN(0, 2) STOP(3, "R", 7)), 6);
    assert_int_equal(seconds_waited(RUN(0, 2) STOP(3, "256", 7)), 6);
    assert_int_equal(seconds_waited(RUN(0, 2) STOP(3, "R+", 7) WAKE(5, 1)), 6);
    assert_int_equal(seconds_waited(RUN(0, 2) STOP(3, "D", 7)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_agrees_with_counting_ticks),
        cmocka_unit_test(sql_gives_the_same_totals),
        cmocka_unit_test(moves_are_walked_both_ways),
        cmocka_unit_test(a_wait_that_may_have_ended_unseen_is_left_out),
        cmocka_unit_test(a_wait_lasts_to_the_end_only_behind_a_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
