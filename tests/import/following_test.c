/* Files are cut at random places and followed. At every cut the result must be that of one import.
 */
#include "support/testing.h"

#include "layup/record/layout.h"
#include "layup/store/sql.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum { THREADS = 3, STEPS = 40000, CUTS = 7, DEPTH = 4 };

/* ---- Comparing ---- */

static bool skip_columns(void *context, const char *const *names, size_t count, struct error *err)
{
    return true;
}

static bool add_row(void *context, const struct value *values, size_t count, struct error *err)
{
    buffer_printf(context, "%s\n", values[0].text);
    return true;
}

static bool add_sums(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    struct bin_sums *all = (struct bin_sums *)context + bin;
    for (size_t i = 0; i < count; i++) {
        all->exclusive += sums[i].exclusive;
        all->inclusive += sums[i].inclusive;
        all->count += sums[i].count;
    }
    return true;
}

static void describe(struct store *store, struct buffer *out)
{
    static const char *const tables[] = {"intervals", "instants", "arrows", "counters", "threads"};
    struct error err;
    struct buffer query = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        size_t table = 0;
        while (strcmp(sql_table_name(table), tables[i]) != 0)
            table++;
        buffer_clear(&query);
        buffer_add_string(&query, "SELECT ''");
        for (size_t column = 0; sql_column_name(table, column); column++)
            buffer_printf(&query, " || quote(\"%s\")", sql_column_name(table, column));
        /* Arrows with the same times come in no certain order. */
        buffer_printf(&query, " FROM %s%s", tables[i],
                      strcmp(tables[i], "arrows") ? "" : " ORDER BY 1");
        require_ok(sql_run(&(struct sql_request){store, buffer_string(&query)},
                           &(struct sql_visitor){skip_columns, add_row, out}, &err),
                   &err);
    }
    buffer_free(&query);

    const struct trace *trace = store_trace(store);
    for (size_t i = 0; i < trace->state_count; i++)
        if (trace->states[i].count)
            buffer_printf(out, "%s %" PRId64 " %" PRId64 "\n", trace->states[i].name,
                          (int64_t)trace->states[i].count, trace->states[i].exclusive);
    for (size_t i = 0; i < trace->counter_count; i++)
        buffer_printf(out, "counter %g %g\n", trace->counters[i].least, trace->counters[i].most);
    struct store_reader *reader = store_take_reader(store, NULL);
    for (uint32_t i = 0; i < trace->thread_count; i++) {
        struct bin_sums bins[3] = {{0}};
        require_ok(store_bin_sums(reader, i, trace->extent, COUNT_OF(bins), add_sums, bins, &err),
                   &err);
        for (size_t bin = 0; bin < COUNT_OF(bins); bin++)
            buffer_printf(out, "sums %" PRId64 " %" PRId64 " %" PRId64 "\n", bins[bin].exclusive,
                          bins[bin].inclusive, bins[bin].count);
    }
    store_give_back(reader);
}

static bool add_pieces(void *context, const struct piece *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *(double *)context += (double)(pieces[i].end - pieces[i].begin);
    return true;
}

static bool add_slice(void *context, const struct slice_shares *slice)
{
    for (size_t i = 0; i < slice->count; i++)
        *(double *)context += slice->shares[i] * (double)(slice->end - slice->begin);
    return true;
}

static double drawn_time(struct store *store)
{
    double time = 0;
    struct error err;
    const struct trace *trace = store_trace(store);
    struct store_reader *reader = store_take_reader(store, NULL);
    for (uint32_t i = 0; i < trace->thread_count; i++)
        require_ok(store_shape(reader, i, trace->extent, trace->span / 16,
                               &(struct shape_visitor){add_pieces, add_slice, &time}, &err),
                   &err);
    store_give_back(reader);
    return time;
}

