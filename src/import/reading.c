#include "reading.h"

#include "layup/base/file.h"
#include "layup/base/workers.h"
#include "progress.h"

#include <errno.h>
#include <unistd.h>

struct job {
    const struct import_request *request;
    const struct inputs *inputs;
    const struct builder_setup *setup;
    struct text warnings;
    atomic_bool *asks_again;
    struct builder *builder;
    struct reporter reporter;
    unsigned teams; /* each reads one file at a time, with its share of the sinks */
};

/* A folder's file that is of no use is passed over: in silence if it is no trace at all. */
static bool run_reader(const struct job *job, const struct reading *reading, bool may_pass_over,
                       struct error *err)
{
    const struct format *format = format_recognise(reading, err);
    if (format) {
        if (format->needs_end && job->inputs->byte_limit)
            return fail(err, "its start alone is of no use");
        if (format->needs_seek && !input_spool(reading->input, job->setup->scratch_folder, err))
            return false;
        sink_set_format(reading->sinks[0], format->name);
        if (format->read(reading, err))
            return true;
    }
    if (err->kind == ERROR_SYSTEM)
        return false;
    if (may_pass_over && err->kind != ERROR_UNKNOWN_FORMAT)
        sink_warn(reading->sinks[0], AT_NOWHERE, 0, "passed over: %s", err->message);
    return may_pass_over;
}

static bool read_input(const struct job *job, const struct input_file *file,
                       const struct reading *reading, struct error *err)
{
    /* A process that was killed early leaves an empty file among the good ones. */
    bool has_company = job->inputs->files.count > 1 || job->inputs->is_divided;
    if (has_company && input_peek(reading->input, 1).size == 0 && !input_problem(reading->input)) {
        sink_warn(reading->sinks[0], AT_NOWHERE, 0, "the file is empty");
        return true;
    }
    bool ok = run_reader(job, reading, has_company && file->is_found, err);
    bool has_changed = input_has_changed(reading->input);
    ok = input_check_system(reading->input, err) && ok;
    if (has_changed && !ok)
        return fail(err, "the file changed while it was read; open it again");
    if (has_changed)
        sink_warn(reading->sinks[0], AT_NOWHERE, 0,
                  "the file changed while it was read; open it again for what it holds now");
    const char *problem = input_problem(reading->input);
    if (problem && ok)
        sink_warn(reading->sinks[0], AT_NOWHERE, 0, "%s; kept what came before", problem);
    else if (problem && err->kind != ERROR_SYSTEM && strcmp(problem, err->message) != 0)
        fail(err, "%s, and what came before is of no use: %s", problem, err->message);
    return ok;
}

static bool read_file(void *context, unsigned team, size_t index, struct error *err)
{
    struct job *job = context;
    const struct input_file *file = &job->inputs->files.items[index];
    unsigned first_sink = team * job->setup->jobs / job->teams;
    struct input_watch watch = {job->request->cancel, &job->reporter.bytes_read,
                                job->inputs->byte_limit};
    struct reading reading = {
        .path = file->given,
        .input = input_open(file->given, watch, err),
        .options = &job->request->reading,
        .scratch_folder = job->setup->scratch_folder,
        .sinks = builder_sinks(job->builder) + first_sink,
        .sink_count = (team + 1) * job->setup->jobs / job->teams - first_sink,
        .shard = job->setup->shard.number,
        .shard_count = MAX(job->setup->shard.count, 1),
        .asks_again = job->asks_again,
    };
    if (!reading.input)
        return false;
    for (unsigned i = 0; i < reading.sink_count; i++)
        sink_set_source(reading.sinks[i], (uint32_t)index);
    bool ok = read_input(job, file, &reading, err);
    for (unsigned i = 0; i < reading.sink_count; i++)
        sink_set_source(reading.sinks[i], NO_ID);
    input_close(reading.input);

    if (!ok)
        error_prefix(err, "%s: ", strcmp(file->given, "-") == 0 ? file->path : file->given);
    return registry_check(builder_registry(job->builder), err) && ok;
}

static void add_sources(struct catalog *catalog, const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->files.count; i++) {
        struct catalog_source source = {
            .path = inputs->files.items[i].path,
            .format = "",
            .rank = NO_RANK,
            .node = "",
            .last_time = -TIME_LIMIT,
        };
        ARRAY_PUSH(&catalog->sources, source);
    }
}

