#include "cache_repair.h"

#include "layup/base/file.h"

static bool is_pipe_or_device(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

const char *find_pipe(const struct options *options)
{
    for (size_t i = 0; i < options->paths.count; i++) {
        const char *path = options->paths.items[i];
        if (strcmp(path, "-") == 0)
            return "The input";
        if (is_pipe_or_device(path))
            return path;
    }
    return NULL;
}

bool run_repairing_cache(const struct command *command, struct options *options, struct error *err)
{
    if (command->run(options, err))
        return true;
    if (err->kind != ERROR_DAMAGED || find_pipe(options) ||
        (options->output && output_is_direct(options->output)))
        return false;
    options->refresh = true;
    return command->run(options, err);
}
