/* One MPI call in progress, and the steps that table.h runs before and after it.
 *
 * A step before the call sets `fields`, which are written at once, so that a call that never
 * returns has them. A step after it may set them again. Steps never hand MPI an argument that it
 * would refuse, so that the program's errors stay its own. */
#ifndef LAYUP_RECORD_MPI_CALL_H
#define LAYUP_RECORD_MPI_CALL_H
#include "handles.h"
#include "routes.h"

enum { FEW_REQUESTS = 16 };

struct call {
    layup_state state;
    enum call_id id;
    uintptr_t caller; /* the return address */
    int64_t begin, end;
    int result;
    bool is_poll;                          /* it is written only once it has returned */
    bool is_empty;                         /* a poll that found nothing */
    struct layup_fields fields, described; /* still to write; as set before the call */
    struct communicator *communicator;     /* borrowed; may be NULL */

    struct tracked *matched; /* the message that a matched receive takes */
    const MPI_Status
        *status; /* a blocking receive's; its source is MPI_UNDEFINED until MPI fills it */

    /* The requests of a call of the Start, Wait or Test families. */
    int request_count;
    const MPI_Request *requests; /* the program's, which MPI changes */
    MPI_Request *handles;        /* what they were before the call */
    MPI_Status *statuses;
    void *allocated;

    MPI_Request few_handles[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
};

static inline bool field_is_set(const struct layup_fields *fields, enum layup_field field)
{
    return fields->present >> field & 1;
}

static inline void polls(struct call *call)
{
    call->is_poll = true;
}

static inline void polled(struct call *call, const int *flag)
{
    call->is_empty = call->result == MPI_SUCCESS && !*flag;
}

/* ---- process.c ---- */

extern bool is_mpi_running; /* from MPI_Init to MPI_Finalize */
void process_started(struct call *call);

/* ---- messages.c. Peers are ranks in the communicator ---- */

void describe_send(struct call *call, MPI_Comm comm, int peer, int tag, MPI_Count count,
                   MPI_Datatype type);
void send_now(struct call *call, MPI_Comm comm, int peer, int tag, MPI_Count count,
              MPI_Datatype type);
void describe_receive(struct call *call, MPI_Comm comm, int peer, int tag);
void need_status(struct call *call, MPI_Status **status); /* replaces MPI_STATUS_IGNORE */
void describe_blocking_receive(struct call *call, MPI_Comm comm, int peer, int tag,
                               MPI_Status **status);
void received(struct call *call, const MPI_Status *status);

/* `flag` and `message` are NULL for a probe that has none. */
void probed(struct call *call, const int *flag, const MPI_Message *message,
            const MPI_Status *status);
void describe_matched(struct call *call, const MPI_Message *message);
void received_matched(struct call *call, const MPI_Status *status);

/* In place of the step after the call, if an exception or a longjmp() leaves it. */
void abandon_receive(struct call *call);

void record_receive(const struct communicator *communicator, const struct layup_fields *fields,
                    int64_t posted, int64_t time);
/* For a receive of which we cannot tell which message it took, if any. */
void lose_receive(struct communicator *communicator, const struct layup_fields *fields,
                  int64_t posted);

/* False unless the fields say all that pairing needs. */
bool message_from(const struct layup_fields *fields, struct layup_message *message);
struct layup_fields fields_of_status(const struct communicator *communicator,
                                     const MPI_Status *status);

/* ---- requests.c ---- */

void post(struct call *call, enum post_kind kind, const MPI_Request *request);
void post_matched(struct call *call, const MPI_Request *request);
void prepare(struct call *call, enum post_kind kind, const MPI_Request *request); /* persistent */
void prepare_partitioned(struct call *call, enum post_kind kind, const MPI_Request *request);
void starting(struct call *call, int count, const MPI_Request *requests);
void started(struct call *call);
void cancelling(struct call *call, const MPI_Request *request);
void freeing_request(struct call *call, const MPI_Request *request);

enum await_kind { AWAIT_ONE, AWAIT_ALL, AWAIT_ANY, AWAIT_SOME };
void await(struct call *call, enum await_kind kind, int count, const MPI_Request *requests,
           MPI_Status **statuses);
/* One of these must follow. `flag` is NULL for a call that blocks. */
void completed_all(struct call *call, const int *flag);
void completed_any(struct call *call, const int *flag, const int *index);
void completed_some(struct call *call, const int *count, const int *indexes);
void abandon_requests(struct call *call); /* as abandon_receive() */

/* ---- collectives.c ---- */

/* A buffer's blocks, one for each rank. Nothing is read until it is known to be significant. */
struct blocks {
    MPI_Count count;
    const void *counts; /* in place of `count`: ints or MPI_Counts */
    size_t count_size;
    MPI_Datatype type;
    const MPI_Datatype *types; /* in place of `type` */
};

#define SAME_BLOCKS(n, of) ((struct blocks){.count = (n), .type = (of)})
#define COUNTED_BLOCKS(n, of) \
    ((struct blocks){.counts = (n), .count_size = sizeof *(n), .type = (of)})
#define TYPED_BLOCKS(n, of) \
    ((struct blocks){.counts = (n), .count_size = sizeof *(n), .types = (of)})

bool is_in_place(const void *buffer);
void on_communicator(struct call *call, MPI_Comm comm);
/* The bytes are this rank's own block; the blocks for all its peers; or those for its own group. */
void gives_one(struct call *call, MPI_Comm comm, struct blocks blocks);
void gives_peers(struct call *call, MPI_Comm comm, struct blocks blocks);
void gives_members(struct call *call, MPI_Comm comm, struct blocks blocks);
void rooted(struct call *call, MPI_Comm comm, int root, struct blocks blocks);

void derived(struct call *call, const MPI_Comm *made);
void gathered(struct call *call, int tag, const MPI_Comm *made);
void gathered_by_name(struct call *call, const char *tag, const MPI_Comm *made);
void freeing_communicator(struct call *call, const MPI_Comm *freed);

/* For windows and files. */
void opened(struct call *call, uintptr_t handle);
void closing(struct call *call, uintptr_t handle);
void on_object(struct call *call, uintptr_t handle);
void on_target(struct call *call, uintptr_t handle, int peer);
void moves(struct call *call, MPI_Count count, MPI_Datatype type);
#endif
