/* Reads input files into a new store file: many files side by side, few with several threads each.
 */
#ifndef LAYUP_IMPORT_READING_H
#define LAYUP_IMPORT_READING_H
#include "inputs.h"
#include "progress.h"

/* Empties the setup's file first. The warnings, with NULs between them, are stored with the
 * trace's. */
bool read_into_store(const struct import_request *request, const struct inputs *inputs,
                     struct builder_setup setup, struct text warnings, struct error *err);

/* ---- Its steps ---- */

/* A builder with a source for each input, whose paths it borrows. Fills in the setup's jobs and
 * cancel flag. */
struct builder *builder_for(const struct import_request *request, const struct inputs *inputs,
                            struct builder_setup *setup, struct error *err);

/* One filling of a builder. Set the first five members, and then start it. */
struct filling {
    const struct import_request *request;
    const struct inputs *inputs;
    const struct builder_setup *setup;
    struct builder *builder;
    atomic_bool *asks_again;
    struct reporter reporter;
};

void filling_start(struct filling *filling);
void filling_stop(struct filling *filling);

/* The reading has no input. Any that the task gives it is closed afterwards. */
typedef bool file_task(struct filling *filling, size_t file, struct reading *reading,
                       struct error *err);
bool filling_each_file(struct filling *filling, file_task *task, struct error *err);
bool filling_open(struct filling *filling, struct reading *reading, uint64_t byte_limit,
                  struct error *err);

/* Finishes the builder. Fails if there is nothing to show. */
bool filling_finish(struct filling *filling, struct text warnings, struct error *err);
#endif
