/* Imports into files that the user keeps: one portable file, or a part of a divided import. */
#include "layup/import/import.h"

#include "layup/base/file.h"
#include "layup/record/layout.h"
#include "parts.h"
#include "reading.h"

#include <sys/stat.h>

static bool write_file(const struct import_request *request, struct inputs *inputs,
                       const char *path, struct shard shard, struct error *err)
{
    for (size_t i = 0; i < inputs->files.count; i++)
        if (!inputs->files.items[i].is_stream && is_store_file(inputs->files.items[i].given))
            return fail(err, "%s is imported already; name the traces that it was made from",
                        inputs->files.items[i].given);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(err, "%s is not a plain file; give -o a name such as run.layup", path);

    struct output *output = output_create(path, err);
    if (!output)
        return false;
    struct builder_setup setup = {.path = output_lend(output), .is_joinable = true, .shard = shard};
    char *folder = path_folder(setup.path);
    setup.scratch_folder = folder;
    bool ok = (folder || fail_memory(err)) && read_into_store(request, inputs, setup, NULL, err);
    free(folder);
    if (ok)
        return output_finish(output, err);
    output_abandon(output);
    return false;
}

bool import_write(const struct import_request *request, const char *path, struct error *err)
{
    struct inputs inputs = {0};
    bool ok = inputs_list(request, &inputs, err) &&
              write_file(request, &inputs, path, (struct shard){0}, err);
    inputs_free(&inputs);
    return ok;
}

static void keep_share(struct inputs *inputs, struct shard shard)
{
    size_t kept = 0;
    inputs->total_size = 0;
    for (size_t i = 0; i < inputs->files.count; i++) {
        /* Every part of a recording needs to know when its job ended. */
        const struct input_file *file = &inputs->files.items[i];
        bool is_job_note = strcmp(path_last_part(file->path), RECORDING_JOB_FILE) == 0;
        if (file->is_archive || is_job_note || i % shard.count == shard.number) {
            inputs->total_size += inputs->files.items[i].size;
            inputs->files.items[kept++] = inputs->files.items[i];
        }
    }
    inputs->files.count = kept;
    inputs->is_divided = true;
}

static bool is_there(const char *path, struct shard shard, const atomic_bool *cancel)
{
    struct store_file about;
    struct error ignored;
    bool is_same = store_file_describe(path, &about, &ignored) &&
                   about.shard.import == shard.import && about.shard.state == shard.state &&
                   about.shard.number == shard.number && about.shard.count == shard.count;
    buffer_free(&about.first_source);
    struct store *store = is_same ? store_open(path, ALIGN_CLOCK, &ignored) : NULL;
    bool is_whole = store && store_check(store, cancel, &ignored);
    store_close(store);
    return is_whole;
}

bool import_write_part(const struct import_request *request, const char *folder, unsigned number,
                       unsigned count, bool *was_there, struct error *err)
{
    struct inputs inputs = {0};
    char *path = path_join(folder, part_name(number, count).text);
    bool ok =
        (path || fail_memory(err)) && inputs_list(request, &inputs, err) &&
        (!inputs.has_stream || fail_as(err, ERROR_USAGE, "--shard divides files, not a pipe")) &&
        folder_make(folder, 0777, err);
    if (ok) {
        /* Not by the files' state: a job's own log may grow in their folder between two tasks. */
        struct shard shard = {number, count, inputs_name_hash(&inputs, &request->reading) | 1, 0};
        keep_share(&inputs, shard);
        shard.state = inputs_state_hash(&inputs);
        *was_there = is_there(path, shard, request->cancel);
        ok = *was_there || write_file(request, &inputs, path, shard, err);
    }
    free(path);
    inputs_free(&inputs);
    return ok;
}