/* Closes both. */
static void check_same(struct store *followed, struct store *whole)
{
    struct buffer texts[2] = {{0}};
    describe(followed, &texts[0]);
    describe(whole, &texts[1]);
    for (struct text a = buffer_text(&texts[0]), b = buffer_text(&texts[1]); a.size || b.size;) {
        struct text got = text_split(&a, '\n'), wanted = text_split(&b, '\n');
        if (!text_equal(got, wanted))
            test_stop(__FILE__, __LINE__, "%.*s\nis not\n%.*s", TEXT_ARGS(got), TEXT_ARGS(wanted));
    }
    assert_true(fabs(drawn_time(followed) - drawn_time(whole)) <= 0.02 * drawn_time(whole));
    for (size_t i = 0; i < 2; i++)
        buffer_free(&texts[i]);
    store_close(followed);
    store_close(whole);
}

/* ---- Following ---- */

static int starts; /* how often the files were read from their start */

static bool count_start(struct store *store, const struct import_request *request,
                        struct corrections *corrections, struct error *err)
{
    starts++;
    return true;
}

static struct store *refresh(struct follower *follower, const char *path)
{
    struct error err;
    struct store *store =
        open_trace_with((struct import_request){&path, 1, .jobs = 2, .follower = follower,
                                                .measure_clocks = count_start},
                        &err);
    require_ok(store, &err);
    return store;
}

/* Cuts are after the middle, so the file never doubles. Returns how often it was read from its
 * start. */
static int follow_text(struct text all, uint64_t seed)
{
    struct follower *follower = follower_new();
    bool is_json = all.data[0] == '[';
    starts = 0;
    size_t size = all.size / 2 + 1;
    for (int cut = 1; cut <= CUTS; cut++) {
        /* Small steps, too: within one line, and within one chunk. */
        size += random_below(&seed, cut % 3 == 2 ? 100 : (all.size - size) / 2);
        size = cut == CUTS ? all.size : size;
        struct store *followed =
            refresh(follower, scratch_file("growing", (struct text){all.data, size}));
        size_t whole = size;
        while (!is_json && all.data[whole - 1] != '\n')
            whole--;
        struct store *imported =
            open_trace(scratch_file("growing", (struct text){all.data, whole}));
        if (!is_json || cut == CUTS)
            assert_string_equal(warnings_of(followed), warnings_of(imported));
        check_same(followed, imported);
    }
    follower_free(follower);
    return starts;
}

/* ---- Random runs ---- */

struct step {
    enum { BEGIN, END, SEND, RECEIVE, POINT } what;
    int thread, state, depth;
    int64_t time, begin; /* of an END's interval */
};

struct random_run {
    uint64_t seed;
    int64_t time;
    struct step open[THREADS][DEPTH];
    int depths[THREADS];
};

/* Many times are equal. Outer intervals last for many chunks, and thread 0 does the most. */
static struct step next_step(struct random_run *run)
{
    uint64_t *seed = &run->seed;
    run->time += (int64_t)random_below(seed, 3) * (int64_t)random_below(seed, 50);
    struct step step = {.thread = (int)(random_below(seed, 2) * random_below(seed, THREADS)),
                        .state = (int)random_below(seed, 5),
                        .time = run->time};
    int *depth = &run->depths[step.thread];
    if (random_below(seed, 4) == 0) {
        step.what = SEND + (int)random_below(seed, 3);
    } else if (*depth == DEPTH || (*depth && random_below(seed, *depth == 1 ? 1500 : 2) == 0)) {
        step = run->open[step.thread][--*depth];
        step.what = END;
        step.time = run->time;
    } else {
        step.begin = step.time;
        step.depth = *depth;
        run->open[step.thread][(*depth)++] = step;
    }
    return step;
}

static int follow_run(const char *head, void (*write)(struct buffer *, struct step), uint64_t seed)
{
    struct random_run run = {seed, .time = 1000};
    struct buffer text = {0};
    buffer_add_string(&text, head);
    for (int i = 0; i < STEPS; i++)
        write(&text, next_step(&run));
    int count = follow_text(buffer_text(&text), seed);
    buffer_free(&text);
    return count;
}

