/* A file while it is written. It has a hidden temporary name, so that no one sees half a file and
 * two writers of one file cannot meet; the name tells whose it is, so that what a killed program
 * left can be removed. */
#ifndef LAYUP_BASE_DRAFT_H
#define LAYUP_BASE_DRAFT_H
#include "layup/base/buffer.h"

#include <sys/types.h>

struct draft {
    struct buffer path;
    int fd;
};

/* Also removes the folder's abandoned drafts. On failure errno says why. */
bool draft_start(struct draft *draft, const char *folder, mode_t mode, struct error *err);

/* Closes it and gives it its name. A durable one is first written through to the disk. */
bool draft_publish(struct draft *draft, const char *path, bool is_durable, struct error *err);
void draft_end(struct draft *draft); /* removes it, unless it was published */

void drafts_remove_abandoned(const char *folder);
#endif
