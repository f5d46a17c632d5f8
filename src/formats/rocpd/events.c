/* What the rows of a rocpd database mean. Of its strings, only those that events use are taken. */
#include "reader.h"

#include "layup/base/file.h"
#include "layup/trace/attributes.h"

#include <inttypes.h>

/* Tables of intervals begin with these columns, and the others follow. */
enum { START, END, PROCESS, EVENT, NAME, COMMON_COUNT };
enum { THREAD = COMMON_COUNT };
enum { STREAM = COMMON_COUNT, AGENT, GRID, BLOCK = GRID + 3, SHARED_MEMORY = BLOCK + 3 };
enum { DESTINATION = AGENT + 1, SIZE };

enum { CATEGORY, STACK, EXTRA };

const struct rocpd_layout rocpd_layouts[ROCPD_TABLE_COUNT] = {
    [KERNELS] = {"rocpd_kernel_dispatch",
                 "start end pid event_id kernel_id stream_id agent_id grid_size_x grid_size_y "
                 "grid_size_z workgroup_size_x workgroup_size_y workgroup_size_z "
                 "group_segment_size"},
    [COPIES] = {"rocpd_memory_copy",
                "start end pid event_id name_id stream_id src_agent_id dst_agent_id size"},
    [REGIONS] = {"rocpd_region", "start end pid event_id name_id tid"},
    [MARKS] = {"rocpd_sample", "timestamp track_id event_id"},
    [EVENTS] = {"rocpd_event", "category_id stack_id extdata"},
    [STRINGS] = {"rocpd_string", "string"},
    [SYMBOLS] = {"rocpd_info_kernel_symbol", "display_name kernel_name arch_vgpr_count"},
    [AGENTS] = {"rocpd_info_agent", "type type_index"},
    [TRACKS] = {"rocpd_track", "pid tid name_id"},
    [THREADS] = {"rocpd_info_thread", "tid name"},
    [PROCESSES] = {"rocpd_info_process", "nid command environment"},
    [NODES] = {"rocpd_info_node", "hostname"},
    [COUNTER_NAMES] = {"rocpd_info_pmc", "pid agent_id name units"},
    [COUNTERS] = {"rocpd_pmc_event", "event_id pmc_id value"},
    [METADATA] = {"rocpd_metadata", "tag value"},
};

/* NULL if it is missing. */
static const struct btree_cursor *row_of(struct rocpd_reader *reader, enum rocpd_table table,
                                         int64_t id)
{
    struct btree_cursor *cursor = &reader->cursors[table];
    assert(cursor->tree);
    return btree_fetch(cursor, id) ? cursor : NULL;
}

static struct text unnamed(struct rocpd_reader *reader, enum rocpd_table table)
{
    sink_warn(reader->sink, AT_NOWHERE, 0, "a name is missing from the table %s",
              rocpd_layouts[table].name);
    return TEXT("unnamed");
}

static struct text string_of(struct rocpd_reader *reader, int64_t id)
{
    const struct btree_cursor *row = row_of(reader, STRINGS, id);
    return row ? btree_text(row, 0) : unnamed(reader, STRINGS);
}

/* Still escaped. */
static struct text json_member(struct text object, const char *name)
{
    object = object.size > strlen("{}") ? text_trim(object) : object;
    return object.size > strlen("{}")
               ? attributes_find((struct text){object.data + 1, object.size - 2}, name)
               : TEXT("");
}

/* ---- Processes, threads and streams ---- */

/* A launcher that runs within another comes first. A batch script has a SLURM_PROCID too. */
static int64_t rank_in(struct text environment)
{
    static const char *const variables[] = {"RANK",     "OMPI_COMM_WORLD_RANK", "PMIX_RANK",
                                            "PMI_RANK", "MV2_COMM_WORLD_RANK",  "PALS_RANKID"};
    int64_t rank = NO_RANK;
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (parse_integer(json_member(environment, variables[i]), &rank))
            return rank;
    if (json_member(environment, "SLURM_STEP_ID").size)
        parse_integer(json_member(environment, "SLURM_PROCID"), &rank);
    return rank;
}

