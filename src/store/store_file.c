#include "layup/store/store_file.h"

#include "layup/base/cursor.h"
#include "layup/base/file.h"
#include "layup/base/memory.h"
#include "object_file.h"

#include <fcntl.h>
#include <unistd.h>

bool is_store_head(struct text head)
{
    enum { APPLICATION_ID_AT = 68 };
    struct cursor id = cursor_over(text_after(head, APPLICATION_ID_AT), BIG_END_FIRST);
    return text_starts(head, "SQLite format 3") && cursor_u32(&id) == STORE_APPLICATION_ID;
}

bool store_file_recognise(const char *path, bool *is_store, struct error *err)
{
    char head[STORE_HEAD_SIZE] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = (fd >= 0 && pread(fd, head, sizeof head, 0) >= 0) || fail_to_open(path, err);
    if (fd >= 0)
        close(fd);
    *is_store = is_store_head((struct text){head, sizeof head});
    return ok;
}

static int ask(sqlite3 *database, struct store_file *about)
{
    static const char question[] = "SELECT (SELECT count(*) FROM sources),"
                                   "  (SELECT total(intervals) FROM threads),"
                                   "  (SELECT path FROM sources LIMIT 1),"
                                   "  max(number), max(count), max(import), max(state),"
                                   "  (SELECT count(*) > 1 FROM parts) FROM shard";
    sqlite3_stmt *select = NULL;
    int status = sqlite3_prepare_v2(database, question, -1, &select, NULL);
    if (status == SQLITE_OK && (status = sqlite3_step(select)) == SQLITE_ROW) {
        about->source_count = (uint64_t)sqlite3_column_int64(select, 0);
        about->interval_count = (uint64_t)sqlite3_column_int64(select, 1);
        buffer_add_text(&about->first_source, database_text(select, 2));
        about->shard = (struct shard){
            (uint32_t)sqlite3_column_int64(select, 3), (uint32_t)sqlite3_column_int64(select, 4),
            (uint64_t)sqlite3_column_int64(select, 5), (uint64_t)sqlite3_column_int64(select, 6)};
        about->joins_others = sqlite3_column_int(select, 7) != 0;
    }
    if (sqlite3_errcode(database) == SQLITE_NOMEM)
        status = SQLITE_NOMEM;
    sqlite3_finalize(select);
    return status;
}

bool store_file_describe(const char *path, struct store_file *about, struct error *err)
{
    *about = (struct store_file){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail_to_open(path, err);
    sqlite3 *database = database_open(fd, err);
    int status = database ? ask(database, about) : SQLITE_CANTOPEN;
    if (!database)
        error_prefix(err, "%s: ", path);
    else if (status == SQLITE_NOMEM)
        out_of_memory();
    else if (status != SQLITE_ROW)
        fail_damaged(err, path, "its tables cannot be read");
    sqlite3_close(database);
    close(fd);
    return status == SQLITE_ROW;
}
