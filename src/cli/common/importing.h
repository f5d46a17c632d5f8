/* An import as every command runs it: with progress on a terminal, and with the signals that end
 * the program deferred until nothing is left behind. */
#ifndef LAYUP_CLI_COMMON_IMPORTING_H
#define LAYUP_CLI_COMMON_IMPORTING_H
#include "options.h"

/* What the options ask of an import; cancelling and reporting are left to the caller. */
struct import_request import_request_from(const struct options *options);

/* import_open(), and then the correction of clocks if the request asks for that. */
struct store *open_aligned(const struct import_request *request, struct error *err);

struct import_request importing_begin(const struct options *options);
void importing_end(void);
#endif