uint32_t rocpd_process(struct rocpd_reader *reader, int64_t id)
{
    enum { NODE, COMMAND, ENVIRONMENT };
    uint32_t process = map_get(&reader->processes, (uint64_t)id);
    if (process != NO_ID)
        return process;
    struct buffer text = {0};
    buffer_printf(&text, "%" PRId64, id);
    if (reader->set)
        buffer_printf(&text, " (%zu)", reader->set + 1);
    process = sink_process(reader->sink, buffer_text(&text));
    map_put(&reader->processes, (uint64_t)id, process);

    const struct btree_cursor *row = row_of(reader, PROCESSES, id);
    if (row) {
        struct text command = btree_text(row, COMMAND);
        buffer_clear(&text);
        buffer_add_text(&text, text_split(&command, ' '));
        sink_name_process(reader->sink, process, text_of(path_last_part(buffer_string(&text))));
        int64_t rank = rank_in(btree_text(row, ENVIRONMENT));
        if (rank >= 0)
            sink_set_rank(reader->sink, process, rank);
        if ((row = row_of(reader, NODES, btree_integer(row, NODE))))
            sink_set_node(reader->sink, process, btree_text(row, 0));
    }
    buffer_free(&text);
    return process;
}

/* Quicker than a hash, and distinct for numbers of the usual sizes. */
static uint64_t pair_key(int64_t a, int64_t b)
{
    return (uint64_t)a * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)b;
}

static uint32_t thread_of(struct rocpd_reader *reader, int64_t process, int64_t id)
{
    uint32_t thread = quick_map_get(&reader->threads, pair_key(process, id));
    if (thread != NO_ID)
        return thread;
    const struct btree_cursor *row = row_of(reader, THREADS, id);
    thread = sink_numbered_thread(reader->sink, rocpd_process(reader, process),
                                  row ? btree_integer(row, 0) : id);
    if (row)
        sink_name_thread(reader->sink, thread, btree_text(row, 1));
    map_put(&reader->threads.map, pair_key(process, id), thread);
    return thread;
}

static bool is_gpu(struct rocpd_reader *reader, int64_t agent)
{
    const struct btree_cursor *row = row_of(reader, AGENTS, agent);
    return row && text_is(btree_text(row, 0), "GPU");
}

static uint32_t stream_of(struct rocpd_reader *reader, const struct btree_cursor *work,
                          int64_t agent)
{
    int64_t process = btree_integer(work, PROCESS), stream = btree_integer(work, STREAM);
    uint64_t key = hash_number((uint64_t)stream, pair_key(process, agent));
    uint32_t thread = map_get(&reader->streams, key);
    if (thread == NO_ID) {
        const struct btree_cursor *row = row_of(reader, AGENTS, agent);
        thread = gpu_stream(reader->sink, rocpd_process(reader, process),
                            row ? btree_integer(row, 1) : agent, stream);
        map_put(&reader->streams, key, thread);
    }
    return thread;
}

/* ---- Events ---- */

/* A call and the work that it launched have one stack id. */
static void join_launch(struct rocpd_reader *reader, const struct btree_cursor *row, int64_t stack,
                        enum end_role role, uint32_t thread, struct detail *detail)
{
    uint64_t key = pair_key(btree_integer(row, PROCESS), stack);
    add_launch_end(reader->sink,
                   (struct launch_end){hash_number(key, reader->set), stack,
                                       btree_integer(row, START), role, thread},
                   detail);
}

static bool take_times(struct rocpd_reader *reader, const struct btree_cursor *row,
                       struct range *time)
{
    *time = (struct range){btree_integer(row, START), btree_integer(row, END)};
    bool has_times = time->from ? time->to != 0 : btree_is_integer(row, START) && time->to;
    if (!has_times)
        sink_warn(reader->sink, AT_NOWHERE, 0, "skipped an event without its times");
    return has_times;
}

