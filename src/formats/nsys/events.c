/* The tables of an export that make intervals, instants and arrows. */
#include "export.h"

#include "layup/trace/attributes.h"

/* Every scan here begins with these columns, and those of a device's work with three more. */
enum { START, END, GLOBAL_ID, NAME, HOST_COLUMN_COUNT };
enum { CORRELATION = HOST_COLUMN_COUNT, DEVICE, STREAM, DEVICE_COLUMN_COUNT };
#define HOST_COLUMNS(name) "start end globalTid " name
#define DEVICE_COLUMNS(name) "start end globalPid " name " correlationId deviceId streamId"

/* One row, as it goes to the sink with the export's attributes. */
struct activity {
    uint32_t thread, kind;
    struct detail detail;
};

static struct activity on_host(struct export *export, sqlite3_stmt *row, struct text name,
                               const char *category)
{
    int64_t global_tid = integer_at(row, GLOBAL_ID);
    int32_t cpu = export_cpu(export, global_tid, integer_at(row, START));
    return (struct activity){.thread = export_thread(export, global_tid),
                             .kind = sink_named_kind(export->sink, name, text_of(category), cpu)};
}

static struct activity on_device(struct export *export, sqlite3_stmt *row, struct text name,
                                 const char *category)
{
    return (struct activity){
        .thread = export_stream(export, integer_at(row, GLOBAL_ID), integer_at(row, DEVICE),
                                integer_at(row, STREAM)),
        .kind = sink_named_kind(export->sink, name, text_of(category), NO_CPU)};
}

static void add_activity(struct export *export, sqlite3_stmt *row, struct activity *activity,
                         bool is_instant)
{
    struct range time = {integer_at(row, START), integer_at(row, END)};
    struct detail *detail = &activity->detail;
    detail->attributes = buffer_text(&export->attributes);
    export->latest_start = MAX(export->latest_start, time.from);
    if (is_null_at(row, START))
        sink_warn(export->sink, AT_NOWHERE, 0, "skipped an event without a start");
    else if (is_instant)
        sink_instant(export->sink, activity->thread, activity->kind, time.from, detail);
    else if (is_null_at(row, END))
        sink_begin(export->sink, activity->thread, activity->kind, time.from, export->open_ranges++,
                   detail);
    else
        sink_interval(export->sink, activity->thread, activity->kind, time, detail);
    buffer_clear(&export->attributes);
}

static void set_field(struct activity *activity, enum field field, sqlite3_stmt *row, int column)
{
    if (!is_null_at(row, column) && integer_at(row, column) >= 0)
        detail_set(&activity->detail, field, integer_at(row, column));
}

static void add_attribute(struct export *export, const char *name, sqlite3_stmt *row, int column)
{
    if (sqlite3_column_type(row, column) == SQLITE_FLOAT)
        attributes_add_real(&export->attributes, text_of(name), sqlite3_column_double(row, column));
    else if (!is_null_at(row, column))
        attributes_add_integer(&export->attributes, text_of(name), integer_at(row, column));
}

/* ---- CUDA ---- */

static void add_correlated(struct export *export, sqlite3_stmt *row, struct activity *activity,
                           enum end_role role)
{
    int64_t correlation = integer_at(row, CORRELATION);
    struct launch_end end = {key_within(integer_at(row, GLOBAL_ID), correlation), correlation,
                             integer_at(row, START), role, activity->thread};
    if (correlation > 0)
        add_launch_end(export->sink, end, &activity->detail);
    add_activity(export, row, activity, false);
}

/* "cudaMalloc_v3020" */
static struct text without_version(struct text name)
{
    struct text stem = name;
    while (stem.size && is_digit(stem.data[stem.size - 1]))
        stem.size--;
    return stem.size < name.size && text_ends(stem, "_v") ? (struct text){name.data, stem.size - 2}
                                                          : name;
}

