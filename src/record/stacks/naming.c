/* Follows the files of calls and samples, and adds a line to the file of names for each new place.
 * Its passes grow rarer. They give names to a job that still runs, or is killed along with us. */
#include "stacks.h"

#include <dirent.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_PAUSE_MS = 2000, LONGEST_PAUSE_MS = 256000, LAST_PASSES = 20, LAST_PAUSE_MS = 50 };

struct followed {
    off_t read;
    bool is_whole;
    size_t *modules, module_count; /* as places in the namer's */
};

struct known_module {
    uint64_t stamp;
    char *path; /* NULL once it has been opened */
    struct module *opened;
};

struct namer {
    FILE *out;
    struct pairs file_places, module_places, named;
    struct followed *files;
    struct known_module *modules;
};

static void add_module(struct namer *namer, struct followed *file, uint64_t stamp, const char *path)
{
    uint64_t *place = pairs_at(&namer->module_places, stamp, 0);
    if (!*place) {
        *place = namer->module_places.count;
        namer->modules = resize(namer->modules, *place, sizeof *namer->modules);
        namer->modules[*place] = (struct known_module){stamp, strdup(path), NULL};
    }
    file->modules = resize(file->modules, ++file->module_count, sizeof *file->modules);
    file->modules[file->module_count] = *place;
}

static void name_place(struct namer *namer, struct known_module *module, uint64_t offset)
{
    if ((*pairs_at(&namer->named, module->stamp, offset))++)
        return;
    if (module->path && module->stamp && module_stamp(module->path) == module->stamp)
        module->opened = module_open(module->path);
    free(module->path);
    module->path = NULL;
    if (!module->opened || !(namer->out || (namer->out = fopen(STACKS_NAMES_FILE, "a"))))
        return;
    fprintf(namer->out, "%" PRIx64 "\t%" PRIx64, module->stamp, offset);
    module_describe(module->opened, offset, namer->out);
    fputc('\n', namer->out);
}

static void read_line(struct namer *namer, struct followed *file, char *line)
{
    char *at = line + 1;
    file->is_whole = line[0] == 'e';
    if (line[0] != 'm' && line[0] != 'f')
        return;
    uint64_t first = strtoull(at, &at, 16);
    if (line[0] == 'm') {
        add_module(namer, file, first, at + (*at == ' '));
        return;
    }
    uint64_t module = strtoull(at, &at, 16), offset = strtoull(at, &at, 16);
    if (module >= 1 && module <= file->module_count)
        name_place(namer, &namer->modules[file->modules[module]], offset);
}

static struct followed *follow(struct namer *namer, const struct dirent *entry)
{
    uint64_t *place = pairs_at(&namer->file_places, entry->d_ino, 0);
    if (!*place) {
        *place = namer->file_places.count;
        namer->files = resize(namer->files, *place, sizeof *namer->files);
        namer->files[*place] = (struct followed){0};
    }
    struct followed *file = &namer->files[*place];
    FILE *in = file->is_whole ? NULL : fopen(entry->d_name, "r");
    if (!in)
        return file;
    char *line = NULL;
    size_t room = 0;
    fseeko(in, file->read, SEEK_SET);
    for (ssize_t size; (size = getline(&line, &room, in)) > 1 && line[size - 1] == '\n';
         file->read += size) {
        line[size - 1] = '\0';
        read_line(namer, file, line);
    }
    free(line);
    fclose(in);
    return file;
}

/* Returns whether every sampler has finished. */
static bool make_pass(struct namer *namer, const char *folder)
{
    bool is_whole = true;
    DIR *stream = chdir(folder) == 0 ? opendir(".") : NULL;
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        const char *ending = strrchr(entry->d_name, '.');
        if (ending && strcmp(ending, STACKS_CALLS_ENDING) == 0)
            follow(namer, entry);
        else if (ending && strcmp(ending, STACKS_SAMPLES_ENDING) == 0)
            is_whole &= follow(namer, entry)->is_whole;
    }
    if (stream)
        closedir(stream);
    if (namer->out)
        fflush(namer->out);
    return is_whole;
}

int name_frames(const char *folder)
{
    static struct namer namer;
    struct pollfd end = {STDIN_FILENO, POLLIN, 0};
    for (int pause = FIRST_PAUSE_MS; poll(&end, 1, pause) == 0;
         pause *= 1 + (pause < LONGEST_PAUSE_MS))
        make_pass(&namer, folder);
    for (int i = 0; !make_pass(&namer, folder) && i < LAST_PASSES; i++)
        poll(NULL, 0, LAST_PAUSE_MS);
    return 0;
}