/* Warns of the files that gave nothing, and takes those that are no traces out of the catalog. */
static void account_for_files(const struct job *job)
{
    struct catalog *catalog = registry_catalog(builder_registry(job->builder));
    struct sink *sink = builder_sinks(job->builder)[0];
    bool *has_warning = xcalloc(catalog->sources.count, sizeof *has_warning);
    for (size_t i = 0; i < catalog->warnings.count; i++)
        has_warning[catalog->warnings.items[i].source] = true;

    size_t passed_over = 0;
    const char *first = NULL;
    for (uint32_t i = 0; i < catalog->sources.count; i++) {
        struct catalog_source *source = &catalog->sources.items[i];
        if (source->event_count || job->inputs->files.items[i].is_archive)
            continue;
        if (has_warning[i] || source->is_job_note) {
            source->format = "";
        } else if (source->format[0] && catalog->sources.count > 1) {
            sink_set_source(sink, i);
            sink_warn(sink, AT_NOWHERE, 0, "the file holds no events");
        } else if (!source->format[0] && passed_over++ == 0) {
            first = path_last_part(source->path);
        }
    }
    free(has_warning);
    sink_set_source(sink, NO_ID);
    if (passed_over == 1)
        sink_warn(sink, AT_NOWHERE, 0, "passed over 1 file that is not a trace: %s", first);
    else if (passed_over)
        sink_warn(sink, AT_NOWHERE, 0, "passed over %zu files that are not traces, such as %s",
                  passed_over, first);
    for (struct text rest = job->warnings; rest.size;) {
        struct catalog_warning warning = {.source = NO_ID, .unit = AT_NOWHERE, .count = 1};
        warning.what = arena_copy(&catalog->arena, text_split(&rest, '\0'));
        ARRAY_PUSH(&catalog->warnings, warning);
    }
    catalog_share_job_ends(catalog);
    catalog_drop_unread_sources(catalog);
}

static bool check_something_was_read(const struct job *job, struct error *err)
{
    const struct catalog *catalog = registry_catalog(builder_registry(job->builder));
    for (size_t i = 0; i < catalog->threads.count; i++)
        if (catalog->threads.items[i].interval_count)
            return true;
    if (catalog->tables.count || job->inputs->is_divided)
        return true;

    const char *name = job->request->paths[0];
    const char *others = job->request->path_count > 1 ? " and the other files" : "";
    if (strcmp(name, "-") == 0)
        name = "standard input";
    if (catalog->warnings.count == 0 && job->inputs->warnings.size)
        return fail(err, "%s%s: no interval could be read: %s", name, others,
                    job->inputs->warnings.data);
    if (catalog->warnings.count == 0)
        return fail(err, "%s%s: no interval to show; check that the program recorded any", name,
                    others);
    struct buffer cause = {0};
    const struct catalog_warning *first = &catalog->warnings.items[0];
    if (job->inputs->files.count > 1 && first->source != NO_ID)
        buffer_printf(&cause, "%s: ", path_last_part(catalog->sources.items[first->source].path));
    catalog_word_warning(first, &cause);
    fail(err, "%s%s: no interval could be read: %s", name, others, buffer_string(&cause));
    buffer_free(&cause);
    return false;
}

static bool try_reading(const struct import_request *request, const struct inputs *inputs,
                        struct builder_setup setup, struct text warnings, atomic_bool *asks_again,
                        struct error *err)
{
    setup.jobs = request->jobs ? MIN(request->jobs, WORKER_LIMIT) : workers_default();
    setup.cancel = request->cancel;
    struct job job = {
        .warnings = warnings,
        .asks_again = asks_again,
        .request = request,
        .inputs = inputs,
        .setup = &setup,
        .builder = builder_new(&setup, err),
        .teams = (unsigned)MIN(setup.jobs, inputs->files.count),
    };
    if (!job.builder)
        return false;
    job.reporter.request = request;
    job.reporter.builder = job.builder;
    for (size_t i = 0; !inputs->has_stream && i < inputs->files.count; i++)
        job.reporter.bytes_total += inputs->files.items[i].size;
    reporter_start(&job.reporter);

    add_sources(registry_catalog(builder_registry(job.builder)), inputs);
    bool ok = workers_run(job.teams, inputs->files.count, read_file, &job, err);
    if (ok)
        account_for_files(&job);
    ok = ok && builder_finish(job.builder, err) && check_something_was_read(&job, err);

    reporter_stop(&job.reporter);
    builder_free(job.builder);
    return ok;
}

bool read_into_store(const struct import_request *request, const struct inputs *inputs,
                     struct builder_setup setup, struct text warnings, struct error *err)
{
    atomic_bool asks_again = false;
    bool ok =
        try_reading(request, inputs, setup, warnings, inputs->has_stream ? NULL : &asks_again, err);
    if (!asks_again)
        return ok;
    if (truncate(setup.path, 0) != 0)
        return fail_as(err, ERROR_SYSTEM, "cannot write in %s: %s", setup.scratch_folder,
                       strerror(errno));
    return try_reading(request, inputs, setup, warnings, NULL, err);
}
