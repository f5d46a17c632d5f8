#include "survey.h"

#include "cache_folder.h"
#include "copies.h"
#include "layup/base/file.h"
#include "layup/base/workers.h"
#include "layup/store/store_file.h"

/* ---- Examining ---- */

struct examination {
    const struct import_request *request;
    struct input_file *files;
    ARRAY(size_t) wanted;
    struct arena arenas[WORKER_LIMIT];
};

static bool examine_file(void *context, unsigned worker, size_t item, struct error *err)
{
    struct examination *self = context;
    struct input_file *file = &self->files[self->wanted.items[item]];
    return role_examine(file->given, &self->request->reading, self->request->cancel,
                        &self->arenas[worker], &file->verdict, err);
}

static uint64_t key_of(const struct input_file *file)
{
    return text_hash(text_of(file->given), file->identity);
}

/* Only the files whose `is_presumed` is as given. */
static bool examine(const struct import_request *request, struct inputs *inputs,
                    const struct memo *memo, bool are_presumed, struct error *err)
{
    struct examination self = {.request = request, .files = inputs->files.items};
    bool ok = true;
    for (size_t i = 0; i < inputs->files.count; i++) {
        struct input_file *file = &self.files[i];
        const struct memo_entry *known = memo_find(memo, key_of(file));
        if (known)
            file->verdict = (struct verdict){known->value, known->text};
        else if (!file->is_stream && file->is_presumed == are_presumed)
            ARRAY_PUSH(&self.wanted, i);
    }
    if (self.wanted.count) {
        unsigned jobs = request->jobs ? MIN(request->jobs, WORKER_LIMIT) : workers_default();
        ok = workers_run(jobs, self.wanted.count, examine_file, &self, err);
    }
    for (size_t i = 0; i < self.wanted.count; i++) {
        struct verdict *verdict = &self.files[self.wanted.items[i]].verdict;
        if (verdict->reason)
            verdict->reason = arena_copy(&inputs->arena, text_of(verdict->reason));
    }
    for (size_t i = 0; i < WORKER_LIMIT; i++)
        arena_free(&self.arenas[i]);
    free(self.wanted.items);
    return ok;
}

static uint64_t hash_without_digits(const char *path)
{
    uint64_t hash = text_hash(folder_part(path), 0);
    for (const char *at = path_last_part(path); *at; at++)
        hash = is_digit(*at) ? hash : hash_number((unsigned char)*at, hash);
    return hash;
}

/* Each task of a divided import lists all files, but must not open them all. */
static bool examine_by_name(const struct import_request *request, struct inputs *inputs,
                            struct error *err)
{
    struct map trace_names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->files.count; i++) {
        struct input_file *file = &inputs->files.items[i];
        uint64_t name = hash_without_digits(file->path);
        file->is_presumed = map_get(&trace_names, name) != NO_ID;
        if (file->is_presumed || file->is_stream)
            continue;
        ok = role_examine(file->given, &request->reading, request->cancel, &inputs->arena,
                          &file->verdict, err);
        if (ok && file->verdict.role == FILE_TRACE)
            map_put(&trace_names, name, 0);
    }
    map_free(&trace_names);
    return ok;
}

/* ---- Leaving out ---- */

/* The hashes of the traces' paths, and of their folders'. Unless a presumed file is the only one,
 * it has a trace beside it, though perhaps in another share. */
static void find_traces(const struct inputs *inputs, struct map *traces)
{
    for (size_t i = 0; i < inputs->files.count; i++) {
        const struct input_file *file = &inputs->files.items[i];
        if (file->verdict.role == FILE_TRACE || (file->is_presumed && !inputs->is_lone)) {
            map_put(traces, text_hash(text_of(file->path), 0), 0);
            map_put(traces, text_hash(folder_part(file->path), 0), 0);
        }
    }
}

static bool has_trace_at(const struct map *traces, struct text path)
{
    return map_get(traces, text_hash(path, 0)) != NO_ID;
}

/* A store file is one more output where it lies beside a trace that it was made from. */
static bool judge_store(struct inputs *inputs, struct input_file *file, const struct map *traces,
                        struct error *err)
{
    struct store_file about;
    bool ok = store_file_describe(file->given, &about, err);
    const char *source = buffer_string(&about.first_source);
    const char *moved = arena_printf(&inputs->arena, "%.*s%s", TEXT_ARGS(folder_part(file->path)),
                                     path_last_part(source));
    if (ok && (is_cache_name(path_last_part(file->path)) || has_trace_at(traces, text_of(source)) ||
               (source[0] && has_trace_at(traces, text_of(moved)))))
        file->verdict.role = FILE_OUTPUT;
    buffer_free(&about.first_source);
    return ok || err->kind != ERROR_SYSTEM; /* joining will report damage */
}

