/* Defers the signals that end the program, for work that must clean up after itself. */
#ifndef LAYUP_CLI_COMMON_INTERRUPTION_H
#define LAYUP_CLI_COMMON_INTERRUPTION_H
#include <stdatomic.h>

/* From here on SIGINT, SIGTERM and SIGHUP only raise the flag that is returned. Not to be nested.
 */
const atomic_bool *interruption_defer(void);

/* Puts the signals back as they were, and ends the program if one came meanwhile. */
void interruption_allow(void);
#endif
