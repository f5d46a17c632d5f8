/* Events written in any order, through many small runs, come back as they went in. */
#include "support/made_trace.h"

#include <stdio.h>

enum { JOBS = 3, SMALL_BATCH = 97, EVENTS = 3000, ZERO = -5000, STEP = 10, BINS = 7 };

struct bench {
    struct made_trace made;
    uint32_t threads[2], kind;
    uint64_t seed;
    size_t order[EVENTS];
    struct store *store;
    struct store_reader *reader;
    size_t seen;
};

/* Both threads get a long interval, which sets the trace's zero. */
static void start(struct bench *worker_state)
{
    *worker_state = (struct bench){.made = made_trace_start(JOBS, SMALL_BATCH), .seed = 3};
    worker_state->kind = sink_named_kind(worker_state->made.sink, TEXT("k"), TEXT(""), NO_CPU);
    for (int rank = 0; rank < 2; rank++) {
        worker_state->threads[rank] = made_trace_thread(&worker_state->made, rank, 0);
        sink_interval(worker_state->made.sink, worker_state->threads[rank], worker_state->kind,
                      (struct range){ZERO, ZERO + EVENTS * STEP}, NULL);
    }
    for (size_t i = 0; i < EVENTS; i++) {
        size_t other = random_below(&worker_state->seed, i + 1);
        worker_state->order[i] = worker_state->order[other];
        worker_state->order[other] = i;
    }
}

static struct sink *any_sink(struct bench *worker_state)
{
    return builder_sinks(worker_state->made.builder)[random_below(&worker_state->seed, JOBS)];
}

static int64_t time_of(size_t event)
{
    return (int64_t)event * STEP;
}

static void open_bench(struct bench *worker_state)
{
    struct error err;
    worker_state->store = made_trace_open(&worker_state->made);
    worker_state->reader = store_take_reader(worker_state->store, NULL);
    require_ok(worker_state->reader, &err);
}

static void finish(struct bench *worker_state)
{
    store_give_back(worker_state->reader);
    store_close(worker_state->store);
}

static struct range random_window(struct bench *worker_state)
{
    int64_t from = (int64_t)random_below(&worker_state->seed, EVENTS * STEP) - 100;
    return (struct range){from,
                          from + BINS + (int64_t)random_below(&worker_state->seed, EVENTS * STEP)};
}

static struct detail numbered_detail(size_t event, char *text, size_t size)
{
    struct detail detail = {0};
    if (event % 3) {
        detail_set(&detail, FIELD_TAG, -(int64_t)event);
        snprintf(text, size, "\"n\":%zu", event);
        detail.attributes = text_of(text);
    }
    return detail;
}

static void check_detail(struct bench *worker_state, uint64_t reference, size_t event)
{
    char text[32];
    struct detail expected = numbered_detail(event, text, sizeof text), found;
    struct error err;
    require_ok(store_detail(worker_state->reader, 0, reference, &found, &err), &err);
    require(found.present == expected.present && text_equal(found.attributes, expected.attributes));
    require(found.fields[FIELD_TAG] == expected.fields[FIELD_TAG]);
}

static bool check_paired(void *context, const struct interval *intervals, size_t count)
{
    struct bench *worker_state = context;
    for (size_t i = 0; i < count; i++) {
        if (intervals[i].index == 0)
            continue;
        size_t event = worker_state->seen++;
        require(intervals[i].begin == time_of(event) + 1 && intervals[i].end == time_of(event) + 6);
        check_detail(worker_state, intervals[i].detail, event);
    }
    return true;
}

static void shuffled_begins_and_ends_pair_up_with_their_details(void **state)
{
    struct bench worker_state;
    start(&worker_state);
    for (size_t i = 0; i < EVENTS; i++) {
        char text[32];
        size_t begun = worker_state.order[i], ended = worker_state.order[EVENTS - 1 - i];
        struct detail detail = numbered_detail(begun, text, sizeof text);
        sink_begin(any_sink(&worker_state), worker_state.threads[0], worker_state.kind,
                   ZERO + time_of(begun) + 1, 0, &detail);
        sink_end(any_sink(&worker_state), worker_state.threads[0], ZERO + time_of(ended) + 6, 0,
                 NULL);
    }
    open_bench(&worker_state);
    struct error err;
    struct scan scan = {0, {0, EVENTS * STEP}};
    require_ok(store_scan(worker_state.reader, &scan, check_paired, &worker_state, &err), &err);
    assert_int_equal(worker_state.seen, EVENTS);
    assert_string_equal(warnings_of(worker_state.store), "");
    finish(&worker_state);
}

