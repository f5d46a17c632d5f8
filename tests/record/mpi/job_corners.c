/* Less usual parts of MPI, each on two ranks. Messages that could be mistaken for each other have
 * the same tag and different lengths, and arrive in another order than they were sent. */
#include <setjmp.h>
#if __has_include(<mpi.h>)
#include "job.h"
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the calls that make requests
static char *own_program;

static void receive(int from, int tag, MPI_Comm comm)
{
    int data[ROOM];
    MPI(Recv, data, ROOM, MPI_INT, from, tag, comm, MPI_STATUS_IGNORE);
    arrived(data);
}

/* The second message has the greater length and the shorter flight. */
static void cross(MPI_Comm first, MPI_Comm second, int peer)
{
    if (rank == 0) {
        MPI(Send, PARCEL(70, 3, peer, first));
        MPI(Send, PARCEL(70, 4, peer, second));
    } else {
        receive(0, 70, second);
        receive(0, 70, first);
    }
}

static void buffered(void)
{
    enum { LENGTH = 50000, TIMES = 4 };
    static int data[LENGTH] = {0, 71, LENGTH}, buffer[(TIMES + 1) * LENGTH];
    MPI_Request request;
    if (rank == 0) {
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI(Bsend_init, data, LENGTH, MPI_INT, 1, 71, WORLD, &request);
        for (int i = 0; i < TIMES; i++) {
            MPI(Start, &request);
            MPI(Wait, &request, MPI_STATUS_IGNORE);
        }
        MPI(Request_free, &request);
    }
    MPI(Barrier, WORLD);
    for (int i = 0; rank == 1 && i < TIMES; i++) {
        MPI(Recv, data, LENGTH, MPI_INT, 0, 71, WORLD, MPI_STATUS_IGNORE);
        arrived(data);
    }
}

static void many_requests(void)
{
    enum { COUNT = 200 };
    static int data[COUNT][ROOM];
    MPI_Request requests[COUNT];
    for (int i = 0; i < COUNT; i++)
        MPI(Irecv, data[i], ROOM, MPI_INT, 1 - rank, i % 7, WORLD, &requests[i]);
    for (int i = 0; i < COUNT; i++)
        MPI(Send, PARCEL(i % 7, 3 + i % 50, 1 - rank, WORLD));
    for (int i = 0, index; i < COUNT; i++) {
        MPI(Waitany, COUNT, requests, &index, MPI_STATUS_IGNORE);
        arrived(data[index]);
    }
}

static jmp_buf after_error;

static void jump(MPI_Comm *comm, int *error, ...) // NOLINT(readability-non-const-parameter)
{
    longjmp(after_error, 1);
}

/* One send fails, and one receive takes a message that is too long for it. */
static void jumps(void)
{
    int data[ROOM];
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(after_error))
        MPI(Send, PARCEL(72, 3, 99, WORLD));
    usleep(100000);
    if (rank == 0) {
        MPI(Send, PARCEL(72, 5, 1, WORLD));
        MPI(Send, PARCEL(72, 6, 1, WORLD));
        return;
    }
    if (!setjmp(after_error))
        MPI(Recv, data, 3, MPI_INT, 0, 72, WORLD, MPI_STATUS_IGNORE);
    account("message 0 1 72 20");
    receive(0, 72, WORLD);
}

/* Nobody learns which message the freed receive takes. Tag 74 is not in doubt. */
static void freed_wildcard(void)
{
    static int lost[ROOM];
    MPI_Request request;
    if (rank == 0) {
        MPI(Send, PARCEL(73, 3, 1, WORLD));
        MPI(Send, PARCEL(73, 4, 1, WORLD));
        MPI(Send, PARCEL(74, 5, 1, WORLD));
        return;
    }
    MPI(Irecv, lost, ROOM, MPI_INT, MPI_ANY_SOURCE, 73, WORLD, &request);
    MPI(Request_free, &request);
    receive(0, 73, WORLD);
    receive(0, 74, WORLD);
}

/* The parents' message is sent before the children's, and received after it. */
static void spawn(void)
{
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (rank % 2 == 0)
        MPI(Send, PARCEL(70, 3 + rank, 1, WORLD));
    if (rank < 2)
        MPI(Comm_spawn, own_program, (char *[]){"spawn", NULL}, 2, MPI_INFO_NULL, 0, WORLD, &others,
            MPI_ERRCODES_IGNORE);
    if (rank == 3)
        receive(0, 70, WORLD);
    MPI(Barrier, others);
    if (rank == 1)
        receive(0, 70, WORLD);
    MPI(Comm_disconnect, &others);
}

