#include "commands.h"

#include "cli/common/console.h"
#include "cli/launch/child.h"
#include "cli/launch/installation.h"
#include "cli/launch/launcher.h"
#include "cli/launch/namer.h"
#include "cli/launch/record_folder.h"
#include "layup/base/file.h"
#include "record_viewer.h"

#include <inttypes.h>
#include <unistd.h>

struct recording {
    struct record_folder folder;
    enum mpi_kind mpi;
    unsigned left_out; /* a bit for each of record_parts */
    bool wants_viewer, records_mpi, lacks_namer, is_preloaded, has_library_path;
    ARRAY(const char *) words; /* they end in NULL */
    struct arena arena;
};

static bool prepend_to_variable(struct recording *recording, const char *name, const char *value)
{
    const char *before = getenv(name);
    if (before && *before)
        value = arena_printf(&recording->arena, "%s:%s", value, before);
    return setenv(name, value, true) == 0;
}

static bool preload(struct recording *recording, const char *library)
{
    /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. */
    recording->has_library_path = strchr(library, ' ');
    if (recording->has_library_path) {
        const char *name = path_last_part(library);
        struct text folder = {library, (size_t)(name - library)};
        if (!prepend_to_variable(recording, "LD_LIBRARY_PATH",
                                 arena_copy(&recording->arena, folder)))
            return false;
        library = name;
    }
    bool is_first = !recording->is_preloaded;
    recording->is_preloaded = true;
    /* A program built with AddressSanitizer would refuse to start after another library. */
    return prepend_to_variable(recording, "LD_PRELOAD", library) &&
           (!is_first ||
            prepend_to_variable(recording, "ASAN_OPTIONS", "verify_asan_link_order=0"));
}

static void insert_export(struct recording *recording, size_t at, const char *variable)
{
    ARRAY_RESERVE(&recording->words, recording->words.count + 2);
    const char **place = recording->words.items + at;
    memmove(place + 2, place, (recording->words.count - at) * sizeof *place);
    place[0] = "-x";
    place[1] = variable;
    recording->words.count += 2;
}

/* Where mpirun's options are out of reach, as in a script, it is told to start its daemons through
 * `env`, and the ranks inherit from them. Unlike Open MPI's lists of variables, that conflicts with
 * none of the script's options. The words pass through remote shells without quotes. */
static bool export_through_daemons(struct recording *recording, const char *const *variables)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789/._-+:,@";
    const char *agent = "env";
    for (; *variables; variables++) {
        const char *value = text_of(getenv(*variables)).data;
        if (value[strspn(value, plain)])
            return true;
        agent = arena_printf(&recording->arena, "%s %s=%s", agent, *variables, value);
    }
    const char *daemon = getenv("OMPI_MCA_orte_launch_agent");
    agent = arena_printf(&recording->arena, "%s %s", agent, daemon ? daemon : "orted");
    return setenv("OMPI_MCA_orte_launch_agent", agent, true) == 0;
}

/* Open MPI's mpirun gives other nodes only the variables that it is told to, for each of the
 * programs, which colons separate. It refuses -x beside a list in its own settings. */
static bool export_to_other_nodes(struct recording *recording)
{
    const char *variables[] = {RECORDING_FOLDER_VARIABLE, RECORDING_JOB_VARIABLE,
                               recording->is_preloaded ? "LD_PRELOAD" : NULL,
                               recording->has_library_path ? "LD_LIBRARY_PATH" : NULL, NULL};
    bool takes_options = mpi_of_launcher(recording->words.items[0]) == MPI_OPENMPI &&
                         !getenv("OMPI_MCA_mca_base_env_list");
    for (const char **word = recording->words.items; *word; word++)
        takes_options &= strcmp(*word, "mca_base_env_list") != 0;
    if (!takes_options)
        return recording->mpi == MPI_MPICH || export_through_daemons(recording, variables);
    for (size_t i = 0; recording->words.items[i]; i++)
        if (i == 0 || strcmp(recording->words.items[i], ":") == 0)
            for (const char **variable = variables; *variable; variable++)
                insert_export(recording, i + 1, *variable);
    return true;
}

static bool ask_for_recording(struct recording *recording)
{
    if (recording->mpi == MPI_UNKNOWN)
        recording->mpi = mpi_of_command(recording->words.items);
    bool has_mpi = recording->mpi != MPI_UNKNOWN && recording->mpi != MPI_NONE;
    const char *library = has_mpi ? mpi_library(recording->mpi, &recording->arena) : NULL;
    if (has_mpi && !library)
        console_warning("this layup was built without %s, so MPI calls are not recorded; install "
                        "that MPI's development files and build layup again",
                        mpi_kind_name(recording->mpi));
    recording->records_mpi = library != NULL;
    const char *job = arena_printf(&recording->arena, "%" PRIx64 "%s", recording->folder.note.job,
                                   has_mpi ? "+mpi" : "");
    const char *watcher = NULL;
    for (size_t i = 0; i < RECORD_PART_COUNT; i++)
        if (!(recording->left_out >> i & 1)) {
            job = arena_printf(&recording->arena, "%s+%s", job, record_parts[i]);
            watcher = installation_find("liblayup-watch.so", &recording->arena);
        }
    return setenv(RECORDING_FOLDER_VARIABLE, recording->folder.path, true) == 0 &&
           setenv(RECORDING_JOB_VARIABLE, job, true) == 0 &&
           (!watcher || preload(recording, watcher)) && (!library || preload(recording, library)) &&
           export_to_other_nodes(recording);
}

