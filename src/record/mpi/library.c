#include "symbols.h"
#if __has_include(<mpi.h>)
#include "library.h"
#include <string.h>

#ifdef OPEN_MPI
/* Its predefined handles are addresses of variables. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) ((type)find_variable(#variable))
static const char *const family[] = {"Open MPI"};
#else
/* These share MPICH's binary interface. */
static const char *const family[] = {"MPICH", "MVAPICH", "Intel(R) MPI",
                                     "MPI VERSION    : CRAY MPICH"};
#endif

struct library mpi;

static bool is_our_family(void)
{
    function get_version = find_function("PMPI_Get_library_version");
    if (!get_version)
        return false;
    /* A libmpi_abi has MPI 5's standard handles, whoever made it. */
    const char *file = code_around(get_version).file;
    if (file && strstr(file, "libmpi_abi"))
        return false;

    static char version[1 << 15]; /* more than any family's limit */
    int length = 0;
    if (((__typeof__(&PMPI_Get_library_version))get_version)(version, &length) != MPI_SUCCESS)
        return false;
    for (size_t i = 0; i < sizeof family / sizeof *family; i++)
        if (strncmp(version, family[i], strlen(family[i])) == 0)
            return true;
    return false;
}

bool library_load(void)
{
    if (!is_our_family())
        return false;
    bool has_all = true;
#define X(name)                                                    \
    mpi.name = (__typeof__(mpi.name))find_function("PMPI_" #name); \
    has_all &= mpi.name != NULL;
    LIBRARY_FUNCTIONS(X)
#undef X
    mpi.world = MPI_COMM_WORLD;
    mpi.no_communicator = MPI_COMM_NULL;
    mpi.byte = MPI_BYTE;
    mpi.no_type = MPI_DATATYPE_NULL;
    mpi.no_request = MPI_REQUEST_NULL;
    return has_all;
}

uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count <= 0 || !type || type == mpi.no_type || mpi.Type_size_x(type, &size) != MPI_SUCCESS)
        return 0;
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

bool has_class(int error, int class)
{
    int found = 0;
    return mpi.Error_class(error, &found) == MPI_SUCCESS && found == class;
}
#endif