struct omission {
    const struct input_file *first;
    size_t count;
};

static void word_omission(struct inputs *inputs, struct omission omission)
{
    const char *name = path_last_part(omission.first->path);
    struct verdict verdict = omission.first->verdict;
    struct short_text others = and_other_files(omission.count - 1);
    if (verdict.role == FILE_UNRELATED && omission.count == 1)
        inputs_warn(inputs, "passed over 1 file that is not a trace: %s", name);
    else if (verdict.role == FILE_UNRELATED)
        inputs_warn(inputs, "passed over %zu files that are not traces, such as %s", omission.count,
                    name);
    else if (verdict.role == FILE_OUTPUT)
        inputs_warn(inputs,
                    "%s%s: passed over: layup wrote it, and beside a trace it would count twice; "
                    "open it alone, or move it to another folder",
                    name, others.text);
    else
        inputs_warn(inputs, "%s%s: %s%s", name, others.text,
                    omission.first->size ? "passed over: " : "", verdict.reason);
}

static bool is_left_out(const struct input_file *file, const struct map *traces)
{
    if (file->verdict.role == FILE_OUTPUT)
        return has_trace_at(traces, folder_part(file->path));
    return file->is_found && file->verdict.role != FILE_TRACE && file->verdict.role != FILE_STORE;
}

static bool leave_out(struct inputs *inputs, struct error *err)
{
    struct map traces = {0}, causes = {0};
    ARRAY(struct omission) omissions = {0};
    struct input_file *files = inputs->files.items;
    find_traces(inputs, &traces);
    bool ok = true;
    size_t kept = 0;
    for (size_t i = 0; ok && i < inputs->files.count; i++) {
        if (files[i].verdict.role == FILE_STORE &&
            has_trace_at(&traces, folder_part(files[i].path)))
            ok = judge_store(inputs, &files[i], &traces, err);
        if (!ok || !is_left_out(&files[i], &traces)) {
            kept++;
            continue;
        }
        /* What follows a semicolon is advice, which names the file. */
        struct text reason = text_of(files[i].verdict.reason);
        uint64_t cause = text_hash(text_split(&reason, ';'), files[i].verdict.role);
        uint32_t known = map_get(&causes, cause);
        if (known < omissions.count) {
            omissions.items[known].count++;
        } else {
            map_put(&causes, cause, (uint32_t)omissions.count);
            ARRAY_PUSH(&omissions, (struct omission){&files[i], 1});
        }
    }
    if (ok && (kept || (inputs->is_divided && !inputs->is_lone))) {
        for (size_t i = 0; i < omissions.count; i++)
            word_omission(inputs, omissions.items[i]);
        kept = 0;
        for (size_t i = 0; i < inputs->files.count; i++)
            if (!is_left_out(&files[i], &traces))
                files[kept++] = files[i];
        inputs->files.count = kept;
    }
    free(omissions.items);
    map_free(&causes);
    map_free(&traces);
    return ok;
}

bool survey(const struct import_request *request, struct inputs *inputs, struct memo *memo,
            bool presumes, struct error *err)
{
    if (!copies_drop_links(inputs, err))
        return false;
    struct input_file *files = inputs->files.items;
    if (inputs->files.count == 1) {
        files[0].is_presumed = inputs->is_lone = true;
        return true;
    }
    if (!(presumes ? examine_by_name(request, inputs, err)
                   : examine(request, inputs, memo, false, err)))
        return false;
    for (size_t i = 0; i < inputs->files.count; i++)
        if (!files[i].is_stream && !files[i].is_recent)
            memo_keep(memo, (struct memo_entry){key_of(&files[i]), files[i].verdict.role,
                                                files[i].verdict.reason});
    copies_drop_conversions(inputs);
    return leave_out(inputs, err) && copies_drop_packed(inputs, memo, request->cancel, err);
}

bool survey_confirm(const struct import_request *request, struct inputs *inputs, struct error *err)
{
    return examine(request, inputs, &(struct memo){0}, true, err) && leave_out(inputs, err);
}
