/* Saves and loads the tables of the schema. One checksum covers all their values. */
#include "contents.h"

#include "layup/base/cursor.h"
#include "schema.h"

#include <sys/stat.h>

enum { PREFETCH_AHEAD = 8 };

/* Every ARRAY has this shape. It is copied in and out, which keeps the types apart. */
struct any_array {
    char *items;
    size_t count, capacity;
};

void store_layout_free(struct store_layout *layout)
{
    free(layout->parts.items);
    free(layout->threads.items);
    free(layout->counters.items);
    free(layout->arrow_ends.items);
    free(layout->shards.items);
    *layout = (struct store_layout){0};
}

static bool is_number(enum column_type type)
{
    return type <= AS_I64;
}

static int64_t get_number(const void *member, enum column_type type)
{
    switch (type) {
    case AS_BOOL:
        return *(const bool *)member;
    case AS_U32:
        return *(const uint32_t *)member == NO_ID ? -1 : (int64_t) * (const uint32_t *)member;
    case AS_I32:
        return *(const int32_t *)member;
    default:
        return *(const int64_t *)member;
    }
}

static void set_number(void *member, enum column_type type, int64_t value)
{
    if (type == AS_BOOL)
        *(bool *)member = value != 0;
    else if (type == AS_I64)
        *(int64_t *)member = value;
    else
        *(uint32_t *)member = (uint32_t)value;
}

static uint64_t hash_real(double value, uint64_t seed)
{
    uint64_t bits;
    value += 0.0; /* SQLite does not keep the sign of a zero */
    memcpy(&bits, &value, sizeof bits);
    return hash_number(bits, seed);
}

struct saving {
    sqlite3 *database;
    struct buffer text;
    uint64_t checksum;
};

static struct text bytes_of(const void *member, enum column_type type, struct buffer *out)
{
    if (type == AS_TEXT)
        return text_of(*(const char *const *)member);
    buffer_clear(out);
    if (type == AS_TABLE) {
        table_encode(*(struct table *const *)member, out);
    } else {
        const struct catalog_thread *thread = member;
        for (size_t i = 0; i < thread->cpu_count; i++)
            buffer_add_varint(out, (uint64_t)thread->cpus[i]);
    }
    return buffer_text(out);
}

static int bind_column(struct saving *saving, sqlite3_stmt *insert, int place,
                       enum column_type type, const void *member)
{
    if (is_number(type)) {
        saving->checksum = hash_number((uint64_t)get_number(member, type), saving->checksum);
        return sqlite3_bind_int64(insert, place, get_number(member, type));
    }
    if (type == AS_REAL) {
        saving->checksum = hash_real(*(const double *)member, saving->checksum);
        return sqlite3_bind_double(insert, place, *(const double *)member);
    }
    struct text bytes = bytes_of(member, type, &saving->text);
    saving->checksum = text_hash(bytes, saving->checksum);
    return type == AS_TEXT
               ? sqlite3_bind_text(insert, place, bytes.data, (int)bytes.size, SQLITE_STATIC)
               : sqlite3_bind_blob64(insert, place, bytes.data, bytes.size, SQLITE_STATIC);
}

static sqlite3_stmt *create_table(struct saving *saving, const struct schema_table *table)
{
    struct buffer *sql = &saving->text;
    buffer_clear(sql);
    buffer_printf(sql, "CREATE TABLE %s (id INTEGER PRIMARY KEY", table->name);
    for (const struct column *column = table->columns; column->name; column++)
        buffer_printf(sql, ", %s", column->name);
    buffer_add_string(sql, ")");
    if (sqlite3_exec(saving->database, buffer_string(sql), NULL, NULL, NULL) != SQLITE_OK)
        return NULL;

    buffer_clear(sql);
    buffer_printf(sql, "INSERT INTO %s VALUES (?", table->name);
    for (const struct column *column = table->columns; column->name; column++)
        buffer_add_string(sql, ", ?");
    buffer_add_string(sql, ")");
    sqlite3_stmt *insert = NULL;
    sqlite3_prepare_v2(saving->database, buffer_string(sql), -1, &insert, NULL);
    return insert;
}

