/* What a file is to layup, by its content. */
#ifndef LAYUP_IMPORT_ROLE_H
#define LAYUP_IMPORT_ROLE_H
#include "layup/formats/format.h"

enum file_role {
    FILE_TRACE,
    FILE_STORE,      /* a .layup file, a part or a cache file */
    FILE_OUTPUT,     /* a result of layup's that could be read as a trace */
    FILE_UNREADABLE, /* perhaps a trace, but damaged or in a format that layup only knows of */
    FILE_REFUSED,    /* empty, or a table or JSON that holds no trace */
    FILE_UNRELATED,
};

struct verdict {
    enum file_role role;
    const char *reason; /* why it cannot be read; or NULL */
};

/* Reads the head of a plain file, and more only where that leaves doubt. The reason is in the
 * arena. Fails only where the system does, or on being cancelled. */
bool role_examine(const char *path, const struct read_options *options, const atomic_bool *cancel,
                  struct arena *arena, struct verdict *verdict, struct error *err);

#endif