static void connections(void)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm links[2];
    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    MPI(Bcast, port, sizeof port, MPI_CHAR, 0, WORLD);
    for (int i = 0; i < 2; i++) {
        if (rank == 0)
            MPI(Comm_accept, port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &links[i]);
        else
            MPI(Comm_connect, port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &links[i]);
    }
    cross(links[0], links[1], 0);
    for (int i = 0; i < 2; i++)
        MPI(Comm_disconnect, &links[i]);
}

/* Long enough for a clock to drift far more than a message takes. */
static void slow_rounds(void)
{
    for (int i = 0; i < 100; i++) {
        if (rank == i % 2)
            MPI(Send, PARCEL(75, 3, 1 - rank, WORLD));
        else
            receive(1 - rank, 75, WORLD);
        usleep(5000);
    }
}

#if MPI_VERSION >= 4
static void from_groups(void)
{
    MPI_Group all, own, other;
    MPI_Comm made[2];
    MPI_Request request;
    MPI_Comm_group(WORLD, &all);
    for (int i = 0; i < 2; i++)
        MPI(Comm_create_from_group, all, "same", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made[i]);
    cross(made[0], made[1], 1);

    MPI_Group_incl(all, 1, &rank, &own);
    MPI_Group_excl(all, 1, &rank, &other);
    for (int i = 0; i < 2; i++)
        MPI(Intercomm_create_from_groups, own, 0, other, 0, i ? "one" : "two", MPI_INFO_NULL,
            MPI_ERRORS_ARE_FATAL, &made[i]);
    cross(made[0], made[1], 0);

    for (int i = 0; i < 2; i++) {
        MPI(Comm_idup_with_info, WORLD, MPI_INFO_NULL, &made[i], &request);
        MPI(Wait, &request, MPI_STATUS_IGNORE);
    }
    cross(made[0], made[1], 1);
}

/* The plain message is sent first and received last. */
static void partitioned(void)
{
    int data[ROOM];
    MPI_Request request;
    if (rank == 0) {
        MPI(Send, PARCEL(70, 3, 1, WORLD));
        MPI(Psend_init, parcel(70, 8), 2, 4, MPI_INT, 1, 70, WORLD, MPI_INFO_NULL, &request);
    } else {
        MPI(Precv_init, data, 2, 4, MPI_INT, 0, 70, WORLD, MPI_INFO_NULL, &request);
    }
    MPI(Start, &request);
    if (rank == 0)
        MPI_Pready_range(0, 1, request);
    MPI(Wait, &request, MPI_STATUS_IGNORE);
    MPI(Request_free, &request);
    if (rank == 1) {
        arrived(data);
        receive(0, 70, WORLD);
    }
}

#define MPI_LARGE(name, ...) (account("call %d MPI_" #name, rank), MPI_##name##_c(__VA_ARGS__))

static void large_counts(void)
{
    int *base, sum;
    MPI_Win windows[3];
    MPI_Request request;
    MPI_LARGE(Win_allocate, ROOM, 1, MPI_INFO_NULL, WORLD, &base, &windows[0]);
    MPI_LARGE(Win_allocate_shared, ROOM, 1, MPI_INFO_NULL, WORLD, &base, &windows[1]);
    MPI_LARGE(Win_create, parcel(0, 3), ROOM, 1, MPI_INFO_NULL, WORLD, &windows[2]);
    for (int i = 0; i < 3; i++) {
        MPI(Win_fence, 0, windows[i]);
        MPI_LARGE(Put, &rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, windows[i]);
        MPI_LARGE(Put, &rank, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, windows[i]);
        MPI(Win_fence, 0, windows[i]);
        MPI(Win_free, &windows[i]);
    }
    MPI_LARGE(Allreduce_init, &rank, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    MPI(Start, &request);
    MPI(Wait, &request, MPI_STATUS_IGNORE);
    MPI(Request_free, &request);
    CHECK(sum == 1);
}

static void mpi_4(void)
{
    from_groups();
    partitioned();
    large_counts();
}
#endif

bool play_corner(const char *mode, char *program)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } corners[] = {
        {"buffered", buffered},
        {"many-requests", many_requests},
        {"jumps", jumps},
        {"freed-wildcard", freed_wildcard},
        {"spawn", spawn},
        {"connections", connections},
        {"slow-rounds", slow_rounds},
#if MPI_VERSION >= 4
        {"mpi-4", mpi_4},
#endif
    };
    own_program = program;
    for (size_t i = 0; i < sizeof corners / sizeof *corners; i++) {
        if (strcmp(mode, corners[i].name) == 0) {
            corners[i].play();
            return true;
        }
    }
    return false;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
#endif