static void add_work(struct rocpd_reader *reader, const struct btree_cursor *row, int64_t agent,
                     uint32_t kind, struct detail *detail)
{
    struct range time;
    if (!take_times(reader, row, &time))
        return;
    uint32_t thread = stream_of(reader, row, agent);
    const struct btree_cursor *event = row_of(reader, EVENTS, btree_integer(row, EVENT));
    int64_t stack = event ? btree_integer(event, STACK) : 0;
    if (stack > 0) {
        reader->launches[stack % LAUNCH_BITS / 8] |= (uint8_t)(1 << stack % 8);
        join_launch(reader, row, stack, END_FAN_TARGET, thread, detail);
    }
    sink_interval(reader->sink, thread, kind, time, detail);
}

static void take_kernel(struct rocpd_reader *reader, const struct btree_cursor *row)
{
    enum { SHOWN_NAME, MANGLED_NAME, REGISTERS };
    const struct btree_cursor *symbol = row_of(reader, SYMBOLS, btree_integer(row, NAME));
    struct text name = symbol ? btree_text(symbol, SHOWN_NAME) : unnamed(reader, SYMBOLS);
    if (symbol && name.size == 0)
        name = btree_text(symbol, MANGLED_NAME);

    /* The file counts a grid in threads. A program counts it in blocks, as other formats do. */
    int64_t grid[3], block[3];
    for (int i = 0; i < 3; i++) {
        int64_t threads = btree_integer(row, GRID + i);
        block[i] = btree_integer(row, BLOCK + i);
        grid[i] = block[i] > 0 && threads > 0 ? (threads - 1) / block[i] + 1 : threads;
    }
    struct buffer *attributes = &reader->attributes;
    buffer_clear(attributes);
    if (btree_is_integer(row, GRID)) {
        attributes_add_dimensions(attributes, "grid", grid);
        attributes_add_dimensions(attributes, "block", block);
    }
    if (symbol && btree_is_integer(symbol, REGISTERS))
        attributes_add_integer(attributes, TEXT("registers per thread"),
                               btree_integer(symbol, REGISTERS));
    if (btree_is_integer(row, SHARED_MEMORY))
        attributes_add_integer(attributes, TEXT("shared memory"),
                               btree_integer(row, SHARED_MEMORY));
    add_work(reader, row, btree_integer(row, AGENT),
             sink_named_kind(reader->sink, name, TEXT("kernel"), NO_CPU),
             &(struct detail){.attributes = buffer_text(attributes)});
}

static void take_copy(struct rocpd_reader *reader, const struct btree_cursor *row)
{
    static const char *const names[][2] = {{"HOST_TO_DEVICE", "Memcpy HtoD"},
                                           {"DEVICE_TO_HOST", "Memcpy DtoH"},
                                           {"DEVICE_TO_DEVICE", "Memcpy DtoD"},
                                           {"HOST_TO_HOST", "Memcpy HtoH"}};
    struct text name = string_of(reader, btree_integer(row, NAME));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_ends(name, names[i][0]))
            name = text_of(names[i][1]);
    struct detail detail = {0};
    if (btree_is_integer(row, SIZE) && btree_integer(row, SIZE) >= 0)
        detail_set(&detail, FIELD_BYTES, btree_integer(row, SIZE));
    int64_t source = btree_integer(row, AGENT);
    add_work(reader, row, is_gpu(reader, source) ? source : btree_integer(row, DESTINATION),
             sink_named_kind(reader->sink, name, TEXT("gpu_memcpy"), NO_CPU), &detail);
}

static struct text category_of(struct rocpd_reader *reader, const struct btree_cursor *event)
{
    if (!event || !btree_is_integer(event, CATEGORY))
        return TEXT("");
    struct text category = string_of(reader, btree_integer(event, CATEGORY));
    return text_starts(category, "MARKER_") ? TEXT("user_annotation") : category;
}