static const char *why_nothing(const struct recording *recording)
{
    if (recording->records_mpi)
        return "no process called MPI_Init through a shared MPI library, or could write to the "
               "folder; a statically linked MPI cannot be recorded";
    if (recording->mpi == MPI_UNKNOWN)
        return "the command shows no sign of MPI or threads, and made no call of <layup/record.h>; "
               "if it "
               "starts an MPI program, say --mpi mpich or --mpi openmpi";
    return "MPI calls were left out, and the program made no call of <layup/record.h>";
}

static const char *summarise(struct recording *recording, struct record_totals totals,
                             struct child_end end)
{
    const struct recording_header *note = &recording->folder.note;
    struct buffer line = {0};
    if (totals.files == 0)
        buffer_printf(&line, "nothing was recorded: %s", why_nothing(recording));
    else
        buffer_printf(&line, "recorded %s process%s for %s, in %s", format_count(totals.files).text,
                      totals.files == 1 ? "" : "es",
                      format_duration(note->last_time - note->clocks[0].time).text,
                      format_size(totals.bytes).text);
    if (totals.has_stacks && recording->lacks_namer)
        buffer_add_string(&line, ", without names or samples, which need libdw");
    else if (totals.has_stacks && !totals.has_samples && !(recording->left_out >> PART_SAMPLES & 1))
        buffer_add_string(&line, ", without samples (see kernel.perf_event_paranoid)");
    if (end.signal)
        buffer_printf(&line, "; the command was ended by signal %d (%s)", end.signal,
                      strsignal(end.signal));
    else if (end.status)
        buffer_printf(&line, "; the command exited with %d", end.status);
    const char *summary = arena_copy(&recording->arena, buffer_text(&line));
    buffer_free(&line);
    return summary;
}

static void advise(const struct recording *recording, struct record_totals totals)
{
    struct buffer line = {0};
    if (totals.files < totals.ranks)
        console_warning("only %zu of %zu ranks were recorded; every node must get LD_PRELOAD, and "
                        "see layup's libraries and the folder at the same paths",
                        totals.files, totals.ranks);
    if (totals.files) {
        const char *name = recording->folder.name;
        bool needs_dot = name[0] == '-' || command_named(name) || strcmp(name, "help") == 0;
        buffer_printf(&line, "to view it: layup %s", needs_dot ? "./" : "");
        buffer_add_shell_word(&line, name);
        console_error(buffer_string(&line));
    }
    buffer_free(&line);
}

static void note_time(void *context)
{
    struct record_folder *folder = context;
    if (folder)
        record_folder_note_time(folder);
}

/* Returns only if the command was not run. */
static bool record(struct recording *recording, const char *folder_name, struct error *err)
{
    struct record_folder *folder = &recording->folder;
    if (!record_folder_claim(folder, folder_name, &recording->arena, err)) {
        if (err->kind == ERROR_USAGE)
            return false;
        console_warning("%s; the command runs unrecorded", err->message);
        folder = NULL;
    }
    struct record_viewer viewer = folder && recording->wants_viewer
                                      ? record_viewer_start(folder->name, &recording->arena)
                                      : NO_RECORD_VIEWER;
    struct namer namer = folder ? namer_start(folder->path, &recording->arena) : (struct namer){0};
    if (folder && !ask_for_recording(recording)) {
        record_folder_close(folder);
        out_of_memory(); /* setenv() fails for no other reason */
    }

    struct child_end end = child_run(recording->words.items, viewer.log, note_time, folder);
    if (folder && !end.was_stopped)
        folder->note.failure = end.status;
    note_time(folder);
    recording->lacks_namer = !namer_finish(namer);
    struct record_totals totals = folder ? record_folder_close(folder) : (struct record_totals){0};
    const char *summary = folder ? summarise(recording, totals, end) : NULL;
    if (end.start_error)
        summary = arena_printf(&recording->arena, "cannot run %s: %s", recording->words.items[0],
                               strerror(end.start_error));
    record_viewer_finish(&viewer, end, summary, totals.files > 0);
    if (viewer.pid && folder && folder->is_new && !totals.files)
        rmdir(folder->path); /* unless it holds the command's output */
    if (summary)
        console_error(summary);
    advise(recording, totals);
    child_end_likewise(end);
}

/* The jobs of an array are independent, and `srun --pty` gives its one shell a task's variables. */
static bool is_one_of_many_tasks(void)
{
    unsigned task, count;
    struct error ignored;
    return !getenv("SLURM_ARRAY_TASK_ID") && !getenv("SLURM_PTY_PORT") &&
           launcher_task(&task, &count, &ignored) && count > 1;
}

bool record_command(const struct options *options, struct error *err)
{
    if (options->paths.count == 0)
        return fail_as(err, ERROR_USAGE,
                       "name a command to run, as in: layup record -- mpirun -n 4 ./app");
    if (is_one_of_many_tasks())
        return fail_as(err, ERROR_USAGE,
                       "one 'layup record' serves a whole job; put it before the launcher, as in: "
                       "layup record -- srun ./app");

    struct recording recording = {
        .mpi = options->mpi, .left_out = options->left_out, .wants_viewer = options->follow};
    for (size_t i = 0; i <= options->paths.count; i++)
        ARRAY_PUSH(&recording.words, i < options->paths.count ? options->paths.items[i] : NULL);
    bool ok = record(&recording, options->output, err);
    free(recording.words.items);
    arena_free(&recording.arena);
    return ok;
}
