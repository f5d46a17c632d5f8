/* Targets for the readers alone. Without a store behind the sink they run a hundred times as
 * often; the target "files" takes their inputs the rest of the way. */
#include "fuzzing.h"

#include "layup/base/file.h"
#include "layup/base/lines.h"
#include "layup/trace/events.h"

#include <sqlite3.h>
#include <stdio.h>

static void check_arrow_end(const struct catalog *catalog, struct text payload)
{
    struct arrow_end end;
    insist(arrow_end_decode(payload, &end));
    insist(end.thread < catalog->threads.count && end.kind < catalog->kinds.count);
}

/* The store trusts these ids. */
static bool check_batch(void *registry, enum stream stream, struct batch *batch, struct error *err)
{
    const struct catalog *catalog = registry_catalog(registry);
    for (size_t i = 0; i < batch->events.count; i++) {
        const struct event *event = &batch->events.items[i];
        if (stream == STREAM_ARROW_ENDS)
            check_arrow_end(catalog, batch_payload(batch, event));
        else if (stream == STREAM_SAMPLES)
            insist(event->track < catalog->counters.count);
        else
            insist(event->track < catalog->threads.count);
        if (stream == STREAM_INTERVALS || stream == STREAM_INSTANTS)
            insist(event->kind < catalog->kinds.count);
    }
    return true;
}

static void check_catalog(const struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->kinds.count; i++) {
        struct kind kind = catalog->kinds.items[i].kind;
        insist(kind.state < catalog->states.count && kind.category < catalog->categories.count);
        insist(kind.cpu >= NO_CPU && kind.cpu < CPU_LIMIT);
    }
    for (size_t i = 0; i < catalog->threads.count; i++)
        insist(catalog->threads.items[i].process < catalog->processes.count);
    for (size_t i = 0; i < catalog->processes.count; i++)
        insist(catalog->processes.items[i].rank >= NO_RANK &&
               catalog->processes.items[i].rank <= TIME_LIMIT);
}

/* The input's size chooses the options, so that a seed is a plain file of its format. */
static void read_file(const char *format_name, const char *path, size_t size)
{
    const struct unit units[] = {{0}, {0}, UNIT_S, {9, 1, 1410000000}, {0}};
    struct read_options options = {
        .format = format_name, .unit = units[size % COUNT_OF(units)], .connected = size % 2};
    struct error err = {0};
    struct registry *registry = registry_new(NULL);
    insist_ok(registry, &err);
    struct catalog_source source = {.path = path, .format = "", .node = "", .rank = NO_RANK};
    ARRAY_PUSH(&registry_catalog(registry)->sources, source);
    struct sink *sink = sink_new(registry, (struct drain){check_batch, registry, 64, 4096});
    struct input *input = input_open(path, (struct input_watch){0}, &err);
    insist_ok(sink && input, &err);
    sink_set_source(sink, 0);

    struct reading reading = {path,  input,           &options,        P_tmpdir,
                              &sink, .sink_count = 1, .shard_count = 1};
    atomic_bool asks_again = false;
    reading.asks_again = size % 3 ? NULL : &asks_again;
    const struct format *format = format_recognise(&reading, &err);
    if (format)
        format->recognise(input_peek(input, FORMAT_HEAD_SIZE), &options);
    insist((format && format_read(format, &reading, &err)) || err.message[0]);
    sink_drain(sink);
    check_catalog(registry_catalog(registry));

    input_close(input);
    sink_free(sink);
    registry_free(registry);
}

void fuzz_reader(const struct fuzz_target *target, struct text input)
{
    read_file(target->name, fresh_file("trace", input), input.size);
}

/* libotf2 does not free what it has made of a file that it then refuses, or cannot open. */
const char *__lsan_default_suppressions(void); /* NOLINT: the sanitizer's name for it */
const char *__lsan_default_suppressions(void)  /* NOLINT */
{
    return "leak:libopen-trace-format2\nleak:libotf2\n";
}

/* The input is an archive's files, one after another. */
void fuzz_otf2(const struct fuzz_target *target, struct text input)
{
    static const char *const companions[] = {"run.def",   "run/0.def", "run/0.evt", "run/1.def",
                                             "run/1.evt", "run/2.def", "run/2.evt"};
    struct error err;
    insist_ok(folder_make(fresh_path("run"), 0700, &err), &err);
    const char *anchor = fresh_file("run.otf2", take_file(&input));
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        struct text content = take_file(&input);
        if (content.size)
            fresh_file(companions[i], content);
        else
            fresh_path(companions[i]);
    }
    read_file(target->name, anchor, 0);
}

/* The input is the .prv, the .pcf and the .row, one after another. */
void fuzz_paraver(const struct fuzz_target *target, struct text input)
{
    const char *path = fresh_file("run.prv", take_file(&input));
    fresh_file("run.pcf", take_file(&input));
    fresh_file("run.row", input);
    read_file(target->name, path, 0);
}

/* "#TABLE,COLUMN,..." makes a table, and gives the statement that adds its rows. */
static sqlite3_stmt *add_table(sqlite3 *database, struct text line)
{
    struct text name = text_split(&line, ',');
    sqlite3_str *create = sqlite3_str_new(database), *insert = sqlite3_str_new(database);
    sqlite3_str_appendf(create, "CREATE TABLE \"%.*w\" (", TEXT_ARGS(name));
    sqlite3_str_appendf(insert, "INSERT INTO \"%.*w\" VALUES (", TEXT_ARGS(name));
    while (line.size) {
        struct text column = text_split(&line, ',');
        sqlite3_str_appendf(create, "\"%.*w\"%s", TEXT_ARGS(column), line.size ? "," : ")");
        sqlite3_str_appendf(insert, "?%s", line.size ? "," : ")");
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_exec(database, sqlite3_str_value(create), NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_prepare_v2(database, sqlite3_str_value(insert), -1, &statement, NULL);
    sqlite3_free(sqlite3_str_finish(create));
    sqlite3_free(sqlite3_str_finish(insert));
    return statement;
}

static void add_row(sqlite3_stmt *insert, struct text line)
{
    for (int place = 1; line.size; place++) {
        struct text cell = text_split(&line, ',');
        int64_t number;
        if (parse_integer(cell, &number))
            sqlite3_bind_int64(insert, place, number);
        else if (cell.size)
            sqlite3_bind_text(insert, place, cell.data, (int)cell.size, SQLITE_STATIC);
    }
    sqlite3_step(insert);
    sqlite3_reset(insert);
    sqlite3_clear_bindings(insert);
}

/* The input is the tables as text: changing a database's bytes would mostly try SQLite. */
void fuzz_nsys(const struct fuzz_target *target, struct text input)
{
    const char *path = fresh_path("export.sqlite");
    sqlite3 *database;
    insist(sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                           "unix-none") == SQLITE_OK);
    sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL, NULL,
                 NULL);
    sqlite3_stmt *insert = NULL;
    for (struct text line; text_next_line(&input, &line);) {
        if (text_starts(line, "#")) {
            sqlite3_finalize(insert);
            insert = add_table(database, text_after(line, 1));
        } else if (insert) {
            add_row(insert, line);
        }
    }
    sqlite3_finalize(insert);
    sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(database);
    read_file(target->name, path, 0);
}