static bool save_table(struct saving *saving, const struct schema_table *table, const void *owner)
{
    struct any_array array;
    memcpy(&array, (const char *)owner + table->offset, sizeof array);
    sqlite3_stmt *insert = create_table(saving, table);
    bool ok = insert != NULL;
    for (size_t row = 0; ok && row < array.count; row++) {
        /* Sorted names lie all over memory. */
        if (table->columns[0].type == AS_TEXT && row + PREFETCH_AHEAD < array.count)
            __builtin_prefetch(*(const char **)(void *)(array.items +
                                                        (row + PREFETCH_AHEAD) * table->item_size +
                                                        table->columns[0].offset));
        sqlite3_bind_int64(insert, 1, (sqlite3_int64)row);
        for (int i = 0; ok && table->columns[i].name; i++)
            ok = bind_column(saving, insert, i + 2, table->columns[i].type,
                             array.items + row * table->item_size + table->columns[i].offset) ==
                 SQLITE_OK;
        ok = ok && sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
    }
    saving->checksum = hash_number(array.count, saving->checksum);
    sqlite3_finalize(insert);
    return ok;
}

bool contents_save(struct object_file_writer *objects, const struct catalog *catalog,
                   struct store_layout *layout, struct error *err)
{
    struct saving saving = {.database =
                                object_file_end(objects, &layout->parts.items[0].heap_size, err)};
    if (!saving.database)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < schema_size; i++)
        ok = save_table(&saving, &schema[i],
                        schema[i].is_in_layout ? (const void *)layout : catalog);

    char sql[128];
    sqlite3_snprintf(sizeof sql, sql,
                     "CREATE TABLE checksum (value); INSERT INTO checksum VALUES (%lld)",
                     (long long)saving.checksum);
    ok = ok && sqlite3_exec(saving.database, sql, NULL, NULL, NULL) == SQLITE_OK;
    buffer_free(&saving.text);
    if (!ok)
        return object_file_fail(objects, err);
    return object_file_commit(objects, err);
}

void contents_copy_catalog(const struct catalog *catalog, struct catalog *copy)
{
    assert(catalog->tables.count == 0);
    for (const struct schema_table *table = schema; table < schema + schema_size; table++) {
        if (table->is_in_layout)
            continue;
        struct any_array array;
        memcpy(&array, (const char *)catalog + table->offset, sizeof array);
        size_t size = array.count * table->item_size;
        if (!size)
            continue;
        array.items = memcpy(xmalloc(size), array.items, size);
        array.capacity = array.count;
        for (const struct column *column = table->columns; column->name; column++) {
            for (size_t row = 0; column->type == AS_TEXT && row < array.count; row++) {
                void *member = array.items + row * table->item_size + column->offset;
                *(const char **)member = arena_copy(&copy->arena, text_of(*(const char **)member));
            }
        }
        memcpy((char *)copy + table->offset, &array, sizeof array);
    }
}

struct loading {
    sqlite3 *database;
    struct arena *arena;
    uint64_t checksum;
};

static int load_cpus(struct text bytes, struct catalog_thread *thread)
{
    if (bytes.size == 0)
        return SQLITE_OK;
    thread->cpus = xcalloc(bytes.size, sizeof *thread->cpus);
    for (struct cursor cursor = cursor_over(bytes, LITTLE_END_FIRST); cursor_left(&cursor);)
        thread->cpus[thread->cpu_count++] = (int32_t)(cursor_varint(&cursor) % CPU_LIMIT);
    return SQLITE_OK;
}

static int load_column(struct loading *loading, sqlite3_stmt *select, int place,
                       enum column_type type, void *member)
{
    if (is_number(type)) {
        int64_t value = sqlite3_column_int64(select, place);
        loading->checksum = hash_number((uint64_t)value, loading->checksum);
        set_number(member, type, value);
        return SQLITE_OK;
    }
    if (type == AS_REAL) {
        *(double *)member = sqlite3_column_double(select, place);
        loading->checksum = hash_real(*(double *)member, loading->checksum);
        return SQLITE_OK;
    }
    struct text bytes = database_text(select, place);
    loading->checksum = text_hash(bytes, loading->checksum);
    if (type == AS_CPUS)
        return load_cpus(bytes, member);
    if (type == AS_TABLE)
        return (*(struct table **)member = table_decode(bytes)) ? SQLITE_OK : SQLITE_CORRUPT;
    *(const char **)member = arena_copy(loading->arena, bytes);
    return SQLITE_OK;
}