#define CALL_COLUMNS HOST_COLUMNS("nameId") " correlationId eventClass returnValue"
static void take_call(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    enum { EVENT_CLASS = CORRELATION + 1, RETURN_VALUE };
    enum { CLASS_DRIVER = 1, CLASS_BACKTRACE = 67 }; /* the latter repeats a call */
    int64_t class = integer_at(row, EVENT_CLASS);
    if (class == CLASS_BACKTRACE)
        return;
    struct activity call = on_host(export, row, without_version(export_string(export, row, NAME)),
                                   class == CLASS_DRIVER ? "cuda_driver" : scan->category);
    if (integer_at(row, RETURN_VALUE) != 0)
        add_attribute(export, "return value", row, RETURN_VALUE);
    add_correlated(export, row, &call, END_FAN_SOURCE);
}

static void add_dimensions(struct export *export, const char *name, sqlite3_stmt *row, int x)
{
    int64_t sizes[] = {integer_at(row, x), integer_at(row, x + 1), integer_at(row, x + 2)};
    if (!is_null_at(row, x))
        attributes_add_dimensions(&export->attributes, name, sizes);
}

#define KERNEL_COLUMNS                                            \
    DEVICE_COLUMNS("shortName")                                   \
    " gridX gridY gridZ blockX blockY blockZ registersPerThread " \
    "staticSharedMemory dynamicSharedMemory graphNodeId demangledName"
static void take_kernel(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    enum { GRID = DEVICE_COLUMN_COUNT, BLOCK = GRID + 3, REGISTERS = BLOCK + 3 };
    enum { STATIC_MEMORY = REGISTERS + 1, DYNAMIC_MEMORY, GRAPH_NODE, DEMANGLED };
    struct text name = export_string(export, row, is_null_at(row, NAME) ? DEMANGLED : NAME);
    struct activity kernel = on_device(export, row, name, scan->category);
    add_dimensions(export, "grid", row, GRID);
    add_dimensions(export, "block", row, BLOCK);
    add_attribute(export, "registers per thread", row, REGISTERS);
    add_attribute(export, "static shared memory", row, STATIC_MEMORY);
    add_attribute(export, "dynamic shared memory", row, DYNAMIC_MEMORY);
    add_attribute(export, "graph node", row, GRAPH_NODE);
    struct text demangled =
        is_null_at(row, DEMANGLED) ? name : export_string(export, row, DEMANGLED);
    if (!text_equal(demangled, name))
        attributes_add_text(&export->attributes, TEXT("demangled name"), demangled);
    add_correlated(export, row, &kernel, END_FAN_TARGET);
}

static void add_memory_kind(struct export *export, const char *name, sqlite3_stmt *row, int column)
{
    static const char *const kinds[] = {"Pageable", "Pinned",        "Device",        "Array",
                                        "Managed",  "Device Static", "Managed Static"};
    uint64_t kind = (uint64_t)integer_at(row, column);
    if (!is_null_at(row, column) && kind < COUNT_OF(kinds))
        attributes_add_text(&export->attributes, text_of(name), text_of(kinds[kind]));
}

#define COPY_COLUMNS DEVICE_COLUMNS("copyKind") " bytes srcKind dstKind"
static void take_copy(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    static const char *const names[] = {
        "Memcpy",
        "Memcpy HtoD",
        "Memcpy DtoH",
        "Memcpy HtoA",
        "Memcpy AtoH",
        "Memcpy AtoA",
        "Memcpy AtoD",
        "Memcpy DtoA",
        "Memcpy DtoD",
        "Memcpy HtoH",
        "Memcpy PtoP",
        "Memcpy unified HtoD",
        "Memcpy unified DtoH",
        "Memcpy unified DtoD",
    };
    uint64_t kind = (uint64_t)integer_at(row, NAME);
    struct activity copy =
        on_device(export, row, text_of(names[kind < COUNT_OF(names) ? kind : 0]), scan->category);
    set_field(&copy, FIELD_BYTES, row, DEVICE_COLUMN_COUNT);
    add_memory_kind(export, "source", row, DEVICE_COLUMN_COUNT + 1);
    add_memory_kind(export, "destination", row, DEVICE_COLUMN_COUNT + 2);
    add_correlated(export, row, &copy, END_FAN_TARGET);
}

