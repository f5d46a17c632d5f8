/* Imports into files that the user keeps: one portable file, or a part of a divided import. */
#include "layup/import/import.h"

#include "layup/base/file.h"
#include "parts.h"
#include "realign.h"
#include "survey.h"

static bool write_file(const struct import_request *request, struct inputs *inputs,
                       const char *path, struct shard shard, struct error *err)
{
    if (!survey_confirm(request, inputs, err))
        return false;
    for (size_t i = 0; i < inputs->files.count; i++)
        if (inputs->files.items[i].verdict.role == FILE_STORE)
            return fail(err, "%s is imported already; name the traces that it was made from",
                        inputs->files.items[i].given);
    struct output *output = NULL;
    if (!output_is_direct(path) && !(output = output_create(path, err)))
        return false;
    struct builder_setup setup = {
        .path = output ? output_lend(output) : NULL, .is_joinable = true, .shard = shard};
    if (!setup.path) {
        output_abandon(output);
        return fail(err, "%s is not a plain file; give -o a name such as run.layup", path);
    }
    char *folder = path_folder(setup.path);
    setup.scratch_folder = folder;
    bool ok = read_aligned(request, inputs, setup, buffer_text(&inputs->warnings), NULL, err);
    free(folder);
    if (ok)
        return output_finish(output, err);
    output_abandon(output);
    return false;
}

bool import_write(const struct import_request *request, const char *path, struct error *err)
{
    struct inputs inputs = {0};
    struct memo memo = {0};
    bool ok = inputs_list(request, &inputs, err) && survey(request, &inputs, &memo, false, err) &&
              write_file(request, &inputs, path, (struct shard){0}, err);
    memo_free(&memo);
    inputs_free(&inputs);
    return ok;
}

static void keep_share(struct inputs *inputs, struct shard shard)
{
    size_t kept = 0;
    for (size_t i = 0; i < inputs->files.count; i++) {
        const struct input_file *file = &inputs->files.items[i];
        const char *shared = format_by_ending(file->path)->shared_file;
        bool is_shared = shared && strcmp(path_last_part(file->path), shared) == 0;
        if (file->is_archive || is_shared || i % shard.count == shard.number)
            inputs->files.items[kept++] = inputs->files.items[i];
    }
    inputs->files.count = kept;
    inputs->is_divided = true;
    if (shard.number > 0) /* the first part reports the files that none takes */
        buffer_clear(&inputs->warnings);
}

/* It covers the traces of all shares, so that parts made before and after a job ran again are not
 * joined. */
static uint64_t identify_import(const struct import_request *request, const struct inputs *inputs)
{
    uint64_t hash = options_hash(&request->reading);
    for (size_t i = 0; i < inputs->files.count; i++) {
        const struct input_file *file = &inputs->files.items[i];
        hash = text_hash(text_of(file->path), hash_number(file->version, hash));
    }
    return hash | 1;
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

bool import_check_part_count(const char *folder, unsigned count, struct error *err)
{
    struct arena arena = {0};
    name_list paths = {0};
    bool ok = list_folder(folder, &arena, &paths, err) || err->kind != ERROR_SYSTEM;
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct text name = text_of(path_last_part(paths.items[i]));
        const char *of = text_find(name, "-of-");
        unsigned long other = of ? strtoul(of + strlen("-of-"), NULL, 10) : 0;
        if (text_starts(name, "part-") && text_ends(name, ".layup") && other && other != count)
            ok = fail_as(err, ERROR_USAGE,
                         "--shard auto: %s holds parts of %lu, but this job has %u task%s; to add "
                         "a missing part say --shard K/%lu, and to start again remove the parts",
                         folder, other, count, count > 1 ? "s" : "", other);
    }
    free(paths.items);
    arena_free(&arena);
    return ok;
}

bool import_write_part(const struct import_request *request, const char *folder, unsigned number,
                       unsigned count, bool *was_there, struct error *err)
{
    struct inputs inputs = {0};
    struct memo memo = {0};
    char *path = path_join(folder, part_name(number, count).text);
    bool ok =
        inputs_list(request, &inputs, err) &&
        (!inputs.has_stream || fail_as(err, ERROR_USAGE, "--shard divides files, not a pipe")) &&
        survey(request, &inputs, &memo, true, err) && folder_make(folder, 0777, err);
    if (ok) {
        struct shard shard = {number, count, identify_import(request, &inputs), 0};
        keep_share(&inputs, shard);
        shard.state = inputs_state_hash(&inputs);
        *was_there = is_there(path, shard, request->cancel);
        ok = *was_there || write_file(request, &inputs, path, shard, err);
    }
    free(path);
    memo_free(&memo);
    inputs_free(&inputs);
    return ok;
}
