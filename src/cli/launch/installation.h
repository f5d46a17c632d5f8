/* Files that are installed with the program. They are found from its own place, so that an
 * installation can be moved, or reached through a link. */
#ifndef LAYUP_CLI_LAUNCH_INSTALLATION_H
#define LAYUP_CLI_LAUNCH_INSTALLATION_H
#include "layup/base/arena.h"

/* The absolute path of a file in lib/layup/, or NULL if it is not there. */
const char *installation_find(const char *name, struct arena *arena);

/* On a machine without the locale C.UTF-8, makes the C library use the copy that comes with the
 * static program, if there is one. It sets LOCPATH, so call it before any thread starts, and not
 * before running another program. */
void installation_supply_locale(void);
#endif