#define FILL_COLUMNS DEVICE_COLUMNS("value") " bytes"
static void take_fill(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    struct activity fill = on_device(export, row, TEXT("Memset"), scan->category);
    add_attribute(export, "value", row, NAME);
    set_field(&fill, FIELD_BYTES, row, DEVICE_COLUMN_COUNT);
    add_correlated(export, row, &fill, END_FAN_TARGET);
}

/* With --cuda-graph-trace=graph, which is the default, a graph is one record without its nodes. */
static void take_graph(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    struct activity graph = on_device(export, row, TEXT("CUDA graph"), scan->category);
    add_attribute(export, "graph", row, NAME);
    add_correlated(export, row, &graph, END_FAN_TARGET);
}

/* ---- The host's other calls and ranges ---- */

static void take_plain(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    struct activity call = on_host(export, row, export_string(export, row, NAME), scan->category);
    add_activity(export, row, &call, false);
}

/* The size of what precedes the next ", NAME = " of PyTorch's emit_nvtx(), or of all of it. */
static size_t size_before_argument(struct text text)
{
    static const char *const marks[] = {
        ", seq = ", ", op_id = ", ", sizes = ", ", input_op_ids = ", ", stashed seq = "};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *found = text_find(text, marks[i]);
        text.size = found ? (size_t)(found - text.data) : text.size;
    }
    return text.size;
}

/* Turns "aten::mm, seq = 3, op_id = 10" into a name and attributes. */
static struct text without_arguments(struct export *export, struct text text)
{
    struct text name = {text.data, size_before_argument(text)};
    for (struct text rest = text_after(text, name.size + 2); rest.size;) {
        struct text value = {rest.data, size_before_argument(rest)};
        rest = text_after(rest, value.size + 2);
        struct text key = text_trim(text_split(&value, '='));
        int64_t number;
        if (parse_integer(text_trim(value), &number))
            attributes_add_integer(&export->attributes, key, number);
        else
            attributes_add_text(&export->attributes, key, text_trim(value));
    }
    return name;
}

#define NVTX_COLUMNS                                                     \
    HOST_COLUMNS("textId")                                               \
    " text eventType domainId color uint64Value int64Value doubleValue " \
    "uint32Value int32Value floatValue"
static void take_nvtx(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    enum { OWN_TEXT = HOST_COLUMN_COUNT, TYPE, DOMAIN, COLOUR, FIRST_PAYLOAD };
    enum { TYPE_MARK = 34, TYPE_NESTED_RANGE = 59, TYPE_FREE_RANGE = 60 };
    int64_t type = integer_at(row, TYPE);
    if (type != TYPE_MARK && type != TYPE_NESTED_RANGE && type != TYPE_FREE_RANGE)
        return;
    struct text name = database_text(row, OWN_TEXT);
    if (name.size == 0)
        name = export_string(export, row, NAME);
    uint32_t place =
        map_get(&export->domains, key_within(integer_at(row, GLOBAL_ID), integer_at(row, DOMAIN)));
    struct text domain = place == NO_ID ? TEXT("") : export->strings.texts.items[place];
    bool is_mpi = text_is(domain, "MPI");
    name = without_arguments(export, name);
    struct activity range = on_host(export, row, name, is_mpi ? "MPI" : scan->category);
    if (domain.size && !is_mpi)
        attributes_add_text(&export->attributes, TEXT("domain"), domain);
    for (int i = FIRST_PAYLOAD; i < sqlite3_column_count(row); i++)
        add_attribute(export, "payload", row, i);
    if (integer_at(row, COLOUR) != 0)
        sink_colour_state(export->sink, sink_state(export->sink, name),
                          (uint32_t)integer_at(row, COLOUR) & 0xffffff);
    add_activity(export, row, &range, type == TYPE_MARK);
}