static int load_table(struct loading *loading, const struct schema_table *table, void *owner)
{
    char sql[64];
    sqlite3_snprintf(sizeof sql, sql, "SELECT * FROM %s", table->name);
    sqlite3_stmt *select = NULL;
    struct any_array array = {0};
    int status = sqlite3_prepare_v2(loading->database, sql, -1, &select, NULL);
    while (status == SQLITE_OK && (status = sqlite3_step(select)) == SQLITE_ROW) {
        if (array.count == array.capacity)
            array_grow(&array.items, &array.capacity, array.count + 1, table->item_size);
        if (status != SQLITE_ROW || !array.items)
            break;
        char *item = memset(array.items + array.count++ * table->item_size, 0, table->item_size);
        status = SQLITE_OK;
        /* A table of an older version lacks the last columns, which stay zero. */
        int stored = sqlite3_column_count(select) - 1;
        for (int i = 0; status == SQLITE_OK && i < stored && table->columns[i].name; i++)
            status = load_column(loading, select, i + 1, table->columns[i].type,
                                 item + table->columns[i].offset);
    }
    sqlite3_finalize(select);
    loading->checksum = hash_number(array.count, loading->checksum);
    memcpy((char *)owner + table->offset, &array, sizeof array);
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

static int ask_number(sqlite3 *database, const char *sql, int64_t *value)
{
    sqlite3_stmt *select = NULL;
    int status = sqlite3_prepare_v2(database, sql, -1, &select, NULL);
    if (status == SQLITE_OK && (status = sqlite3_step(select)) == SQLITE_ROW) {
        *value = sqlite3_column_int64(select, 0);
        status = SQLITE_OK;
    }
    sqlite3_finalize(select);
    return status;
}

static bool load_all(struct loading *loading, const char *path, struct catalog *catalog,
                     struct store_layout *layout, struct error *err)
{
    int64_t application = 0, version = 0, checksum = 0;
    int status = ask_number(loading->database, "PRAGMA application_id", &application);
    if (status == SQLITE_OK)
        status = ask_number(loading->database, "PRAGMA user_version", &version);
    if (status == SQLITE_OK && application != STORE_APPLICATION_ID)
        return fail_as(err, ERROR_DAMAGED, "%s is not a layup file", path);
    if (status == SQLITE_OK && (version < 1 || version > STORE_VERSION))
        return fail_as(
            err, ERROR_DAMAGED,
            "%s has format version %lld, and this layup reads up to %d; use a newer layup", path,
            (long long)version, STORE_VERSION);

    for (size_t i = 0; status == SQLITE_OK && i < schema_size; i++)
        status = load_table(loading, &schema[i], schema[i].is_in_layout ? (void *)layout : catalog);
    if (status == SQLITE_OK)
        status = ask_number(loading->database, "SELECT value FROM checksum", &checksum);
    if (status == SQLITE_NOMEM)
        out_of_memory();
    if (status != SQLITE_OK)
        return fail_damaged(err, path, "its tables cannot be read");
    if ((uint64_t)checksum != loading->checksum || !contents_are_sound(catalog, layout))
        return fail_damaged(err, path, "its tables fail their check");
    layout->parts.items[0].path = arena_copy(loading->arena, text_of(path));
    return true;
}

bool contents_load(int fd, const char *path, struct catalog *catalog, struct store_layout *layout,
                   struct error *err)
{
    struct loading loading = {.database = database_open(fd, err), .arena = &catalog->arena};
    if (!loading.database)
        return false;
    bool ok = load_all(&loading, path, catalog, layout, err);
    sqlite3_close(loading.database);

    struct stat status;
    if (ok && fstat(fd, &status) == 0 &&
        layout->parts.items[0].heap_size > (uint64_t)status.st_size)
        return fail_damaged(err, path, "it is cut short");
    return ok;
}
