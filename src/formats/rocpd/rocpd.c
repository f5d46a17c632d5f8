/* The SQLite file that rocprofv3 writes. The names of its tables end in a uuid, and a merged file
 * has a set of tables for each uuid. The views that hide this are SQL, and are not run. */
#include "layup/formats/format.h"
#include "reader.h"

#include "layup/base/workers.h"

enum { SLICE_LIMIT = 256, SHORTEST_SLICE = 1 << 14 };

struct table_set {
    struct btree trees[ROCPD_TABLE_COUNT];
    struct rocpd_reader *readers; /* one for each sink */
    enum rocpd_table table;       /* being read, in slices of its ids */
    int64_t first_id;
    uint64_t slice_size, slice_count;
};

struct schema {
    sqlite3 *database;
    struct map roots;     /* by a hash of the table's name */
    struct names endings; /* of those names, one for each set */
};

static void list_tables(struct schema *schema)
{
    sqlite3_stmt *row = NULL;
    noted(sqlite3_prepare_v2(schema->database,
                             "SELECT name, rootpage FROM sqlite_master WHERE type = 'table'", -1,
                             &row, NULL));
    const char *stem = rocpd_layouts[KERNELS].name;
    while (row && noted(sqlite3_step(row)) == SQLITE_ROW) {
        struct text name = database_text(row, 0);
        map_put(&schema->roots, text_hash(name, 0), (uint32_t)sqlite3_column_int64(row, 1) % NO_ID);
        if (text_starts(name, stem))
            names_add(&schema->endings, text_after(name, strlen(stem)));
    }
    sqlite3_finalize(row);
}

static bool check_version(struct btree_cursor *row, struct error *err)
{
    for (bool has_row = btree_seek(row, INT64_MIN); has_row; has_row = btree_next(row)) {
        struct text version = btree_text(row, 1), rest = version;
        if (text_is(btree_text(row, 0), "schema_version") && version.size &&
            !text_is(text_split(&rest, '.'), "3"))
            return fail(err,
                        "this rocpd database has version %.*s of the schema, and layup reads "
                        "version 3; open what `rocpd convert --output-format otf2 -i FILE` writes",
                        (int)MIN(version.size, 20), version.data);
    }
    return true;
}

static bool read_slice(void *context, unsigned worker, size_t slice, struct error *err)
{
    (void)err;
    const struct table_set *set = context;
    struct rocpd_reader *reader = &set->readers[worker];
    struct btree_cursor *row = &reader->cursors[set->table];
    uint64_t from = (uint64_t)set->first_id + slice * set->slice_size;
    int64_t last = slice + 1 < set->slice_count ? (int64_t)(from + set->slice_size - 1) : INT64_MAX;
    if (sink_stopped(reader->sink))
        return true;
    sink_set_block(reader->sink, slice);
    for (bool has_row = btree_seek(row, (int64_t)from);
         has_row && row->id <= last && (row->cell || !sink_stopped(reader->sink));
         has_row = btree_next(row))
        rocpd_take_row(reader, set->table);
    return true;
}

static bool read_table(struct table_set *set, enum rocpd_table table, unsigned workers,
                       struct error *err)
{
    struct btree_cursor *row = &set->readers[0].cursors[table];
    if (!btree_seek(row, INT64_MIN))
        return true;
    set->table = table;
    set->first_id = row->id;
    uint64_t most = (uint64_t)INT64_MAX - (uint64_t)row->id, span = SHORTEST_SLICE;
    while (span < most / 2 && btree_seek(row, (int64_t)((uint64_t)set->first_id + span)))
        span *= 2;
    set->slice_count = MIN(span / SHORTEST_SLICE, SLICE_LIMIT);
    set->slice_size = span / set->slice_count;
    return workers_run((unsigned)MIN(workers, set->slice_count), set->slice_count, read_slice, set,
                       err);
}

