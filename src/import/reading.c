#include "reading.h"

#include "layup/base/file.h"
#include "layup/base/workers.h"

#include <errno.h>
#include <unistd.h>

/* A folder's file that is of no use is passed over: in silence if it is no trace at all. */
static bool run_reader(const struct filling *filling, const struct reading *reading,
                       bool may_pass_over, struct error *err)
{
    const struct format *format = format_recognise(reading, err);
    if (format) {
        if (format->needs_end && filling->inputs->byte_limit)
            return fail(err, "its start alone is of no use");
        if (format->needs_seek && !input_spool(reading->input, filling->setup->scratch_folder, err))
            return false;
        sink_set_format(reading->sinks[0], format->name);
        if (format_read(format, reading, err))
            return true;
    }
    if (err->kind == ERROR_SYSTEM)
        return false;
    if (may_pass_over && err->kind != ERROR_UNKNOWN_FORMAT)
        sink_warn(reading->sinks[0], AT_NOWHERE, 0, "passed over: %s", err->message);
    return may_pass_over;
}

static bool read_input(const struct filling *filling, const struct input_file *file,
                       const struct reading *reading, struct error *err)
{
    /* A process that was killed early leaves an empty file among the good ones. */
    bool has_company = filling->inputs->files.count > 1 || filling->inputs->is_divided;
    if (has_company && input_peek(reading->input, 1).size == 0 && !input_problem(reading->input)) {
        sink_warn(reading->sinks[0], AT_NOWHERE, 0, "the file is empty");
        return true;
    }
    bool ok = run_reader(filling, reading, has_company && file->is_found, err);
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

bool filling_open(struct filling *filling, struct reading *reading, uint64_t byte_limit,
                  struct error *err)
{
    struct input_watch watch = {filling->request->cancel, &filling->reporter.bytes_read,
                                byte_limit};
    reading->input = input_open(reading->path, watch, err);
    return reading->input != NULL;
}

static bool read_file(struct filling *filling, size_t file, struct reading *reading,
                      struct error *err)
{
    return filling_open(filling, reading, filling->inputs->byte_limit, err) &&
           read_input(filling, &filling->inputs->files.items[file], reading, err);
}

struct pass {
    struct filling *filling;
    file_task *task;
    unsigned teams; /* each reads one file at a time, with its share of the sinks */
};

static bool run_file_task(void *context, unsigned team, size_t index, struct error *err)
{
    const struct pass *pass = context;
    struct filling *filling = pass->filling;
    const struct input_file *file = &filling->inputs->files.items[index];
    unsigned first_sink = team * filling->setup->jobs / pass->teams;
    struct reading reading = {
        .path = file->given,
        .options = &filling->request->reading,
        .scratch_folder = filling->setup->scratch_folder,
        .sinks = builder_sinks(filling->builder) + first_sink,
        .sink_count = (team + 1) * filling->setup->jobs / pass->teams - first_sink,
        .shard = filling->setup->shard.number,
        .shard_count = MAX(filling->setup->shard.count, 1),
        .asks_again = filling->asks_again,
    };
    for (unsigned i = 0; i < reading.sink_count; i++)
        sink_set_source(reading.sinks[i], (uint32_t)index);
    bool ok = pass->task(filling, index, &reading, err);
    for (unsigned i = 0; i < reading.sink_count; i++)
        sink_set_source(reading.sinks[i], NO_ID);
    if (!ok && reading.input)
        error_prefix(err, "%s: ", strcmp(file->given, "-") == 0 ? file->path : file->given);
    input_close(reading.input);
    return registry_check(builder_registry(filling->builder), err) && ok;
}

bool filling_each_file(struct filling *filling, file_task *task, struct error *err)
{
    size_t count = filling->inputs->files.count;
    struct pass pass = {filling, task, (unsigned)MIN(filling->setup->jobs, count)};
    return workers_run(pass.teams, count, run_file_task, &pass, err);
}

struct builder *builder_for(const struct import_request *request, const struct inputs *inputs,
                            struct builder_setup *setup, struct error *err)
{
    setup->jobs = request->jobs ? MIN(request->jobs, WORKER_LIMIT) : workers_default();
    setup->cancel = request->cancel;
    struct builder *builder = builder_new(setup, err);
    for (size_t i = 0; builder && i < inputs->files.count; i++) {
        struct catalog_source source = {
            .path = inputs->files.items[i].path,
            .format = "",
            .rank = NO_RANK,
            .node = "",
            .last_time = -TIME_LIMIT,
        };
        ARRAY_PUSH(&builder_catalog(builder)->sources, source);
    }
    return builder;
}

/* Warns of the files that gave nothing, and takes the format from those that are no traces. */
static void account_for_files(const struct filling *filling)
{
    struct catalog *catalog = builder_catalog(filling->builder);
    struct sink *sink = builder_sinks(filling->builder)[0];
    bool *has_warning = xcalloc(catalog->sources.count, sizeof *has_warning);
    for (size_t i = 0; i < catalog->warnings.count; i++)
        has_warning[catalog->warnings.items[i].source] = true;

    size_t passed_over = 0;
    const char *first = NULL;
    for (uint32_t i = 0; i < catalog->sources.count; i++) {
        struct catalog_source *source = &catalog->sources.items[i];
        if (source->event_count || filling->inputs->files.items[i].is_archive)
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
}

static bool check_something_was_read(const struct filling *filling, struct error *err)
{
    const struct catalog *catalog = builder_catalog(filling->builder);
    for (size_t i = 0; i < catalog->threads.count; i++)
        if (catalog->threads.items[i].interval_count)
            return true;
    if (catalog->tables.count || filling->inputs->is_divided)
        return true;

    const char *name = filling->request->paths[0];
    const char *others = filling->request->path_count > 1 ? " and the other files" : "";
    if (strcmp(name, "-") == 0)
        name = "standard input";
    if (catalog->warnings.count == 0 && filling->inputs->warnings.size)
        return fail(err, "%s%s: no interval could be read: %s", name, others,
                    filling->inputs->warnings.data);
    if (catalog->warnings.count == 0)
        return fail(err, "%s%s: no interval to show; check that the program recorded any", name,
                    others);
    struct buffer cause = {0};
    const struct catalog_warning *first = &catalog->warnings.items[0];
    if (filling->inputs->files.count > 1 && first->source != NO_ID)
        buffer_printf(&cause, "%s: ", path_last_part(catalog->sources.items[first->source].path));
    catalog_word_warning(first, &cause);
    fail(err, "%s%s: no interval could be read: %s", name, others, buffer_string(&cause));
    buffer_free(&cause);
    return false;
}

void filling_start(struct filling *filling)
{
    filling->reporter = (struct reporter){.request = filling->request, .builder = filling->builder};
    for (size_t i = 0; !filling->inputs->has_stream && i < filling->inputs->files.count; i++)
        filling->reporter.bytes_total += filling->inputs->files.items[i].size;
    reporter_start(&filling->reporter);
}

void filling_stop(struct filling *filling)
{
    reporter_stop(&filling->reporter);
}

bool filling_finish(struct filling *filling, struct text warnings, struct error *err)
{
    account_for_files(filling);
    while (warnings.size)
        sink_warn(builder_sinks(filling->builder)[0], AT_NOWHERE, 0, "%s",
                  text_split(&warnings, '\0').data);
    catalog_share_job_ends(builder_catalog(filling->builder));
    return builder_finish(filling->builder, err) && check_something_was_read(filling, err);
}

static bool try_reading(const struct import_request *request, const struct inputs *inputs,
                        struct builder_setup setup, struct text warnings, atomic_bool *asks_again,
                        struct error *err)
{
    if (truncate(setup.path, 0) != 0 && errno != ENOENT)
        return fail_as(err, ERROR_SYSTEM, "cannot write in %s: %s", setup.scratch_folder,
                       strerror(errno));
    struct builder *builder = builder_for(request, inputs, &setup, err);
    if (!builder)
        return false;
    struct filling filling = {request, inputs, &setup, builder, .asks_again = asks_again};
    filling_start(&filling);
    bool ok =
        filling_each_file(&filling, read_file, err) && filling_finish(&filling, warnings, err);
    filling_stop(&filling);
    builder_free(builder);
    return ok;
}

bool read_into_store(const struct import_request *request, const struct inputs *inputs,
                     struct builder_setup setup, struct text warnings, struct error *err)
{
    atomic_bool asks_again = false;
    bool ok =
        try_reading(request, inputs, setup, warnings, inputs->has_stream ? NULL : &asks_again, err);
    return asks_again ? try_reading(request, inputs, setup, warnings, NULL, err) : ok;
}
