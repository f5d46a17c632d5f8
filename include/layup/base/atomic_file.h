/* A file while it is written. It has a hidden temporary name, so that no one sees half a file and
 * two writers of one file cannot meet; the name tells whose it is, so that what a killed program
 * left can be removed. */
#ifndef LAYUP_BASE_ATOMIC_FILE_H
#define LAYUP_BASE_ATOMIC_FILE_H
#include "layup/base/buffer.h"

#include <sys/types.h>

struct atomic_file {
    struct buffer path;
    int fd;
};

/* Also removes the folder's abandoned temporary files. On failure errno says why. */
bool atomic_file_start(struct atomic_file *file, const char *folder, mode_t mode,
                       struct error *err);

/* Closes the file and renames it into place. A durable file is first written through to the disk.
 */
bool atomic_file_publish(struct atomic_file *file, const char *path, bool is_durable,
                         struct error *err);
void atomic_file_end(struct atomic_file *file); /* removes it, unless it was published */

void atomic_files_remove_abandoned(const char *folder);
#endif
