#include "support/testing.h"

#include "layup/base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static struct arena kept;
static const char *scratch_folder;
static pid_t scratch_owner;

_Noreturn void test_stop(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_contains(const char *file, int line, const char *haystack, const char *needle)
{
    if (!strstr(haystack, needle))
        test_stop(file, line, "\"%s\" is not in:\n%s", needle, haystack);
}

static const char *keep(struct buffer *buffer)
{
    const char *copy = arena_copy(&kept, buffer_text(buffer));
    buffer_free(buffer);
    return copy;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        const char *base = getenv("TMPDIR");
        scratch_folder =
            mkdtemp((char *)arena_printf(&kept, "%s/layup-test-XXXXXX", base ? base : "/tmp"));
        require(scratch_folder);
        scratch_owner = getpid();
        atexit(remove_scratch);
        setenv("LAYUP_CACHE_DIR", scratch_path("cache"), 1);
        setenv("XDG_CONFIG_HOME", scratch_path("config"), 1);
        setenv("XDG_DATA_HOME", scratch_path("data"), 1);
        setenv("XDG_STATE_HOME", scratch_path("state"), 1);
        setenv("TMPDIR", scratch_folder, 1); /* the spare cache is there */
        setenv("LAYUP", LAYUP_PROGRAM, 1);
    }
    return arena_printf(&kept, "%s/%s", scratch_folder, name);
}

const char *scratch_file(const char *name, struct text content)
{
    const char *path = scratch_path(name);
    /* A new file, since overwriting makes some file systems flush to disk. */
    unlink(path);
    struct error err;
    require_ok(file_save(path, content, &err), &err);
    return path;
}

const char *source_path(const char *relative)
{
    return arena_printf(&kept, "%s/%s", LAYUP_SOURCE_DIR, relative);
}

struct text file_content(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        test_stop(__FILE__, __LINE__, "cannot open %s", path);
    struct buffer content = {0};
    char bytes[4096];
    for (size_t got; (got = fread(bytes, 1, sizeof bytes, file)) > 0;)
        buffer_add(&content, bytes, got);
    fclose(file);
    size_t size = content.size;
    return (struct text){keep(&content), size};
}

uint64_t random_next(uint64_t *seed)
{
    return hash_number(hash_number(++*seed, 0), 0);
}

uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    return random_next(seed) % limit;
}

struct store *open_trace_with(struct import_request request, struct error *err)
{
    scratch_path("");
    request.refresh = true;
    return import_open(&request, err);
}

struct store *open_trace(const char *path)
{
    struct error err;
    struct store *store = open_trace_with((struct import_request){&path, 1}, &err);
    require_ok(store, &err);
    return store;
}

struct store *open_content(struct text content)
{
    return open_trace(scratch_file("trace", content));
}

const char *refusal_of(struct text content)
{
    const char *path = scratch_file("trace", content);
    struct error err;
    require(!open_trace_with((struct import_request){&path, 1}, &err));
    return arena_copy(&kept, text_of(err.message));
}

const char *warnings_of(const struct store *store)
{
    const struct trace *trace = store_trace(store);
    struct buffer all = {0};
    for (size_t i = 0; i < trace->warning_count; i++)
        buffer_printf(&all, "%s\n", trace->warnings[i]);
    return keep(&all);
}

struct listing {
    const struct trace *trace;
    const struct thread *thread;
    struct buffer text;
};

static bool list_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct listing *listing = context;
    const struct trace *trace = listing->trace;
    for (size_t i = 0; i < count; i++)
        buffer_printf(&listing->text, "%s:%s %s %" PRId64 " %" PRId64 "\n",
                      trace->ranks[listing->thread->rank].label, listing->thread->label,
                      trace->states[trace_state_of(trace, intervals[i].kind)].name,
                      intervals[i].begin, intervals[i].end);
    return true;
}

const char *intervals_of(struct store *store)
{
    struct listing listing = {store_trace(store)};
    struct error err;
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(reader, &err);
    for (uint32_t i = 0; i < listing.trace->thread_count; i++) {
        listing.thread = &listing.trace->threads[i];
        struct scan scan = {i, {0, listing.trace->span}};
        require_ok(store_scan(reader, &scan, list_intervals, &listing, &err), &err);
    }
    store_give_back(reader);
    return keep(&listing.text);
}

static void redirect(int fd, const char *path, int flags)
{
    int opened = open(path, flags, 0600);
    if (opened < 0 || dup2(opened, fd) < 0)
        _exit(126);
    close(opened);
}

static struct outcome run(const char *const *words)
{
    const char *out = scratch_path(".out"), *errors = scratch_path(".errors");
    unlink(out);
    unlink(errors);
    pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
        redirect(STDOUT_FILENO, out, O_WRONLY | O_CREAT);
        redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT);
        if (chdir(scratch_folder) == 0)
            execvp(words[0], (char *const *)words);
        _exit(127);
    }
    int status;
    require(waitpid(child, &status, 0) == child);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            file_content(out).data, file_content(errors).data};
}

struct outcome run_layup(const char *const *arguments)
{
    const char *words[64] = {LAYUP_PROGRAM};
    for (size_t i = 0; arguments[i]; i++) {
        require(i + 2 < COUNT_OF(words));
        words[i + 1] = arguments[i];
    }
    return run(words);
}

struct outcome run_shell(const char *format, ...)
{
    char command[8192];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    require(size < (int)sizeof command);
    return run((const char *const[]){"bash", "-c", command, NULL});
}