static void write_csv(struct buffer *out, struct step step)
{
    if (step.what == END)
        buffer_printf(out, "%d,%d,s%d,%" PRId64 ",%" PRId64 ",%s\n", step.thread, step.state % 2,
                      step.state, step.begin, step.time, step.time % 9 ? "" : "\"two, words\"");
    else if (step.what == POINT && step.time % 100 == 0)
        buffer_add_string(out, "0,0,no time,,,\n");
}

static void a_table_is_followed(void **state)
{
    assert_int_equal(follow_run("\xef\xbb\xbfrank,cpu,state,start_ns,end_ns,note\n", write_csv, 1),
                     1);
}

/* Its rows are put on lanes in the order of their starts, which a later row may upset. */
static void a_table_without_rows_of_its_own_is_read_again(void **state)
{
    assert_true(follow_run("a,b,state,start_ns,end_ns,note\n", write_csv, 2) > 1);
}

static void write_json(struct buffer *out, struct step step)
{
    bool is_whole = step.thread == 1, is_async = step.thread == 2 && step.depth == 1;
    const char *phases = is_async ? "besfC" : is_whole ? " XsfC" : "BEsfi";
    if (phases[step.what] == ' ')
        return;
    buffer_printf(out,
                  "{\"ph\":\"%c\",\"pid\":%d,\"tid\":7,\"cat\":\"c\",\"name\":\"s%d\",\"id\":%d,"
                  "\"ts\":%" PRId64 ",\"dur\":%" PRId64 ",\"args\":{\"n\":%d}},\n",
                  phases[step.what], step.thread, step.state, step.state,
                  phases[step.what] == 'X' ? step.begin : step.time, step.time - step.begin,
                  (int)(step.time % 97));
    if (step.what == POINT && step.time % 500 == 0)
        buffer_printf(out,
                      "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":"
                      "\"rank %d\"}},\n",
                      step.thread, THREADS - step.thread);
}

static void chrome_json_is_followed(void **state)
{
    assert_int_equal(follow_run("[", write_json, 3), 1);
}

#define PAJE_EVENT(name, fields) "%EventDef Paje" name "\n" fields "%EndEventDef\n"
#define PAJE_AT "% Time date\n% Type string\n% Container string\n"
#define PAJE_NAME "% Alias string\n% Type string\n% Name string\n"

static void write_paje(struct buffer *out, struct step step)
{
    double time = (double)step.time / 1e6;
    if (step.what == BEGIN)
        buffer_printf(out, "3 %f S r%d s%d\n", time, step.thread, step.state);
    else if (step.what == END)
        buffer_printf(out, "4 %f S r%d\n", time, step.thread);
    else if (step.what != POINT)
        buffer_printf(out, "%d %f L 0 message r%d k%d\n", step.what == SEND ? 6 : 7, time,
                      step.thread, step.state);
}

static void paje_is_followed(void **state)
{
    static const char head[] =
        PAJE_EVENT("DefineContainerType 0", PAJE_NAME) PAJE_EVENT("DefineStateType 1", PAJE_NAME)
            PAJE_EVENT("CreateContainer 2", PAJE_AT "% Name string\n")
                PAJE_EVENT("PushState 3", PAJE_AT "% Value string\n")
                    PAJE_EVENT("PopState 4", PAJE_AT)
                        PAJE_EVENT("DefineLinkType 5", PAJE_NAME
                                   "% StartContainerType string\n% EndContainerType string\n")
                            PAJE_EVENT("StartLink 6", PAJE_AT
                                       "% Value string\n% StartContainer string\n% Key string\n")
                                PAJE_EVENT("EndLink 7",
                                           PAJE_AT "% Value string\n% EndContainer string\n% Key "
                                                   "string\n") "0 R 0 R\n1 S R S\n5 L 0 L R R\n2 0 "
                                                               "R 0 r0\n2 0 R 0 r1\n2 0 R 0 r2\n";
    assert_int_equal(follow_run(head, write_paje, 4), 1);
}