static bool check_reads(const struct table_set *set, unsigned workers, struct error *err)
{
    for (size_t table = 0; table < ROCPD_TABLE_COUNT; table++) {
        bool is_damaged = false;
        for (unsigned i = 0; i < workers; i++) {
            const struct btree_cursor *cursor = &set->readers[i].cursors[table];
            if (cursor->failure)
                return fail_as(err, ERROR_SYSTEM, "part of it cannot be read: %s",
                               strerror(cursor->failure));
            is_damaged |= cursor->damaged > 0;
        }
        if (is_damaged)
            sink_warn(set->readers[0].sink, AT_NOWHERE, 0, "part of the table %s cannot be read",
                      rocpd_layouts[table].name);
    }
    return true;
}

static bool find_tables(struct table_set *set, const struct schema *schema, struct input *input,
                        struct text ending, struct error *err)
{
    struct buffer name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < ROCPD_TABLE_COUNT; i++) {
        buffer_clear(&name);
        buffer_printf(&name, "%s%.*s", rocpd_layouts[i].name, TEXT_ARGS(ending));
        uint32_t root = map_get(&schema->roots, text_hash(buffer_text(&name), 0));
        btree_find(&set->trees[i], schema->database, input, name.data, root == NO_ID ? 0 : root,
                   rocpd_layouts[i].columns);
        ok = i < EVENTS || i > NODES || !set->trees[i].root || set->trees[i].has_ids ||
             fail(err, "its table %s lacks the key `id`; open the file as rocprofv3 wrote it",
                  rocpd_layouts[i].name);
    }
    buffer_free(&name);
    return ok;
}

static bool read_set(const struct reading *reading, const struct schema *schema, size_t number,
                     struct error *err)
{
    struct table_set set = {0};
    if (!find_tables(&set, schema, reading->input, schema->endings.texts.items[number], err))
        return false;
    unsigned workers = reading->sink_count;
    _Atomic uint8_t *launches = xcalloc(LAUNCH_BITS / 8, sizeof *launches);
    struct counted_events counted = {0};
    set.readers = xcalloc(workers, sizeof *set.readers);
    for (unsigned i = 0; i < workers; i++) {
        set.readers[i].sink = reading->sinks[i];
        set.readers[i].set = number;
        set.readers[i].launches = launches;
        set.readers[i].counted = &counted;
        for (size_t table = 0; table < ROCPD_TABLE_COUNT; table++)
            set.readers[i].cursors[table].tree = &set.trees[table];
    }

    bool ok = check_version(&set.readers[0].cursors[METADATA], err);
    if (ok)
        rocpd_read_counters(&set.readers[0], &counted);
    for (enum rocpd_table table = 0; ok && table < EVENT_TABLE_COUNT; table++)
        ok = read_table(&set, table, workers, err);

    ok = ok && check_reads(&set, workers, err);

    for (unsigned i = 0; i < workers; i++)
        rocpd_reader_free(&set.readers[i]);
    free(set.readers);
    free((void *)launches);
    map_free(&counted.places);
    free(counted.times.items);
    return ok;
}

static bool read_rocpd(const struct reading *reading, struct error *err)
{
    bool is_cut;
    sqlite3 *database = gpu_database_open(reading->input, &is_cut, err);
    if (!database)
        return false;
    struct schema schema = {.database = database};
    list_tables(&schema);
    bool ok = schema.endings.texts.count ||
              fail(err, "%s; record the run again with rocprofv3",
                   is_cut ? "the database is cut short, within its list of tables"
                          : "this is not a whole rocpd database");
    if (ok)
        warn_if_incomplete(reading, is_cut);
    for (size_t i = 0; ok && i < schema.endings.texts.count; i++)
        ok = read_set(reading, &schema, i, err);
    ok = database_check_reads(database, err) && ok;
    map_free(&schema.roots);
    names_free(&schema.endings);
    sqlite3_close(database);
    return ok;
}

/* The tables are made before any row, so their list is at the start. */
static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return is_others_database(head) && (text_find(head, rocpd_layouts[KERNELS].name) ||
                                        text_find(head, rocpd_layouts[NODES].name))
               ? LIKE_SURELY
               : LIKE_NOT;
}

const struct format rocpd_format = {
    .name = "rocpd",
    .title = "rocpd",
    .needs_seek = true,
    .needs_end = true,
    .recognise = recognise,
    .read = read_rocpd,
};
