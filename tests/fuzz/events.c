/* The input is a list of calls on a sink, so that every change to it gives a trace that opens.
 * That reaches the store and the analyses with times and sizes that readers seldom let through. */
#include "fuzzing.h"

#include "layup/base/cursor.h"
#include "layup/base/file.h"
#include "layup/store/builder.h"

enum { RANKS = 4, THREADS_IN_RANK = 4, FIRST_DEVICE_THREAD = 2 };

/* State and category: one of each sort that an analysis knows. */
static const char *const kinds[][2] = {
    {"compute", ""},
    {"Running", ""},
    {"\33[2J=1+1,\"\n\xff", "\t"},
    {"MPI_Allreduce", "MPI"},
    {"MPI_Barrier", "MPI"},
    {"MPI_Bcast", "MPI"},
    {"MPI_Reduce", "MPI"},
    {"MPI_Send", "MPI"},
    {"MPI_Recv", "MPI"},
    {"MPI_Isend", "MPI"},
    {"MPI_Waitall", "MPI"},
    {"MPI_Init", "MPI"},
    {"MPI_Finalize", "MPI"},
    {"ProfilerStep#1", "user_annotation"},
    {"cudaLaunchKernel", "cuda_runtime"},
    {"cudaDeviceSynchronize", "cuda_runtime"},
    {"gemm<float>(int)", "kernel"},
    {"ncclKernel_AllReduce", "kernel"},
    {"ncclKernel_SendRecv", "kernel"},
    {"Memcpy HtoD", "gpu_memcpy"},
};

struct player {
    struct cursor script;
    struct sink *sink;
    int64_t tick; /* so that one change can take a whole run to the limit of time */
    uint32_t processes[RANKS];
    int64_t now[RANKS * THREADS_IN_RANK];
};

/* A few digits at any scale, up to TIME_LIMIT. */
static int64_t take_amount(struct player *player)
{
    int64_t amount = cursor_u8(&player->script);
    for (unsigned scale = cursor_u8(&player->script) % 20; scale > 0; scale--)
        amount = MIN(amount, TIME_LIMIT / 10) * 10;
    return amount;
}

static int64_t take_duration(struct player *player)
{
    int64_t ticks = take_amount(player);
    return MIN(ticks, TIME_LIMIT / player->tick) * player->tick;
}

static int64_t later(int64_t time, int64_t amount)
{
    return CLAMP(time + amount, -TIME_LIMIT, TIME_LIMIT);
}

static uint32_t take_kind(struct player *player)
{
    const char *const *names = kinds[cursor_u8(&player->script) % COUNT_OF(kinds)];
    int32_t cpu = cursor_u8(&player->script) % 5 - 1;
    return sink_named_kind(player->sink, text_of(names[0]), text_of(names[1]), cpu);
}

static struct detail take_detail(struct player *player)
{
    struct detail detail = {0};
    unsigned present = cursor_u8(&player->script);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (present >> field & 1)
            detail_set(&detail, field, take_amount(player));
    if (present >> FIELD_COUNT & 1)
        detail.attributes = cursor_bytes(&player->script, cursor_u8(&player->script) % 32);
    return detail;
}

static uint32_t thread_at(struct player *player, size_t place)
{
    size_t number = place % THREADS_IN_RANK;
    uint32_t thread = sink_numbered_thread(player->sink, player->processes[place / THREADS_IN_RANK],
                                           (int64_t)number);
    if (number >= FIRST_DEVICE_THREAD)
        sink_set_device(player->sink, thread, TEXT("GPU 0"));
    return thread;
}

static void play_intervals(struct player *player, size_t place, size_t count, size_t thread_step)
{
    uint32_t kind = take_kind(player);
    int64_t length = take_duration(player), pitch = take_duration(player);
    struct detail detail = take_detail(player);
    for (size_t i = 0; i < count; i++, place = (place + thread_step) % COUNT_OF(player->now)) {
        int64_t *now = &player->now[place];
        struct range time = {*now, later(*now, length)};
        sink_interval(player->sink, thread_at(player, place), kind, time, &detail);
        *now = later(*now, pitch);
    }
}

