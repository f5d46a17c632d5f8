/* layup completion bash|zsh|fish. */
#include "cli/commands/shells/shells.h"
#include "cli/common/console.h"

static const struct {
    const char *name;
    void (*write)(struct buffer *out);
} shells[] = {{"bash", shell_write_bash}, {"zsh", shell_write_zsh}, {"fish", shell_write_fish}};

const char *completion_choice(size_t index)
{
    return index < COUNT_OF(shells) ? shells[index].name : NULL;
}

bool completion_command(const struct options *options, struct error *err)
{
    size_t index;
    if (options->paths.count != 1)
        return fail_as(err, ERROR_USAGE, "name one shell, as in 'layup completion bash'");
    if (!choices_find(completion_choice, options->paths.items[0], &index, err))
        return false;
    struct buffer script = {0};
    shells[index].write(&script);
    bool ok = console_deliver(options, &script, err);
    buffer_free(&script);
    return ok;
}