static bool check_instant(void *context, const struct instant *instant)
{
    struct bench *worker_state = context;
    require(instant->time == time_of(worker_state->seen));
    check_detail(worker_state, instant->detail, worker_state->seen++);
    return true;
}

static void instants_are_listed_and_counted_in_any_window(void **state)
{
    struct bench worker_state;
    start(&worker_state);
    for (size_t i = 0; i < EVENTS; i++) {
        char text[32];
        struct detail detail = numbered_detail(worker_state.order[i], text, sizeof text);
        sink_instant(any_sink(&worker_state), worker_state.threads[0], worker_state.kind,
                     ZERO + time_of(worker_state.order[i]), &detail);
    }
    open_bench(&worker_state);
    for (int round = 0; round < 50; round++) {
        struct range window = random_window(&worker_state);
        uint64_t counts[BINS], expected[BINS] = {0}, total = 0;
        size_t before = 0;
        for (size_t event = 0; event < EVENTS; event++) {
            before += time_of(event) < window.from;
            for (size_t bin = 0; bin < BINS; bin++)
                expected[bin] += range_edge(window, bin, BINS) <= time_of(event) &&
                                 time_of(event) < range_edge(window, bin + 1, BINS);
        }
        struct error err;
        require_ok(
            store_count_points(worker_state.reader, 0, POINTS_INSTANTS, window, BINS, counts, &err),
            &err);
        assert_memory_equal(counts, expected, sizeof counts);
        for (size_t bin = 0; bin < BINS; bin++)
            total += expected[bin];
        worker_state.seen = before;
        require_ok(
            store_instants(worker_state.reader, 0, window, check_instant, &worker_state, &err),
            &err);
        assert_int_equal(worker_state.seen - before, total);
    }
    finish(&worker_state);
}

static double value_of(size_t event)
{
    return (double)(hash_number(event, 0) % 1000) - 500.5;
}

static struct counter_bin expected_bin(struct range bin)
{
    struct counter_bin expected = {0};
    for (size_t event = 0; event < EVENTS && time_of(event) < bin.to; event++) {
        double value = value_of(event);
        if (time_of(event) < bin.from || !expected.is_known)
            expected = (struct counter_bin){true, value, value, value};
        expected = (struct counter_bin){true, MIN(expected.least, value), MAX(expected.most, value),
                                        value};
    }
    return expected;
}

static void a_counter_carries_its_value_into_each_bin(void **state)
{
    struct bench worker_state;
    start(&worker_state);
    uint32_t counter = sink_counter(
        worker_state.made.sink, sink_rank_process(worker_state.made.sink, 1), NO_ID, TEXT("heap"));
    for (size_t i = 0; i < EVENTS; i++)
        sink_sample(any_sink(&worker_state), counter, ZERO + time_of(worker_state.order[i]),
                    value_of(worker_state.order[i]));
    open_bench(&worker_state);
    assert_int_equal(store_trace(worker_state.store)->counters[0].rank, 1);
    for (int round = 0; round < 50; round++) {
        struct range window = random_window(&worker_state);
        struct counter_bin bins[BINS];
        struct error err;
        require_ok(store_counter_bins(worker_state.reader, 0, window, BINS, bins, &err), &err);
        for (size_t i = 0; i < BINS; i++) {
            struct counter_bin expected = expected_bin(
                (struct range){range_edge(window, i, BINS), range_edge(window, i + 1, BINS)});
            require(bins[i].is_known == expected.is_known && bins[i].last == expected.last);
            require(bins[i].least == expected.least && bins[i].most == expected.most);
        }
    }
    finish(&worker_state);
}

enum { TAGS = 5, CLOCK_ERROR = 333 };

