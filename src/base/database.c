/* A minimal read-only SQLite file system, in which a file's name is "DESCRIPTOR SIZE". */
#include "layup/base/database.h"

#include "layup/base/array.h"
#include "layup/base/file.h"
#include "layup/base/number.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

struct descriptor_file {
    sqlite3_file base;
    int fd;
    int64_t size;
    int failure; /* the errno of a read that failed, or 0 */
};

static int read_file(sqlite3_file *base, void *into, int size, sqlite3_int64 offset)
{
    struct descriptor_file *file = (struct descriptor_file *)base;
    size_t present = (size_t)CLAMP(file->size - offset, 0, size);
    if (!read_fully_at(file->fd, into, present, (uint64_t)offset)) {
        file->failure = errno;
        return SQLITE_IOERR_READ;
    }
    memset((char *)into + present, 0, (size_t)size - present);
    return present < (size_t)size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int tell_size(sqlite3_file *base, sqlite3_int64 *size)
{
    *size = ((const struct descriptor_file *)base)->size;
    return SQLITE_OK;
}

static int do_nothing(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

static int ignore_lock(sqlite3_file *file, int level)
{
    (void)level;
    return do_nothing(file);
}

static int refuse_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int tell_immutable(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

static const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = do_nothing,
    .xRead = read_file,
    .xFileSize = tell_size,
    .xLock = ignore_lock,
    .xUnlock = ignore_lock,
    .xFileControl = refuse_control,
    .xDeviceCharacteristics = tell_immutable,
};

static int open_file(sqlite3_vfs *system, const char *name, sqlite3_file *base, int flags,
                     int *granted)
{
    /* A large sort needs a temporary file, which is the usual file system's business. */
    sqlite3_vfs *usual = system->pAppData;
    if (!name)
        return usual->xOpen(usual, name, base, flags, granted);

    int64_t fd, size;
    struct text words = text_of(name);
    base->pMethods = NULL;
    if (!(flags & SQLITE_OPEN_MAIN_DB) || !parse_integer(text_split(&words, ' '), &fd) ||
        !parse_integer(words, &size))
        return SQLITE_CANTOPEN;
    *(struct descriptor_file *)base = (struct descriptor_file){{&methods}, (int)fd, size, 0};
    if (granted)
        *granted = SQLITE_OPEN_READONLY;
    return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *system, const char *name, int size, char *full)
{
    (void)system;
    snprintf(full, (size_t)size, "%s", name);
    return SQLITE_OK;
}

static int find_nothing(sqlite3_vfs *system, const char *name, int flags, int *exists)
{
    (void)system, (void)name, (void)flags;
    *exists = false;
    return SQLITE_OK;
}

static sqlite3_vfs descriptor_system, long_path_system;

static void register_system(void)
{
    sqlite3_vfs *usual = sqlite3_vfs_find(NULL), *lockless = sqlite3_vfs_find("unix-none");
    if (!usual || !lockless)
        return;
    /* SQLite's own file systems refuse a path of over 512 bytes. */
    long_path_system = *lockless;
    long_path_system.zName = "layup-long-path";
    long_path_system.mxPathname = 2 * PATH_MAX;
    long_path_system.xFullPathname = keep_name;
    sqlite3_vfs_register(&long_path_system, false);

    descriptor_system = *usual;
    descriptor_system.zName = "layup-descriptor";
    descriptor_system.pAppData = usual;
    descriptor_system.szOsFile = MAX(usual->szOsFile, (int)sizeof(struct descriptor_file));
    descriptor_system.xOpen = open_file;
    descriptor_system.xFullPathname = keep_name;
    descriptor_system.xAccess = find_nothing;
    sqlite3_vfs_register(&descriptor_system, false);
}

static sqlite3 *refuse(sqlite3 *database, int status, struct error *err)
{
    if (status == SQLITE_NOMEM)
        out_of_memory();
    fail_as(err, ERROR_SYSTEM, "cannot open a database: %s", sqlite3_errstr(status));
    sqlite3_close(database);
    return NULL;
}

static int prepare_systems(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int status = sqlite3_initialize();
    if (status == SQLITE_OK)
        pthread_once(&once, register_system);
    return status;
}

int database_create(const char *path, sqlite3 **database)
{
    int status = prepare_systems();
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return status ? status : sqlite3_open_v2(path, database, flags, "layup-long-path");
}

static sqlite3 *open_bytes(int fd, uint64_t size, struct error *err)
{
    int status = prepare_systems();
    if (status != SQLITE_OK)
        return refuse(NULL, status, err);

    char name[40];
    snprintf(name, sizeof name, "%d %" PRIu64, fd, size);
    sqlite3 *database = NULL;
    status = sqlite3_open_v2(name, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                             "layup-descriptor");
    status =
        status ? status : sqlite3_exec(database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
    if (status != SQLITE_OK)
        return refuse(database, status, err);
    sqlite3_drop_modules(database, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    return database;
}

bool database_check_reads(sqlite3 *database, struct error *err)
{
    struct descriptor_file *file = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return !file || !file->failure ||
           fail_as(err, ERROR_SYSTEM, "part of it cannot be read: %s", strerror(file->failure));
}

/* Returns SQLITE_ROW if the table has a generated column. */
static int find_generated_column(sqlite3 *database, const char *table)
{
    enum { HIDDEN_AT = 6, LEAST_GENERATED = 2 };
    char *pragma = table ? sqlite3_mprintf("PRAGMA table_xinfo(%Q)", table) : NULL;
    sqlite3_stmt *columns = NULL;
    int status = pragma ? sqlite3_prepare_v2(database, pragma, -1, &columns, NULL) : SQLITE_NOMEM;
    while (columns && (status = sqlite3_step(columns)) == SQLITE_ROW)
        if (sqlite3_column_int(columns, HIDDEN_AT) >= LEAST_GENERATED)
            break;
    sqlite3_finalize(columns);
    sqlite3_free(pragma);
    return status;
}

/* SQLite cannot be told to leave such columns alone. A table or schema that is in error here is so
 * for every later query too. */
static sqlite3 *without_generated_columns(sqlite3 *database, struct error *err)
{
    enum { FIRST_WITH_TABLE_LIST = 3037000 };
    if (!database)
        return NULL;
    const char *list = sqlite3_libversion_number() >= FIRST_WITH_TABLE_LIST
                           ? "PRAGMA table_list"
                           : "SELECT type, name FROM sqlite_master";
    sqlite3_stmt *tables = NULL;
    int status = sqlite3_prepare_v2(database, list, -1, &tables, NULL);
    while (tables && (status = sqlite3_step(tables)) == SQLITE_ROW) {
        const char *table = (const char *)sqlite3_column_text(tables, 1);
        status = find_generated_column(database, table);
        if (status == SQLITE_ROW)
            fail(err, "its table %s is computed by SQL of its own, which layup does not run",
                 table);
        if (status == SQLITE_ROW || status == SQLITE_NOMEM)
            break;
    }
    sqlite3_finalize(tables);
    if (status == SQLITE_NOMEM)
        return refuse(database, status, err);
    if (status != SQLITE_ROW && database_check_reads(database, err))
        return database;
    sqlite3_close(database);
    return NULL;
}

sqlite3 *database_open_blobs(int fd, struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) == 0)
        return open_bytes(fd, (uint64_t)status.st_size, err);
    fail_as(err, ERROR_SYSTEM, "cannot open a database: %s", strerror(errno));
    return NULL;
}

sqlite3 *database_open(int fd, struct error *err)
{
    return without_generated_columns(database_open_blobs(fd, err), err);
}

/* SQLite refuses such a file unless its schema counts as writable. The file stays read-only. */
sqlite3 *database_open_cut(int fd, uint64_t size, struct error *err)
{
    sqlite3 *database = open_bytes(fd, size, err);
    if (database) {
        sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
        sqlite3_db_config(database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    }
    return without_generated_columns(database, err);
}

struct text database_text(sqlite3_stmt *statement, int column)
{
    const char *data = sqlite3_column_blob(statement, column);
    return data ? (struct text){data, (size_t)sqlite3_column_bytes(statement, column)} : TEXT("");
}
