#include "export.h"

#include <inttypes.h>
#include <stdio.h>

enum { THREAD_BITS = 0xffffff };

static bool has_column(struct export *export, const char *table, const char *column)
{
    return noted(sqlite3_table_column_metadata(export->database, NULL, table, column, NULL, NULL,
                                               NULL, NULL, NULL)) == SQLITE_OK;
}

static void write_query(struct export *export, const struct table_scan *scan, struct buffer *sql)
{
    const char *before = "SELECT";
    for (struct text rest = text_of(scan->columns); rest.size; before = ",") {
        struct text names = text_split(&rest, ' ');
        char column[40] = "";
        bool found = false;
        while (names.size && !found) {
            struct text name = text_split(&names, '|');
            snprintf(column, sizeof column, "%.*s", TEXT_ARGS(name));
            found = has_column(export, scan->table, column);
        }
        if (found)
            buffer_printf(sql, "%s [%s]", before, column);
        else
            buffer_printf(sql, "%s NULL AS [%s]", before, column);
    }
    buffer_printf(sql, " FROM %s %s", scan->table, scan->clauses ? scan->clauses : "");
}

void export_scan(struct export *export, const struct table_scan *scan)
{
    if (sink_stopped(export->sink) || !has_column(export, scan->table, NULL))
        return;
    struct buffer sql = {0};
    write_query(export, scan, &sql);
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(export->database, sql.data, -1, &row, NULL);
    uint64_t count = 0;
    for (; row && (status = sqlite3_step(row)) == SQLITE_ROW; count++)
        scan->take(export, row, scan);
    bool is_damaged = noted(status) != SQLITE_DONE && status != SQLITE_INTERRUPT;
    if (is_damaged && scan->clauses)
        sink_warn(export->sink, AT_NOWHERE, 0, "part of the table %s cannot be read", scan->table);
    else if (is_damaged)
        sink_warn(export->sink, AT_NOWHERE, 0, "the table %s cannot be read past row %s: %s",
                  scan->table, format_count(count).text, sqlite3_errstr(status));
    sqlite3_finalize(row);
    buffer_free(&sql);
}

static uint32_t fetch_string(struct export *export, int64_t id)
{
    sqlite3_stmt *query = export->string_query;
    bool found =
        sqlite3_bind_int64(query, 1, id) == SQLITE_OK && noted(sqlite3_step(query)) == SQLITE_ROW;
    if (!found)
        sink_warn(export->sink, AT_NOWHERE, 0, "a name is missing from the table StringIds");
    uint32_t place = names_add(&export->strings, found ? database_text(query, 0) : TEXT("unnamed"));
    sqlite3_reset(query);
    map_put(&export->string_places, (uint64_t)id, place);
    return place;
}

struct text export_string(struct export *export, sqlite3_stmt *row, int column)
{
    if (is_null_at(row, column))
        return TEXT("unnamed");
    uint32_t place = map_get(&export->string_places, (uint64_t)integer_at(row, column));
    if (place == NO_ID)
        place = fetch_string(export, integer_at(row, column));
    return place == NO_ID ? TEXT("") : export->strings.texts.items[place];
}

static uint32_t find_process(struct export *export, int64_t global_id)
{
    char id[24];
    snprintf(id, sizeof id, "%" PRIu64, process_key(global_id));
    uint32_t process = sink_process(export->sink, text_of(id));
    if (!export->processes.count)
        export->first_process = process;
    map_put(&export->processes, process_key(global_id), process);
    return process;
}

uint32_t export_thread(struct export *export, int64_t global_tid)
{
    uint32_t thread = map_get(&export->threads, (uint64_t)global_tid);
    if (thread == NO_ID) {
        thread = sink_numbered_thread(export->sink, find_process(export, global_tid),
                                      global_tid & THREAD_BITS);
        if ((global_tid & THREAD_BITS) == 0)
            sink_name_thread(export->sink, thread, TEXT("unknown thread"));
        map_put(&export->threads, (uint64_t)global_tid, thread);
    }
    return thread;
}

uint32_t export_stream(struct export *export, int64_t global_pid, int64_t device, int64_t stream)
{
    uint64_t key = hash_number((uint64_t)stream, key_within(global_pid, device));
    uint32_t thread = map_get(&export->streams, key);
    if (thread == NO_ID) {
        uint32_t process = find_process(export, global_pid);
        thread = gpu_stream(export->sink, process, device, stream);
        ARRAY_PUSH(&export->devices, (struct used_device){global_pid, device, device, process});
        map_put(&export->streams, key, thread);
    }
    return thread;
}

int32_t export_cpu(const struct export *export, int64_t global_tid, int64_t time)
{
    const struct placement *placements = export->placements.items;
    size_t low = 0, high = export->placements.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct placement *at = &placements[middle];
        if (at->global_tid != global_tid ? at->global_tid < global_tid : at->since <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && placements[low - 1].global_tid == global_tid ? placements[low - 1].cpu
                                                                   : NO_CPU;
}

void export_free(struct export *export)
{
    sqlite3_finalize(export->string_query);
    sqlite3_close(export->database);
    names_free(&export->strings);
    map_free(&export->string_places);
    map_free(&export->processes);
    map_free(&export->threads);
    map_free(&export->streams);
    map_free(&export->domains);
    map_free(&export->communicators);
    map_free(&export->counters);
    map_free(&export->clock_counters);
    free(export->devices.items);
    free(export->placements.items);
    buffer_free(&export->attributes);
}
