/* Reading an SQLite file that may be someone else's. It is read through a descriptor, so it may be
 * deleted or replaced meanwhile; it takes no locks, which network file systems may lack; and it
 * runs no SQL of its own: views, triggers and virtual tables are off, and generated columns
 * refused. */
#ifndef LAYUP_BASE_DATABASE_H
#define LAYUP_BASE_DATABASE_H
#include "layup/base/error.h"
#include "layup/base/text.h"

#include <sqlite3.h>

/* The descriptor is borrowed until sqlite3_close(), and may serve many connections at once. Each
 * connection is for one thread at a time. Damage shows at the first query. */
sqlite3 *database_open(int fd, struct error *err);
/* The same for a file that is shorter than it says, of which only `size` bytes are shown. */
sqlite3 *database_open_cut(int fd, uint64_t size, struct error *err);
/* The same for sqlite3_blob_open() alone, which computes nothing; it skips the check of columns. */
sqlite3 *database_open_blobs(int fd, struct error *err);

/* Opens a file to write, without locks and under a path of any length. As sqlite3_open(). */
int database_create(const char *path, sqlite3 **database);

/* Fails if the system has ever failed to read it, which SQLite may have passed over. */
bool database_check_reads(sqlite3 *database, struct error *err);

/* A column as text, or "" for NULL. It lasts until the statement's next step. */
struct text database_text(sqlite3_stmt *statement, int column);
#endif