static void write_sched(struct buffer *out, struct step step)
{
    static int running[THREADS];
    int *pid = &running[step.thread], other = step.state ? 10 * step.thread + step.state : 0;
    if (step.what == BEGIN || (step.what == END && other == *pid))
        return;
    buffer_printf(out, "t-%d [%03d] %f: ", *pid, step.thread, (double)step.time / 1e6);
    if (step.what != END) {
        buffer_printf(out, "sched_waking: comm=t pid=%d prio=120 target_cpu=000\n", other);
        return;
    }
    buffer_printf(out,
                  "sched_switch: prev_comm=t prev_pid=%d prev_prio=120 prev_state=%c ==> "
                  "next_comm=t next_pid=%d next_prio=120\n",
                  *pid, step.depth % 2 ? 'R' : 'S', other);
    *pid = other;
}

static void scheduler_text_is_followed(void **state)
{
    assert_int_equal(follow_run("# tracer: nop\n", write_sched, 5), 1);
}

static void a_file_that_is_replaced_or_cut_is_read_again(void **state)
{
    static const char *const versions[] = {
        "rank,state,start_ns,end_ns\n0,old,0,5\n0,old,5,9\n",
        "rank,state,start_ns,end_ns\n0,new,0,5\n0,new,5,9\n0,new,9,11\n",
        "rank,state,start_ns,end_ns\n0,new,0,5\n"};
    struct follower *follower = follower_new();
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *path = scratch_file("replaced.csv", text_of(versions[i]));
        check_same(refresh(follower, path), open_trace(path));
    }
    follower_free(follower);
}

/* ---- Recordings, whose blocks grow in place ---- */

enum { BLOCK_SIZE = 4096 };

struct recorded_rank {
    struct buffer file;
    size_t block, polls_end; /* offsets in the file */
    uint32_t blocks, depth;
    int64_t time;
    uint64_t sends, completed;
};

static void put_record(struct recorded_rank *rank, const struct buffer *record)
{
    struct recording_block *block = (struct recording_block *)(rank->file.data + rank->block);
    if (!rank->block || block->used + record->size > BLOCK_SIZE) {
        rank->block = rank->file.size;
        block = memset(buffer_reserve(&rank->file, BLOCK_SIZE), 0, BLOCK_SIZE);
        *block = (struct recording_block){RECORDING_BLOCK_MAGIC, BLOCK_SIZE,  sizeof *block, 0,
                                          rank->blocks++,        rank->depth, rank->time};
        rank->file.size += BLOCK_SIZE;
        ((struct recording_header *)rank->file.data)->size = rank->file.size;
    }
    memcpy((char *)block + block->used, record->data, record->size);
    block->used += (uint32_t)record->size;
    rank->polls_end = record->data[0] == RECORD_POLLS ? rank->block + block->used : 0;
}

