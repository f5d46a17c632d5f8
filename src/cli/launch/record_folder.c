#include "record_folder.h"

#include "layup/base/file.h"
#include "layup/record/stacks.h"
#include "layup/record/wall_clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_NAME "layup-run"

static struct record_totals count_files(const char *folder)
{
    struct record_totals totals = {0};
    DIR *stream = opendir(folder);
    if (!stream)
        return totals;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        struct stat status;
        if (!text_ends(text_of(entry->d_name), RECORDING_ENDING) ||
            strcmp(entry->d_name, RECORDING_JOB_FILE) == 0 ||
            fstatat(dirfd(stream), entry->d_name, &status, 0) != 0)
            continue;
        totals.files++;
        totals.bytes += (uint64_t)status.st_size;
    }
    closedir(stream);
    return totals;
}

static bool make_folder(struct record_folder *folder, struct arena *arena, struct error *err)
{
    if (folder->name) {
        folder->is_new = access(folder->name, F_OK) != 0;
        return folder_make(folder->name, 0777, err);
    }
    folder->name = USUAL_NAME;
    for (unsigned number = 2; mkdir(folder->name, 0777) != 0; number++) {
        if (errno != EEXIST)
            return fail(err, "cannot make the folder %s: %s", folder->name, strerror(errno));
        folder->name = arena_printf(arena, USUAL_NAME "-%u", number);
    }
    folder->is_new = true;
    return true;
}

static bool write_note(struct record_folder *folder)
{
    folder->note.last_time = read_clock(CLOCK_MONOTONIC);
    return write_fully_at(folder->note_fd, &folder->note, sizeof folder->note, 0);
}

static bool start_note(struct record_folder *folder)
{
    struct recording_header *note = &folder->note;
    *note = (struct recording_header){
        .version = RECORDING_VERSION,
        .flags = RECORDING_IS_JOB,
        .size = sizeof *note,
        .pid = getpid(),
        .rank = -1,
        .clocks = {measure_wall_clock()},
    };
    memcpy(note->magic, RECORDING_MAGIC, sizeof note->magic);
    gethostname(note->node, sizeof note->node - 1);
    note->job = text_hash((struct text){(const char *)note, sizeof *note}, 0) | 1;
    return write_note(folder);
}

bool record_folder_claim(struct record_folder *folder, const char *name, struct arena *arena,
                         struct error *err)
{
    *folder = (struct record_folder){.name = name, .note_fd = -1};
    char path[PATH_MAX];
    if (!make_folder(folder, arena, err))
        return false;
    if (!realpath(folder->name, path))
        return fail(err, "cannot find the folder %s: %s", folder->name, strerror(errno));
    folder->path = arena_copy(arena, text_of(path));

    bool is_taken = count_files(path).files > 0;
    if (!is_taken)
        folder->note_fd = open(arena_printf(arena, "%s/" RECORDING_JOB_FILE, path),
                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (is_taken || (folder->note_fd < 0 && errno == EEXIST))
        return fail_as(err, ERROR_USAGE,
                       "%s already holds a recording; remove it, or name another folder with -o",
                       folder->name);
    if (folder->note_fd >= 0 && start_note(folder))
        return true;
    fail(err, "cannot write into %s: %s", folder->name, strerror(errno));
    if (folder->note_fd >= 0)
        record_folder_close(folder);
    return false;
}

void record_folder_note_time(struct record_folder *folder)
{
    write_note(folder); /* if it fails, the earlier time stands */
}

/* Returns the number of ranks in all MPI worlds: the link of each starts with its size. */
static size_t remove_world_links(const char *folder)
{
    size_t ranks = 0;
    DIR *stream = opendir(folder);
    if (!stream)
        return 0;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        char size[16] = "";
        if (!text_starts(text_of(entry->d_name), RECORDING_WORLD_PREFIX))
            continue;
        if (readlinkat(dirfd(stream), entry->d_name, size, sizeof size - 1) > 0)
            ranks += strtoul(size, NULL, 10);
        unlinkat(dirfd(stream), entry->d_name, 0);
    }
    closedir(stream);
    return ranks;
}

static void count_stacks(const char *folder, struct record_totals *totals)
{
    char *path = path_join(folder, STACKS_FOLDER);
    DIR *stream = opendir(path);
    free(path);
    totals->has_stacks = stream != NULL;
    if (!stream)
        return;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        struct stat status;
        totals->has_samples |= text_ends(text_of(entry->d_name), STACKS_SAMPLES_ENDING);
        if (fstatat(dirfd(stream), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            totals->bytes += (uint64_t)status.st_size;
    }
    closedir(stream);
}

struct record_totals record_folder_close(struct record_folder *folder)
{
    close(folder->note_fd);
    struct record_totals totals = count_files(folder->path);
    count_stacks(folder->path, &totals);
    totals.ranks = remove_world_links(folder->path);
    char *note = totals.files ? NULL : path_join(folder->path, RECORDING_JOB_FILE);
    if (note && unlink(note) == 0 && folder->is_new)
        rmdir(folder->path);
    free(note);
    return totals;
}
