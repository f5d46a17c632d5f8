#include "copies.h"

#include "layup/base/file.h"

/* A file is dropped by clearing its path. */
static void close_gaps(struct inputs *inputs)
{
    size_t kept = 0;
    for (size_t i = 0; i < inputs->files.count; i++)
        if (inputs->files.items[i].path)
            inputs->files.items[kept++] = inputs->files.items[i];
    inputs->files.count = kept;
}

static bool check_link(const struct input_file *file, bool *is_link, struct error *err)
{
    struct stat status;
    if (lstat(file->given, &status) != 0)
        return fail_to_open(file->given, err);
    *is_link = S_ISLNK(status.st_mode);
    return true;
}

bool copies_drop_links(struct inputs *inputs, struct error *err)
{
    struct input_file *files = inputs->files.items;
    struct map seen = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < inputs->files.count; i++) {
        if (files[i].is_stream)
            continue;
        uint64_t key = hash_number(files[i].device, files[i].identity);
        uint32_t kept = map_get(&seen, key);
        bool was_link = false, is_link = false;
        if (kept != NO_ID)
            ok = check_link(&files[kept], &was_link, err) && check_link(&files[i], &is_link, err);
        if (kept != NO_ID && (is_link || !was_link)) {
            files[i].path = NULL;
            continue;
        }
        if (kept != NO_ID)
            files[kept].path = NULL;
        if (ok)
            map_put(&seen, key, i);
    }
    map_free(&seen);
    close_gaps(inputs);
    return ok;
}

static bool check_read(struct input *input, const struct input_file *file, struct error *err)
{
    if (input_check_system(input, err))
        return true;
    error_prefix(err, "%s: ", file->given);
    return false;
}

static bool compare_content(const struct input_file *first, const struct input_file *second,
                            const atomic_bool *cancel, bool *is_second_longer, struct error *err)
{
    enum { STEP = 1 << 16 };
    struct input_watch watch = {.cancel = cancel};
    struct input *a = input_open(first->given, watch, err);
    struct input *b = a ? input_open(second->given, watch, err) : NULL;
    char *scratch = b ? xcalloc(2, STEP) : NULL;
    bool ok = b, is_alike = true;
    for (size_t size = STEP; ok && is_alike && size == STEP;) {
        size_t size_a = input_read(a, scratch, STEP), size_b = input_read(b, scratch + STEP, STEP);
        size = MIN(size_a, size_b);
        is_alike = memcmp(scratch, scratch + STEP, size) == 0;
        *is_second_longer = size_b > size_a;
    }
    ok = ok && check_read(a, first, err) && check_read(b, second, err) &&
         (!is_cancelled(cancel) || fail_cancelled(err)) &&
         (is_alike || fail(err,
                           "%s and %s differ, so they may be from two runs; remove one, or name "
                           "the files to open",
                           first->given, second->given));
    free(scratch);
    input_close(a);
    input_close(b);
    return ok;
}

static bool find_longer(const struct input_file *first, const struct input_file *second,
                        struct memo *memo, const atomic_bool *cancel, bool *is_second_longer,
                        struct error *err)
{
    uint64_t key = hash_number(first->identity, second->identity);
    const struct memo_entry *known = memo_find(memo, key);
    *is_second_longer = known && known->value;
    if (!known && !compare_content(first, second, cancel, is_second_longer, err))
        return false;
    if (!first->is_recent && !second->is_recent)
        memo_keep(memo, (struct memo_entry){key, *is_second_longer, NULL});
    return true;
}

static struct text without_packing(const char *path)
{
    static const char *const endings[] = {".gz", ".zst", ".zstd"};
    struct text name = text_of(path);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_is_any_case(text_of(strrchr(path, '.')), endings[i]))
            name.size -= strlen(endings[i]);
    return name;
}

bool copies_drop_packed(struct inputs *inputs, struct memo *memo, const atomic_bool *cancel,
                        struct error *err)
{
    struct input_file *files = inputs->files.items;
    struct map seen = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < inputs->files.count; i++) {
        enum file_role role = files[i].verdict.role;
        if (files[i].is_stream || (role != FILE_TRACE && role != FILE_OUTPUT))
            continue;
        uint64_t key = text_hash(without_packing(files[i].path), 0);
        uint32_t kept = map_get(&seen, key);
        bool is_better = true;
        if (kept != NO_ID) {
            ok = find_longer(&files[kept], &files[i], memo, cancel, &is_better, err);
            files[is_better ? kept : i].path = NULL;
        }
        if (is_better)
            map_put(&seen, key, i);
    }
    map_free(&seen);
    close_gaps(inputs);
    return ok;
}

static uint64_t hash_stem(struct text name, const char *ending)
{
    return text_hash((struct text){name.data, name.size - strlen(ending)}, 0);
}

void copies_drop_conversions(struct inputs *inputs)
{
    static const char original[] = ".xplane.pb";
    static const char *const converted[] = {".trace.json", "perfetto_trace.json"};
    struct input_file *files = inputs->files.items;
    struct map originals = {0}; /* by stem, and by folder */
    for (size_t i = 0; i < inputs->files.count; i++) {
        struct text name = without_packing(files[i].path);
        if (text_ends(name, original) && files[i].verdict.role == FILE_TRACE) {
            map_put(&originals, hash_stem(name, original), 0);
            map_put(&originals, text_hash(folder_part(files[i].path), 0), 0);
        }
    }
    for (size_t i = 0; originals.count && i < inputs->files.count; i++) {
        struct text name = without_packing(files[i].path);
        for (size_t k = 0; k < COUNT_OF(converted); k++)
            if (text_ends(name, converted[k]) &&
                map_get(&originals, hash_stem(name, converted[k])) != NO_ID)
                files[i].path = NULL;
    }
    map_free(&originals);
    close_gaps(inputs);
}