#define PUT(rank, ...) \
    put_values(rank, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static void put_values(struct recorded_rank *rank, const uint64_t *values, size_t count)
{
    struct buffer record = {0};
    for (size_t i = 0; i < count; i++)
        buffer_add_varint(&record, values[i]);
    put_record(rank, &record);
    buffer_free(&record);
}

static void record_poll(struct recorded_rank *rank, struct step step)
{
    if (!rank->polls_end)
        PUT(rank, RECORD_POLLS, 1, (uint64_t)(step.time - rank->time), 0, 0, 0, 0, 1, 0, 0, 0);
    uint32_t length;
    char *at = rank->file.data + rank->polls_end - 8;
    memcpy(&length, at, sizeof length);
    length += length ? (uint32_t)(step.time - rank->time) : 0;
    length += length == 0;
    memcpy(at, &length, sizeof length);
    rank->time = length == 1 ? step.time + 1 : step.time;
}

/* Signed values are doubled, as zigzag coding does. Sends complete late, and in order. */
static void record_step(struct recorded_rank *rank, struct step step, uint64_t posted_before)
{
    step.time = MAX(step.time, rank->time);
    uint64_t ahead = (uint64_t)(step.time - rank->time),
             peer = (uint64_t)(step.thread + 1 + step.state % 2) % THREADS;
    if (step.what == BEGIN)
        PUT(rank, RECORD_BEGIN, (uint64_t)step.state, ahead);
    else if (step.what == END)
        PUT(rank, RECORD_END, ahead);
    else if (step.what == SEND && step.state < 3)
        PUT(rank, RECORD_SEND, 0, 2 * peer, 0, 8, 2 * ahead, ++rank->sends);
    else if (step.what == SEND)
        while (rank->completed < rank->sends)
            PUT(rank, RECORD_SEND_DONE, ++rank->completed, 2 * ahead);
    else if (step.what == RECEIVE)
        PUT(rank, RECORD_RECEIVE, 0, 2 * peer, 0, 8, 2 * ahead, posted_before);
    else
        record_poll(rank, step);
    rank->depth += (uint32_t)(step.what == BEGIN) - (step.what == END);
    rank->time = step.what <= END ? step.time : rank->time;
}

static int follow_recording(const char *folder, uint64_t seed, uint64_t latest_posting)
{
    const char *path = scratch_path(folder);
    require(mkdir(path, 0700) == 0);
    struct recorded_rank ranks[THREADS] = {0};
    for (int i = 0; i < THREADS; i++) {
        struct recording_header header = {RECORDING_MAGIC, RECORDING_VERSION, RECORDING_HAS_MAIN,
                                          .job = 1, .rank = i};
        buffer_add(&ranks[i].file, &header, sizeof header);
        for (uint64_t state = 0; state < 5; state++)
            PUT(&ranks[i], RECORD_STATE, state, NO_COLOUR, 1, 'a' + state, 3, 'M', 'P', 'I');
    }
    struct random_run run = {seed, .time = 1000000};
    struct follower *follower = follower_new();
    starts = 0;
    for (int cut = 0; cut < CUTS; cut++) {
        uint64_t steps = cut ? 1 + random_below(&seed, cut % 3 ? STEPS / CUTS : 5) : STEPS;
        for (uint64_t i = 0; i < steps; i++) {
            struct step step = next_step(&run);
            record_step(&ranks[step.thread], step, random_below(&seed, latest_posting + 1));
        }
        for (int i = 0; i < THREADS; i++) {
            char name[64];
            record_poll(&ranks[i], (struct step){.time = MAX(run.time, ranks[i].time)});
            snprintf(name, sizeof name, "%s/%d.lrec", folder, i);
            scratch_file(name, buffer_text(&ranks[i].file));
        }
        struct store *followed = refresh(follower, path), *imported = open_trace(path);
        assert_true(store_trace(imported)->arrow_count > 500);
        assert_string_equal(warnings_of(followed), warnings_of(imported));
        check_same(followed, imported);
    }
    follower_free(follower);
    for (int i = 0; i < THREADS; i++)
        buffer_free(&ranks[i].file);
    return starts;
}

static void a_recording_is_followed(void **state)
{
    assert_int_equal(follow_recording("orderly", 6, 0), 1);
}

static void a_receive_that_was_posted_before_paired_ones_is_paired_right(void **state)
{
    assert_true(follow_recording("overtaken", 7, 100000) > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_followed),
        cmocka_unit_test(a_table_without_rows_of_its_own_is_read_again),
        cmocka_unit_test(chrome_json_is_followed),
        cmocka_unit_test(paje_is_followed),
        cmocka_unit_test(scheduler_text_is_followed),
        cmocka_unit_test(a_file_that_is_replaced_or_cut_is_read_again),
        cmocka_unit_test(a_recording_is_followed),
        cmocka_unit_test(a_receive_that_was_posted_before_paired_ones_is_paired_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
