/* The folder of store files that were made automatically. */
#ifndef LAYUP_IMPORT_CACHE_H
#define LAYUP_IMPORT_CACHE_H
#include "inputs.h"

/* Makes it if need be. The caller frees the path. */
char *cache_folder(struct error *err);

/* The file for these inputs, read with these options by this build. The caller frees the path. */
char *cache_path(const char *folder, const struct inputs *inputs,
                 const struct read_options *options);
#endif
