#include "mpi_choice.h"

#include "elf_needs.h"
#include "installation.h"
#include "layup/base/array.h"
#include "layup/base/file.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct sign {
    const char *start; /* of a file's name */
    enum mpi_kind kind;
};

/* libmpi.so.12 is the interface that MPICH shares with Intel MPI, MVAPICH and Cray's. */
static const struct sign libraries[] = {
    {"libmpich", MPI_MPICH},         {"libmpi.so.12", MPI_MPICH},
    {"libmpifort.so.12", MPI_MPICH}, {"libmpicxx.so.12", MPI_MPICH},
    {"libmpi.so.40", MPI_OPENMPI},   {"libmpi_mpifh.so", MPI_OPENMPI},
    {"libmpi_usempi", MPI_OPENMPI},  {"libmpi_cxx.so", MPI_OPENMPI},
};

static const struct sign launchers[] = {
    {"mpiexec.hydra", MPI_MPICH},
    {"mpiexec.gforker", MPI_MPICH},
    {"orterun", MPI_OPENMPI},
    {"prterun", MPI_OPENMPI},
};

const char *mpi_kind_name(enum mpi_kind kind)
{
    static const char *const names[] = {"auto", "none", "mpich", "openmpi"};
    return names[kind];
}

static enum mpi_kind kind_by_sign(const char *path, const struct sign *signs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts(text_of(path_last_part(path)), signs[i].start))
            return signs[i].kind;
    return MPI_UNKNOWN;
}

static bool is_program(const char *path, char *resolved)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 &&
           realpath(path, resolved);
}

/* As a shell would, and then, as launchers do, in this folder. Fills PATH_MAX bytes. */
static bool find_program(const char *word, char *resolved)
{
    for (struct text rest = text_of(getenv("PATH")); rest.size && !strchr(word, '/');) {
        char path[PATH_MAX];
        struct text folder = text_split(&rest, ':');
        snprintf(path, sizeof path, "%.*s%s%s", TEXT_ARGS(folder), folder.size ? "/" : "", word);
        if (is_program(path, resolved))
            return true;
    }
    return is_program(word, resolved);
}

static enum mpi_kind kind_by_needs(const char *path)
{
    struct names needs = {0};
    enum mpi_kind kind = MPI_UNKNOWN;
    elf_needs(path, &needs);
    for (size_t i = 0; i < needs.texts.count && !kind; i++)
        kind = kind_by_sign(needs.texts.items[i].data, libraries, COUNT_OF(libraries));
    names_free(&needs);
    return kind;
}

static enum mpi_kind mpi_of_program(const char *word)
{
    char path[PATH_MAX];
    return find_program(word, path) ? kind_by_needs(path) : MPI_UNKNOWN;
}

enum mpi_kind mpi_of_launcher(const char *word)
{
    char path[PATH_MAX];
    if (!find_program(word, path))
        return MPI_UNKNOWN;
    enum mpi_kind kind = kind_by_sign(path, launchers, COUNT_OF(launchers));
    const char *name = path_last_part(path);
    if (kind || !(text_is(text_of(name), "mpirun") || text_is(text_of(name), "mpiexec")))
        return kind;

    /* A launcher that is not a link is recognised by the programs beside it. */
    static const struct sign neighbours[] = {{"ompi_info", MPI_OPENMPI},
                                             {"mpiexec.hydra", MPI_MPICH}};
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        char beside[PATH_MAX];
        snprintf(beside, sizeof beside, "%.*s%s", (int)(name - path), path, neighbours[i].start);
        if (access(beside, X_OK) == 0)
            return neighbours[i].kind;
    }
    return MPI_UNKNOWN;
}

static enum mpi_kind first_among(const char *const *words, enum mpi_kind (*kind_of)(const char *))
{
    enum mpi_kind kind = MPI_UNKNOWN;
    for (; *words && !kind; words++) {
        kind = kind_of(*words);
        char *copy = require_memory(strdup(*words)), *rest = copy;
        for (const char *part; !kind && (part = strsep(&rest, " \t\n;&|()<>'\""));)
            if (*part && strcmp(part, *words) != 0)
                kind = kind_of(part);
        free(copy);
    }
    return kind;
}

enum mpi_kind mpi_of_command(const char *const *words)
{
    enum mpi_kind kind = first_among(words, mpi_of_program);
    return kind ? kind : first_among(words, mpi_of_launcher);
}

const char *mpi_library(enum mpi_kind kind, struct arena *arena)
{
    return installation_find(arena_printf(arena, "liblayup-mpi-%s.so", mpi_kind_name(kind)), arena);
}
