/* What an export says apart from its events. It also lists the whole machine's processes and the
 * program's environment, of which nothing is taken. */
#include "export.h"

#define TEN_YEARS (NS_PER_SECOND * 3600 * 24 * 3650)

/* Times count from the session's start, unless `nsys export --ts-normalize` has added that to them.
 * No session lasts ten years. */
static void take_clock(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    int64_t start = integer_at(row, 0);
    if (start > 0 && start <= TIME_LIMIT && export->latest_start < TEN_YEARS)
        sink_set_clock(export->sink, start);
}

void read_clock(struct export *export)
{
    export_scan(export, &(struct table_scan){"TARGET_INFO_SESSION_START_TIME", "utcEpochNs",
                                             "LIMIT 1", take_clock, NULL});
}

static void take_node(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    sink_set_file_node(export->sink, database_text(row, 0));
}

/* Only migrations are kept: a switch out is taken back when the thread returns. */
static void take_switch(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    struct placement now = {integer_at(row, 0), integer_at(row, 1),
                            (int32_t)CLAMP(integer_at(row, 2), NO_CPU, CPU_LIMIT)};
    const struct placement *items = export->placements.items;
    size_t count = export->placements.count;
    if (count > 0 && items[count - 1].global_tid == now.global_tid &&
        items[count - 1].cpu == NO_CPU)
        export->placements.count = --count;
    bool is_known = count > 0 && items[count - 1].global_tid == now.global_tid;
    bool is_out = integer_at(row, 3) == 0;
    if (!is_known || (!is_out && items[count - 1].cpu != now.cpu))
        ARRAY_PUSH(&export->placements,
                   (struct placement){now.global_tid, is_out ? INT64_MIN : now.since, now.cpu});
    now.cpu = NO_CPU;
    if (is_out)
        ARRAY_PUSH(&export->placements, now);
}

static struct text nvtx_text(struct export *export, sqlite3_stmt *row)
{
    return is_null_at(row, 1) ? export_string(export, row, 2) : database_text(row, 1);
}

static void take_domain(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    map_put(&export->domains, key_within(integer_at(row, 0), integer_at(row, 3)),
            names_add(&export->strings, nvtx_text(export, row)));
}

static void take_communicator(struct export *export, sqlite3_stmt *row,
                              const struct table_scan *scan)
{
    (void)scan;
    /* The table names a rank but no process, so handles are told apart within the file only. */
    bool is_world = integer_at(row, 1) == 0 && integer_at(row, 2) == integer_at(row, 3) &&
                    integer_at(row, 4) != 1;
    /* The uid is the same in all members, and the handle is not. */
    uint64_t uid = is_null_at(row, 5) ? UNKNOWN_COMMUNICATOR
                                      : 1 + hash_number((uint64_t)integer_at(row, 5), 0) %
                                                (UNKNOWN_COMMUNICATOR - 1);
    map_put(&export->communicators, (uint64_t)integer_at(row, 0), is_world ? 0 : (uint32_t)uid);
}

void read_setting(struct export *export)
{
    static const struct table_scan scans[] = {
        {"TARGET_INFO_SYSTEM_ENV", "value name", "WHERE name = 'Hostname' LIMIT 1", take_node,
         NULL},
        {"SCHED_EVENTS", "globalTid start cpu isSchedIn", "ORDER BY 1, 2, 4", take_switch, NULL},
        {"NVTX_EVENTS", "globalTid text textId domainId eventType", "WHERE eventType = 75",
         take_domain, NULL},
        {"MPI_COMMUNICATORS", "commHandle|commUid parentHandle rank localRank size commUid", NULL,
         take_communicator, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(scans); i++)
        export_scan(export, &scans[i]);
}

static uint32_t process_in(const struct export *export, sqlite3_stmt *row)
{
    return map_get(&export->processes, process_key(integer_at(row, 0)));
}

static void take_process(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    if (process_in(export, row) != NO_ID)
        sink_name_process(export->sink, process_in(export, row), database_text(row, 1));
}

static void take_thread_name(struct export *export, sqlite3_stmt *row,
                             const struct table_scan *scan)
{
    (void)scan;
    uint32_t process = process_in(export, row);
    if (process == NO_ID)
        return;
    struct text name = nvtx_text(export, row);
    uint32_t thread = map_get(&export->threads, (uint64_t)integer_at(row, 0));
    if (thread != NO_ID)
        sink_name_thread(export->sink, thread, name);
    int64_t rank;
    if (text_starts_any_case(name, "MPI Rank ") &&
        parse_integer(text_after(name, strlen("MPI Rank ")), &rank))
        sink_set_rank(export->sink, process, rank);
}

static void take_rank(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    if (process_in(export, row) != NO_ID && !is_null_at(row, 1))
        sink_set_rank(export->sink, process_in(export, row), integer_at(row, 1));
}

/* What comes later counts for more. */
void read_names(struct export *export)
{
    static const struct table_scan scans[] = {
        {"PROCESSES", "globalPid name", NULL, take_process, NULL},
        {"ThreadNames", "globalTid text nameId priority", "ORDER BY 4", take_thread_name, NULL},
        {"NVTX_EVENTS", "globalTid text textId eventType", "WHERE eventType = 39", take_thread_name,
         NULL},
        {"MPI_RANKS", "globalTid rank", NULL, take_rank, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(scans); i++)
        export_scan(export, &scans[i]);
}
