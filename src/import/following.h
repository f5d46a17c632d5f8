#ifndef LAYUP_IMPORT_FOLLOWING_H
#define LAYUP_IMPORT_FOLLOWING_H
#include "inputs.h"

/* Reads with the request's follower. NULL if the files cannot be followed, or have any fault: an
 * ordinary import then reads them, or says why it cannot. */
struct store *follower_read(const struct import_request *request, const struct inputs *inputs,
                            const char *scratch_folder);
#endif