static bool check_message(void *context, const struct arrow *arrow, bool at_head)
{
    struct bench *worker_state = context;
    size_t event = worker_state->seen++;
    require(at_head && arrow->tail.thread == 0 && arrow->head.thread == 1);
    require(arrow->tail.time == time_of(event) && arrow->head.time == time_of(event) - CLOCK_ERROR);
    require(arrow->posted == arrow->head.time - 2 && arrow->completed == arrow->tail.time + 4);
    require(arrow->detail.fields[FIELD_BYTES] == (int64_t)event);
    return true;
}

static void the_nth_send_meets_the_nth_receive(void **state)
{
    struct bench worker_state;
    start(&worker_state);
    for (size_t i = 0; i <= EVENTS; i++) {
        size_t event = i < EVENTS ? worker_state.order[i] : EVENTS;
        struct arrow_end end = {.key = message_key(0, 0, 1, (int64_t)(event % TAGS)),
                                .kind = worker_state.kind};
        struct arrow_end send = end, receive = end;
        send.role = END_SEND;
        send.thread = worker_state.threads[0];
        send.time = ZERO + time_of(event);
        send.completed_after = 4;
        detail_set(&send.detail, FIELD_BYTES, (int64_t)event);
        receive.role = END_RECEIVE;
        receive.thread = worker_state.threads[1];
        receive.time = send.time - CLOCK_ERROR;
        receive.posted_before = 2;
        sink_arrow_end(any_sink(&worker_state), &send);
        if (event < EVENTS) /* the last is never received */
            sink_arrow_end(any_sink(&worker_state), &receive);
    }
    open_bench(&worker_state);
    const struct trace *trace = store_trace(worker_state.store);
    assert_int_equal(trace->arrow_count, EVENTS);
    assert_int_equal(trace->extent.from, -CLOCK_ERROR);
    struct error err;
    require_ok(
        store_arrows(worker_state.reader, 1, trace->extent, check_message, &worker_state, &err),
        &err);
    assert_int_equal(worker_state.seen, EVENTS);
    finish(&worker_state);
}

static void overlapping_intervals_take_the_first_free_lane(void **state)
{
    static const struct range times[] = {{0, 10}, {1, 3}, {2, 4}, {3, 5}, {10, 11}};
    struct made_trace made = made_trace_start(1, 2);
    uint32_t lanes = sink_lanes(made.sink, sink_rank_process(made.sink, 0), TEXT(""));
    for (size_t i = COUNT_OF(times); i-- > 0;)
        sink_interval(made.sink, lanes, sink_named_kind(made.sink, TEXT("job"), TEXT(""), NO_CPU),
                      times[i], NULL);
    struct store *store = made_trace_open(&made);
    assert_string_equal(intervals_of(store),
                        "0:0 job 0 10\n0:0 job 10 11\n0:1 job 1 3\n0:1 job 3 5\n0:2 job 2 4\n");
    store_close(store);
}

static void states_are_in_natural_order(void **state)
{
    static const char *const pieces[] = {"0", "00", "7", "10",     "123456789012",
                                         "a", "_",  "/", "Running"};
    struct made_trace made = made_trace_start(1, 0);
    uint64_t seed = 4;
    for (int i = 0; i < EVENTS; i++) {
        struct buffer name = {0};
        for (uint64_t left = 1 + random_below(&seed, 9); left > 0; left--)
            buffer_add_string(&name, pieces[random_below(&seed, COUNT_OF(pieces))]);
        sink_state(made.sink, buffer_text(&name));
        buffer_free(&name);
    }
    struct catalog *catalog = registry_catalog(builder_registry(made.builder));
    catalog_sort_names(catalog);
    const struct catalog_name *names = catalog->states.items;
    for (size_t i = 1; i + 1 < catalog->states.count; i++)
        require(natural_compare(names[i - 1].text, names[i].text) < 0);
    assert_string_equal(names[catalog->states.count - 1].text, "Running");
    builder_free(made.builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shuffled_begins_and_ends_pair_up_with_their_details),
        cmocka_unit_test(instants_are_listed_and_counted_in_any_window),
        cmocka_unit_test(a_counter_carries_its_value_into_each_bin),
        cmocka_unit_test(the_nth_send_meets_the_nth_receive),
        cmocka_unit_test(overlapping_intervals_take_the_first_free_lane),
        cmocka_unit_test(states_are_in_natural_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
