/* The process's MPI, as the wrappers use it for questions of their own. Nothing may name an MPI
 * function or a predefined handle directly, because no MPI is linked. */
#ifndef LAYUP_RECORD_MPI_LIBRARY_H
#define LAYUP_RECORD_MPI_LIBRARY_H
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#define LIBRARY_FUNCTIONS(X) \
    X(Comm_create_keyval) X(Comm_get_attr) X(Comm_group) X(Comm_rank) X(Comm_remote_group) \
    X(Comm_set_attr) X(Comm_size) X(Comm_test_inter) X(Error_class) X(Get_elements_x) \
    X(Group_free) X(Group_size) X(Group_translate_ranks) X(Query_thread) X(Test_cancelled) \
    X(Type_size_x)
// clang-format on

struct library {
#define X(name) __typeof__(PMPI_##name) *name; // NOLINT(bugprone-macro-parentheses)
    LIBRARY_FUNCTIONS(X)
#undef X
    MPI_Comm world, no_communicator;
    MPI_Datatype byte, no_type;
    MPI_Request no_request;
};

extern struct library mpi;

bool library_load(void); /* false unless the MPI is of the family that mpi.h is from */

/* 0 for arguments that MPI will refuse or ignore. */
uint64_t bytes_of(MPI_Count count, MPI_Datatype type);

bool has_class(int error, int class);
#endif