#define MPI_COLUMNS \
    HOST_COLUMNS("textId") " commHandle|commUid remoteRank rootRank tag size recvSize"
static void take_mpi(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    enum { HANDLE = HOST_COLUMN_COUNT, PEER, ROOT, TAG, SIZE, RECEIVED };
    /* A call with several requests has a row for each. */
    uint64_t identity = 0;
    for (int i = 0; i < HOST_COLUMN_COUNT; i++)
        identity = hash_number((uint64_t)integer_at(row, i), identity);
    if (identity == export->last_mpi_call)
        return;
    export->last_mpi_call = identity;

    struct activity call = on_host(export, row, export_string(export, row, NAME), scan->category);
    set_field(&call, FIELD_TAG, row, TAG);
    set_field(&call, FIELD_BYTES, row, SIZE);
    add_attribute(export, "bytes received", row, RECEIVED);
    uint32_t number = map_get(&export->communicators, (uint64_t)integer_at(row, HANDLE));
    if (number != 0 && number != NO_ID) {
        if (number != UNKNOWN_COMMUNICATOR)
            detail_set(&call.detail, FIELD_COMMUNICATOR, number);
        /* Typed fields hold world ranks, which these are not. */
        add_attribute(export, "communicator handle", row, HANDLE);
        add_attribute(export, "peer in communicator", row, PEER);
        add_attribute(export, "root in communicator", row, ROOT);
    } else if (!is_null_at(row, HANDLE)) {
        detail_set(&call.detail, FIELD_COMMUNICATOR, number == NO_ID ? integer_at(row, HANDLE) : 0);
        set_field(&call, FIELD_PEER, row, PEER);
        set_field(&call, FIELD_ROOT, row, ROOT);
    }
    add_activity(export, row, &call, is_null_at(row, END));
}

/* Outer layers come first, which settles the nesting of calls with equal times. */
void read_events(struct export *export)
{
    static const struct table_scan scans[] = {
        {"NVTX_EVENTS", NVTX_COLUMNS, NULL, take_nvtx, "user_annotation"},
        {"MPI_P2P_EVENTS", MPI_COLUMNS, NULL, take_mpi, "MPI"},
        {"MPI_COLLECTIVES_EVENTS", MPI_COLUMNS, NULL, take_mpi, "MPI"},
        {"MPI_START_WAIT_EVENTS", MPI_COLUMNS, NULL, take_mpi, "MPI"},
        {"MPI_OTHER_EVENTS", MPI_COLUMNS, NULL, take_mpi, "MPI"},
        {"CUDNN_EVENTS", HOST_COLUMNS("nameId"), NULL, take_plain, "cudnn"},
        {"CUBLAS_EVENTS", HOST_COLUMNS("nameId"), NULL, take_plain, "cublas"},
        {"CUPTI_ACTIVITY_KIND_RUNTIME", CALL_COLUMNS, NULL, take_call, "cuda_runtime"},
        {"OSRT_API", HOST_COLUMNS("nameId"), NULL, take_plain, "os_runtime"},
        {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", DEVICE_COLUMNS("graphId"), NULL, take_graph, "kernel"},
        {"CUPTI_ACTIVITY_KIND_KERNEL", KERNEL_COLUMNS, NULL, take_kernel, "kernel"},
        {"CUPTI_ACTIVITY_KIND_MEMCPY", COPY_COLUMNS, NULL, take_copy, "gpu_memcpy"},
        {"CUPTI_ACTIVITY_KIND_MEMSET", FILL_COLUMNS, NULL, take_fill, "gpu_memset"},
    };
    for (size_t i = 0; i < COUNT_OF(scans); i++)
        export_scan(export, &scans[i]);
}