/* A ROCTx range or mark goes by its message, not by the function that made it. */
static uint32_t host_kind(struct rocpd_reader *reader, const struct btree_cursor *event,
                          int64_t name)
{
    struct text message = event ? json_member(btree_text(event, EXTRA), "message") : TEXT("");
    uint64_t key = pair_key(event ? btree_integer(event, CATEGORY) : -1, name);
    uint32_t kind = message.size ? NO_ID : quick_map_get(&reader->kinds, key);
    if (kind != NO_ID)
        return kind;
    buffer_clear(&reader->name);
    buffer_clear(&reader->category);
    buffer_add_text(&reader->category, category_of(reader, event));
    if (message.size)
        json_unescape(message, &reader->name);
    else
        buffer_add_text(&reader->name, string_of(reader, name));
    kind = sink_named_kind(reader->sink, buffer_text(&reader->name), buffer_text(&reader->category),
                           NO_CPU);
    if (!message.size)
        map_put(&reader->kinds.map, key, kind);
    return kind;
}

static void take_region(struct rocpd_reader *reader, const struct btree_cursor *row)
{
    struct range time;
    if (!take_times(reader, row, &time))
        return;
    uint32_t thread = thread_of(reader, btree_integer(row, PROCESS), btree_integer(row, THREAD));
    const struct btree_cursor *event = row_of(reader, EVENTS, btree_integer(row, EVENT));
    uint32_t kind = host_kind(reader, event, btree_integer(row, NAME));
    int64_t stack = event ? btree_integer(event, STACK) : 0;
    if (stack <= 0 || !(reader->launches[stack % LAUNCH_BITS / 8] >> stack % 8 & 1) ||
        text_is(category_of(reader, event), "user_annotation")) {
        sink_interval(reader->sink, thread, kind, time, NULL);
        return;
    }
    struct detail detail = {0};
    join_launch(reader, row, stack, END_FAN_SOURCE, thread, &detail);
    sink_interval(reader->sink, thread, kind, time, &detail);
}

static void take_mark(struct rocpd_reader *reader, const struct btree_cursor *row)
{
    enum { TRACK_PROCESS, TRACK_THREAD, TRACK_NAME };
    if (btree_is_integer(row, MARK_EVENT) &&
        map_get(&reader->counted->places, (uint64_t)btree_integer(row, MARK_EVENT)) != NO_ID)
        return;
    const struct btree_cursor *track = row_of(reader, TRACKS, btree_integer(row, MARK_TRACK));
    if (!track || !btree_is_integer(track, TRACK_THREAD) || !btree_is_integer(row, MARK_TIME)) {
        sink_warn(reader->sink, AT_NOWHERE, 0, "skipped a sample without a thread or a time");
        return;
    }
    uint32_t thread =
        thread_of(reader, btree_integer(track, TRACK_PROCESS), btree_integer(track, TRACK_THREAD));
    uint32_t kind = host_kind(reader, row_of(reader, EVENTS, btree_integer(row, MARK_EVENT)),
                              btree_integer(track, TRACK_NAME));
    sink_instant(reader->sink, thread, kind, btree_integer(row, MARK_TIME), NULL);
}

void rocpd_take_row(struct rocpd_reader *reader, enum rocpd_table table)
{
    static void (*const takers[EVENT_TABLE_COUNT])(
        struct rocpd_reader *, const struct btree_cursor *) = {[KERNELS] = take_kernel,
                                                               [COPIES] = take_copy,
                                                               [REGIONS] = take_region,
                                                               [MARKS] = take_mark};
    takers[table](reader, &reader->cursors[table]);
}

void rocpd_reader_free(struct rocpd_reader *reader)
{
    for (size_t i = 0; i < ROCPD_TABLE_COUNT; i++)
        btree_cursor_free(&reader->cursors[i]);
    map_free(&reader->processes);
    map_free(&reader->threads.map);
    map_free(&reader->streams);
    map_free(&reader->kinds.map);
    buffer_free(&reader->name);
    buffer_free(&reader->category);
    buffer_free(&reader->attributes);
}
