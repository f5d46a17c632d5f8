/* Files that are written whole or not at all, and the folders that hold them. */
#ifndef LAYUP_BASE_FILE_H
#define LAYUP_BASE_FILE_H
#include "layup/base/error.h"
#include "layup/base/text.h"

#include <sys/stat.h>

/* Written under a temporary name beside `path`, and renamed when complete. A path that names a
 * pipe, a device or an open stream (/dev/stdout, /dev/fd/3) is written directly. */
struct output;
bool output_is_direct(const char *path);
struct output *output_create(const char *path, struct error *err);
bool output_write(struct output *output, struct text bytes, struct error *err);
/* The temporary name, for a library that writes the file itself; NULL for a pipe or a device. Since
 * the library may miss an error, finishing then waits for the disk. */
const char *output_lend(struct output *output);
/* After the last write, labels the file as layup's own, where its file system has extended
 * attributes. The first write must have held the first 4 kB. */
void output_mark(struct output *output);
bool file_has_mark(int fd, uint64_t size, struct text head);
bool output_finish(struct output *output, struct error *err); /* frees it, also on failure */
void output_abandon(struct output *output);                   /* accepts NULL */

bool file_save(const char *path, struct text bytes, struct error *err); /* create, write, finish */
bool file_save_marked(const char *path, struct text bytes, struct error *err); /* and mark */
/* file_save() for layup's own notes, which only the user may read. It makes their folder too. */
bool file_save_private(const char *path, struct text bytes, struct error *err);

/* Whether an errno proves that a file is absent. After any other failure the file may exist. */
bool means_absent(int cause);
bool file_is_absent(const char *path);
/* Reports errno for a file that could not be opened: as ERROR_SYSTEM, unless it is absent. */
bool fail_to_open(const char *path, struct error *err);

/* Differs once the file is written to or another takes its place, but not if it is only renamed or
 * removed. 0 only for a bad descriptor. */
uint64_t file_stamp(int fd);
uint64_t file_stamp_of(const struct stat *status);

/* A descriptor for a new file in `folder` that has no name, so that nothing is ever left behind.
 * -1 on failure. */
int file_nameless(const char *folder, struct error *err);
bool fail_in_scratch(const char *folder, struct error *err); /* reports errno for a write to one */

/* These retry after short transfers. On failure they set errno; reading past the end sets EIO. */
bool write_fully(int fd, const void *bytes, size_t size);
bool write_fully_at(int fd, const void *bytes, size_t size, uint64_t offset);
bool read_fully_at(int fd, void *into, size_t size, uint64_t offset);

/* Makes the folder and its parents; with the mode 0700 they are private to the user. */
bool folder_make(const char *path, unsigned mode, struct error *err);

/* "$variable/layup", or else "$HOME/fallback/layup". The caller frees it. NULL if neither is set.
 */
char *folder_for_user(const char *variable, const char *fallback);

char *path_join(const char *folder, const char *name); /* the caller frees it */
char *path_folder(const char *path);                   /* likewise */
const char *path_last_part(const char *path);
#endif