static void play_arrow(struct player *player, size_t place)
{
    unsigned how = cursor_u8(&player->script);
    struct arrow_end ends[2] = {{.type = how % 3, .binds_next = how & 4}};
    ends[0].kind = take_kind(player);
    ends[0].detail = take_detail(player);
    ends[1] = ends[0];
    ends[0].completed_after = take_duration(player);
    ends[1].posted_before = take_duration(player);
    for (size_t i = 0; i < COUNT_OF(ends); i++, place = how / 16) {
        ends[i].thread = thread_at(player, place);
        ends[i].time = player->now[place];
    }
    sink_arrow(player->sink, &ends[0], &ends[1]);
}

static void play_next(struct player *player)
{
    unsigned what = cursor_u8(&player->script);
    size_t place = what / 16;
    int64_t *now = &player->now[place];
    struct sink *sink = player->sink;
    uint32_t process = player->processes[place / THREADS_IN_RANK];
    switch (what % 16) {
    case 0:
        *now = later(*now, take_duration(player));
        break;
    case 1:
        *now = later(*now, -take_duration(player));
        break;
    case 2:
        sink_begin(sink, thread_at(player, place), take_kind(player), *now, 0, NULL);
        break;
    case 3:
        sink_end(sink, thread_at(player, place), *now, 0, NULL);
        break;
    case 4:
        sink_instant(sink, thread_at(player, place), take_kind(player), *now, NULL);
        break;
    case 5:
        sink_sample(sink, sink_counter(sink, process, NO_ID, TEXT("memory")), *now,
                    cursor_f64(&player->script));
        break;
    case 6:
        sink_set_node(sink, process, place % 2 ? TEXT("odd") : TEXT("even"));
        break;
    case 7:
    case 8:
        play_arrow(player, place);
        break;
    case 9:
        play_intervals(player, place, 1 + cursor_u8(&player->script) % 16, 0);
        break;
    case 10: /* enough for several chunks, but at a price, or every input would be slow */
        play_intervals(player, place, cursor_u32(&player->script) == UINT32_MAX ? 1500 : 1, 0);
        break;
    case 11: /* on every rank */
        play_intervals(player, place, RANKS, THREADS_IN_RANK);
        break;
    default:
        play_intervals(player, place, 1, 0);
    }
}

void fuzz_events(const struct fuzz_target *target, struct text input)
{
    struct error err = {0};
    struct builder_setup setup = {fresh_path("events.layup"), fresh_path("."), .jobs = 1,
                                  .batch_events = 500};
    struct builder *builder = builder_new(&setup, &err);
    insist_ok(builder, &err);
    struct catalog_source source = {"events", "csv", .rank = NO_RANK, .node = ""};
    ARRAY_PUSH(&registry_catalog(builder_registry(builder))->sources, source);

    struct player player = {cursor_over(input, LITTLE_END_FIRST), builder_sinks(builder)[0]};
    player.tick = take_amount(&player) + 1;
    sink_set_source(player.sink, 0);
    for (size_t i = 0; i < RANKS; i++)
        player.processes[i] = sink_rank_process(player.sink, (int64_t)i);
    play_intervals(&player, 0, 1, 0); /* without any, an import refuses the trace */
    while (cursor_left(&player.script))
        play_next(&player);
    sink_set_source(player.sink, NO_ID);

    struct store *store =
        builder_finish(builder, &err) ? store_open(setup.path, ALIGN_CLOCK, &err) : NULL;
    builder_free(builder);
    insist_ok(store || (err.message[0] && err.kind != ERROR_DAMAGED), &err);
    if (store)
        examine_store(store, input.size, false);
}
