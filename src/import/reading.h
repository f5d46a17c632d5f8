/* Reads input files into a new store file: many files side by side, few with several threads each.
 */
#ifndef LAYUP_IMPORT_READING_H
#define LAYUP_IMPORT_READING_H
#include "inputs.h"
#include "layup/store/builder.h"

/* Fills in the setup's jobs and cancel flag. The warnings, with NULs between them, are stored with
 * the trace's. */
bool read_into_store(const struct import_request *request, const struct inputs *inputs,
                     struct builder_setup setup, struct text warnings, struct error *err);
#endif
