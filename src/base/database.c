/* A minimal read-only SQLite file system, in which a file's name is a descriptor's number. */
#include "layup/base/database.h"

#include "layup/base/array.h"
#include "layup/base/file.h"
#include "layup/base/number.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

struct descriptor_file {
    sqlite3_file base;
    int fd;
    int64_t size;
};

static int read_file(sqlite3_file *base, void *into, int size, sqlite3_int64 offset)
{
    const struct descriptor_file *file = (const struct descriptor_file *)base;
    size_t present = (size_t)CLAMP(file->size - offset, 0, size);
    if (!read_fully_at(file->fd, into, present, (uint64_t)offset))
        return SQLITE_IOERR_READ;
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

    int64_t fd;
    struct stat status;
    base->pMethods = NULL;
    if (!(flags & SQLITE_OPEN_MAIN_DB) || !parse_integer(text_of(name), &fd) ||
        fstat((int)fd, &status) != 0)
        return SQLITE_CANTOPEN;
    *(struct descriptor_file *)base = (struct descriptor_file){{&methods}, (int)fd, status.st_size};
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

static sqlite3_vfs descriptor_system;

static void register_system(void)
{
    sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    if (!usual)
        return;
    descriptor_system = *usual;
    descriptor_system.zName = "layup-descriptor";
    descriptor_system.pAppData = usual;
    descriptor_system.szOsFile = MAX(usual->szOsFile, (int)sizeof(struct descriptor_file));
    descriptor_system.xOpen = open_file;
    descriptor_system.xFullPathname = keep_name;
    descriptor_system.xAccess = find_nothing;
    sqlite3_vfs_register(&descriptor_system, false);
}

sqlite3 *database_open(int fd, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_system);

    char name[16];
    snprintf(name, sizeof name, "%d", fd);
    sqlite3 *database = NULL;
    int status = sqlite3_open_v2(name, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                                 "layup-descriptor");
    if (status != SQLITE_OK) {
        fail(err, "cannot open a database: %s", sqlite3_errstr(status));
        sqlite3_close(database);
        return NULL;
    }
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_exec(database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
    return database;
}

struct text database_text(sqlite3_stmt *statement, int column)
{
    const char *data = sqlite3_column_blob(statement, column);
    return data ? (struct text){data, (size_t)sqlite3_column_bytes(statement, column)} : TEXT("");
}
