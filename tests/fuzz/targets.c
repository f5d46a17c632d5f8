/* The list of targets, and the files that they work in. */
#include "fuzzing.h"

#include "support/testing.h"

#include "layup/base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { FEW = 40, MANY = 300 };

const struct fuzz_target fuzz_targets[] = {
    {"chrome", fuzz_reader, MANY},       {"clog2", fuzz_reader, MANY},
    {"csv", fuzz_reader, MANY},          {"irlog", fuzz_reader, MANY},
    {"nsys", fuzz_nsys, MANY},           {"otf2", fuzz_otf2, MANY},
    {"paje", fuzz_reader, MANY},         {"recording", fuzz_reader, MANY},
    {"rlog", fuzz_reader, MANY},         {"sched", fuzz_reader, MANY},
    {"slog1", fuzz_reader, MANY},        {"slog2", fuzz_reader, MANY},
    {"stats", fuzz_reader, MANY},        {"warps", fuzz_reader, MANY},
    {"paraver", fuzz_paraver, MANY},     {"perf", fuzz_reader, MANY},
    {"rocpd", fuzz_reader, MANY},        {"perfetto", fuzz_reader, MANY},
    {"xplane", fuzz_reader, MANY},       {"files", fuzz_files, FEW},
    {"events", fuzz_events, FEW},        {"layup", fuzz_layup, FEW},
    {"forged", fuzz_forged, FEW},        {"theme", fuzz_theme, MANY},
    {"settings", fuzz_settings, MANY},   {"marks", fuzz_marks, MANY},
    {"arguments", fuzz_arguments, MANY},
};
const size_t fuzz_target_count = COUNT_OF(fuzz_targets);

_Noreturn void rule_broken(const char *file, int line, const char *rule, const char *detail)
{
    fprintf(stderr, "%s:%d: not true: %s %s\n", file, line, rule, detail);
    abort();
}

const char *fresh_path(const char *name)
{
    /* scratch_path() keeps each string that it gives, which millions of calls cannot afford. */
    static struct names known;
    static ARRAY(const char *) paths;
    uint32_t id = names_add(&known, text_of(name));
    if (id == paths.count)
        ARRAY_PUSH(&paths, scratch_path(name));
    unlink(paths.items[id]);
    return paths.items[id];
}

const char *fresh_file(const char *name, struct text content)
{
    const char *path = fresh_path(name);
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    insist(fd >= 0 && write_fully(fd, content.data, content.size));
    close(fd);
    return path;
}

struct text take_file(struct text *input)
{
    static const char separator[] = "<next>";
    const char *end = text_find(*input, separator);
    struct text file = {input->data, end ? (size_t)(end - input->data) : input->size};
    *input = text_after(*input, file.size + strlen(separator));
    return file;
}

const char *base_trace_path(void)
{
    enum { SIZE_AT_MOST = 1 << 20 };
    static const char *path;
    if (path)
        return path;
    struct error err;
    struct input *packed =
        input_open(source_path("tests/fuzz/base.layup.gz"), (struct input_watch){0}, &err);
    insist_ok(packed, &err);
    path = fresh_file("base.layup", input_peek(packed, SIZE_AT_MOST));
    input_close(packed);
    return path;
}
