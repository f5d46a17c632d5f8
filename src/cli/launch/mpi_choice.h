/* Which MPI a command uses, and where layup's library for it lies. */
#ifndef LAYUP_CLI_LAUNCH_MPI_CHOICE_H
#define LAYUP_CLI_LAUNCH_MPI_CHOICE_H
#include "layup/base/arena.h"

enum mpi_kind { MPI_UNKNOWN, MPI_NONE, MPI_MPICH, MPI_OPENMPI, MPI_KIND_COUNT };

const char *mpi_kind_name(enum mpi_kind kind); /* as --mpi takes it */

/* By the libraries that a program among the words needs; else by a launcher among them; else
 * unknown. The words end in NULL. A word such as the script of `sh -c` is searched too. */
enum mpi_kind mpi_of_command(const char *const *words);

/* The MPI whose launcher this word names, or unknown. */
enum mpi_kind mpi_of_launcher(const char *word);

/* The absolute path, found from layup's own, or NULL if it was not built. */
const char *mpi_library(enum mpi_kind kind, struct arena *arena);
#endif
