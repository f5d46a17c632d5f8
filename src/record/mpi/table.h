/* Every MPI function that is recorded. Define CALL, and expand ALL_CALLS.
 *
 *     CALL(NAME, SUFFIX, BEFORE, AFTER, (TYPE, PARAMETER)...)
 *
 * The function is MPI_<NAME><SUFFIX>, and its state is MPI_<NAME>. BEFORE and AFTER are expressions
 * that run around it, and see its parameters and `call`. Only wrappers.c expands them or the types,
 * so that other files can read this table without mpi.h.
 *
 * Functions with counts come twice under MPI 4, the second time with the suffix _c. There, S is the
 * suffix, N the type of a count and D that of a displacement. */
#ifndef LAYUP_RECORD_MPI_TABLE_H
#define LAYUP_RECORD_MPI_TABLE_H
// clang-format off

#define NOTHING (void)0

#ifdef LAYUP_HAVE_MPI_4
#define IF_MPI_4(...) __VA_ARGS__
#else
#define IF_MPI_4(...)
#endif

/* ---- Runs of parameters ---- */

#define COMM (MPI_Comm, comm)
#define NEW_COMM (MPI_Comm *, made)
#define INFO (MPI_Info, info)
#define REQUEST (MPI_Request *, request)
#define REQUESTS (int, count), (MPI_Request *, requests)
#define STATUS (MPI_Status *, status)
#define FLAG (int *, flag)
#define ENVELOPE (int, peer), (int, tag), COMM
#define OUTGOING(N) (const void *, data), (N, count), (MPI_Datatype, type)
#define INCOMING(N) (void *, data), (N, count), (MPI_Datatype, type)

/* ---- Start and end ---- */

#define PROCESS_CALLS \
    CALL(Init, , NOTHING, process_started(call), (int *, argc), (char ***, argv)) \
    CALL(Init_thread, , NOTHING, process_started(call), \
         (int *, argc), (char ***, argv), (int, required), (int *, provided)) \
    CALL(Abort, , on_communicator(call, comm), NOTHING, COMM, (int, code))

/* ---- Point to point ---- */

#define SEND_CALLS(S, N, blocking, immediate) \
    CALL(blocking, S, send_now(call, comm, peer, tag, count, type), NOTHING, \
         OUTGOING(N), ENVELOPE) \
    CALL(immediate, S, describe_send(call, comm, peer, tag, count, type), \
         post(call, POST_SEND, request), OUTGOING(N), ENVELOPE, REQUEST) \
    CALL(blocking##_init, S, describe_send(call, comm, peer, tag, count, type), \
         prepare(call, POST_SEND, request), OUTGOING(N), ENVELOPE, REQUEST)

#define EXCHANGE(N) \
    OUTGOING(N), (int, to), (int, sent_tag), (void *, into), (N, capacity), (MPI_Datatype, into_type), \
    ENVELOPE
#define REPLACE(N) INCOMING(N), (int, to), (int, sent_tag), ENVELOPE
#define BEFORE_EXCHANGE \
    (send_now(call, comm, to, sent_tag, count, type), describe_receive(call, comm, peer, tag))
#define BEFORE_RECEIVE describe_blocking_receive(call, comm, peer, tag, &status)
#define BEFORE_SENDRECV (send_now(call, comm, to, sent_tag, count, type), BEFORE_RECEIVE)

#define MESSAGE_CALLS(S, N) \
    SEND_CALLS(S, N, Send, Isend) \
    SEND_CALLS(S, N, Ssend, Issend) \
    SEND_CALLS(S, N, Bsend, Ibsend) \
    SEND_CALLS(S, N, Rsend, Irsend) \
    CALL(Recv, S, BEFORE_RECEIVE, received(call, status), INCOMING(N), ENVELOPE, STATUS) \
    CALL(Irecv, S, describe_receive(call, comm, peer, tag), post(call, POST_RECEIVE, request), \
         INCOMING(N), ENVELOPE, REQUEST) \
    CALL(Recv_init, S, describe_receive(call, comm, peer, tag), \
         prepare(call, POST_RECEIVE, request), INCOMING(N), ENVELOPE, REQUEST) \
    CALL(Sendrecv, S, BEFORE_SENDRECV, received(call, status), EXCHANGE(N), STATUS) \
    CALL(Sendrecv_replace, S, BEFORE_SENDRECV, received(call, status), REPLACE(N), STATUS) \
    CALL(Mrecv, S, (describe_matched(call, message), need_status(call, &status)), \
         received_matched(call, status), INCOMING(N), (MPI_Message *, message), STATUS) \
    CALL(Imrecv, S, describe_matched(call, message), post_matched(call, request), \
         INCOMING(N), (MPI_Message *, message), REQUEST) \
    CALL(Buffer_detach, S, NOTHING, NOTHING, (void *, address), (void *, size))

#define MPI_4_MESSAGE_CALLS(S, N) \
    CALL(Isendrecv, S, BEFORE_EXCHANGE, post(call, POST_BLIND_RECEIVE, request), \
         EXCHANGE(N), REQUEST) \
    CALL(Isendrecv_replace, S, BEFORE_EXCHANGE, post(call, POST_BLIND_RECEIVE, request), \
         REPLACE(N), REQUEST)

#define PARTITIONS (int, partitions), (MPI_Count, count), (MPI_Datatype, type)
#define PARTITIONED_CALLS \
    CALL(Psend_init, , describe_send(call, comm, peer, tag, partitions * count, type), \
         prepare_partitioned(call, POST_SEND, request), \
         (const void *, data), PARTITIONS, ENVELOPE, INFO, REQUEST) \
    CALL(Precv_init, , describe_receive(call, comm, peer, tag), \
         prepare_partitioned(call, POST_BLIND_RECEIVE, request), \
         (void *, data), PARTITIONS, ENVELOPE, INFO, REQUEST)

#define BEFORE_PROBE (describe_receive(call, comm, peer, tag), need_status(call, &status))
#define PROBE_CALLS \
    CALL(Probe, , BEFORE_PROBE, probed(call, NULL, NULL, status), ENVELOPE, STATUS) \
    CALL(Mprobe, , BEFORE_PROBE, probed(call, NULL, message, status), \
         ENVELOPE, (MPI_Message *, message), STATUS) \
    CALL(Iprobe, , (polls(call), BEFORE_PROBE), probed(call, flag, NULL, status), \
         ENVELOPE, FLAG, STATUS) \
    CALL(Improbe, , (polls(call), BEFORE_PROBE), probed(call, flag, message, status), \
         ENVELOPE, FLAG, (MPI_Message *, message), STATUS)

/* ---- Requests ---- */

#define SOME (int *, done), (int *, indexes), STATUS
#define REQUEST_CALLS \
    CALL(Wait, , await(call, AWAIT_ONE, 1, request, &status), completed_all(call, NULL), \
         REQUEST, STATUS) \
    CALL(Waitall, , await(call, AWAIT_ALL, count, requests, &status), completed_all(call, NULL), \
         REQUESTS, STATUS) \
    CALL(Waitany, , await(call, AWAIT_ANY, count, requests, &status), \
         completed_any(call, NULL, index), REQUESTS, (int *, index), STATUS) \
    CALL(Waitsome, , await(call, AWAIT_SOME, count, requests, &status), \
         completed_some(call, done, indexes), REQUESTS, SOME) \
    CALL(Test, , (polls(call), await(call, AWAIT_ONE, 1, request, &status)), \
         completed_all(call, flag), REQUEST, FLAG, STATUS) \
    CALL(Testall, , (polls(call), await(call, AWAIT_ALL, count, requests, &status)), \
         completed_all(call, flag), REQUESTS, FLAG, STATUS) \
    CALL(Testany, , (polls(call), await(call, AWAIT_ANY, count, requests, &status)), \
         completed_any(call, flag, index), REQUESTS, (int *, index), FLAG, STATUS) \
    CALL(Testsome, , (polls(call), await(call, AWAIT_SOME, count, requests, &status)), \
         completed_some(call, done, indexes), REQUESTS, SOME) \
    CALL(Request_get_status, , polls(call), polled(call, flag), \
         (MPI_Request, handle), FLAG, STATUS) \
    CALL(Start, , starting(call, 1, request), started(call), REQUEST) \
    CALL(Startall, , starting(call, count, requests), started(call), REQUESTS) \
    CALL(Cancel, , cancelling(call, request), NOTHING, REQUEST) \
    CALL(Request_free, , freeing_request(call, request), NOTHING, REQUEST)

/* ---- Collectives ---- */

#define BOTH_WAYS(S, blocking, immediate, before, ...) \
    CALL(blocking, S, before, NOTHING, __VA_ARGS__) \
    CALL(immediate, S, before, post(call, POST_OTHER, request), __VA_ARGS__, REQUEST)
#define COLLECTIVE(S, blocking, immediate, before, ...) \
    BOTH_WAYS(S, blocking, immediate, before, __VA_ARGS__) \
    IF_MPI_4(CALL(blocking##_init, S, before, prepare(call, POST_OTHER, request), \
                  __VA_ARGS__, INFO, REQUEST))

#define ROOT (int, root)
#define FROM(N) (const void *, from), (N, count), (MPI_Datatype, type)
#define INTO(N) (void *, into), (N, into_count), (MPI_Datatype, into_type)
#define FROM_EACH(N, D, T) (const void *, from), (const N *, counts), (const D *, places), (T, type)
#define INTO_EACH(N, D, T) \
    (void *, into), (const N *, into_counts), (const D *, into_places), (T, into_type)
#define REDUCTION(N) \
    (const void *, from), (void *, into), (N, count), (MPI_Datatype, type), (MPI_Op, operation)

#define SENT SAME_BLOCKS(count, type)
#define SENT_EACH COUNTED_BLOCKS(counts, type)
#define KEPT SAME_BLOCKS(into_count, into_type)
#define KEPT_EACH COUNTED_BLOCKS(into_counts, into_type)
#define IN_PLACE(buffer, usual, instead) (is_in_place(buffer) ? (instead) : (usual))

#define COLLECTIVE_CALLS(S, N, D) \
    COLLECTIVE(S, Bcast, Ibcast, rooted(call, comm, root, SENT), INCOMING(N), ROOT, COMM) \
    COLLECTIVE(S, Reduce, Ireduce, rooted(call, comm, root, SENT), REDUCTION(N), ROOT, COMM) \
    COLLECTIVE(S, Gather, Igather, rooted(call, comm, root, IN_PLACE(from, SENT, KEPT)), \
               FROM(N), INTO(N), ROOT, COMM) \
    COLLECTIVE(S, Gatherv, Igatherv, rooted(call, comm, root, IN_PLACE(from, SENT, KEPT_EACH)), \
               FROM(N), INTO_EACH(N, D, MPI_Datatype), ROOT, COMM) \
    COLLECTIVE(S, Scatter, Iscatter, rooted(call, comm, root, IN_PLACE(into, KEPT, SENT)), \
               FROM(N), INTO(N), ROOT, COMM) \
    COLLECTIVE(S, Scatterv, Iscatterv, rooted(call, comm, root, IN_PLACE(into, KEPT, SENT_EACH)), \
               FROM_EACH(N, D, MPI_Datatype), INTO(N), ROOT, COMM) \
    COLLECTIVE(S, Allreduce, Iallreduce, gives_one(call, comm, SENT), REDUCTION(N), COMM) \
    COLLECTIVE(S, Scan, Iscan, gives_one(call, comm, SENT), REDUCTION(N), COMM) \
    COLLECTIVE(S, Exscan, Iexscan, gives_one(call, comm, SENT), REDUCTION(N), COMM) \
    COLLECTIVE(S, Allgather, Iallgather, gives_one(call, comm, IN_PLACE(from, SENT, KEPT)), \
               FROM(N), INTO(N), COMM) \
    COLLECTIVE(S, Allgatherv, Iallgatherv, gives_one(call, comm, IN_PLACE(from, SENT, KEPT_EACH)), \
               FROM(N), INTO_EACH(N, D, MPI_Datatype), COMM) \
    COLLECTIVE(S, Alltoall, Ialltoall, gives_peers(call, comm, IN_PLACE(from, SENT, KEPT)), \
               FROM(N), INTO(N), COMM) \
    COLLECTIVE(S, Alltoallv, Ialltoallv, \
               gives_peers(call, comm, IN_PLACE(from, SENT_EACH, KEPT_EACH)), \
               FROM_EACH(N, D, MPI_Datatype), INTO_EACH(N, D, MPI_Datatype), COMM) \
    COLLECTIVE(S, Alltoallw, Ialltoallw, \
               gives_peers(call, comm, IN_PLACE(from, TYPED_BLOCKS(counts, type), \
                                                TYPED_BLOCKS(into_counts, into_type))), \
               FROM_EACH(N, D, const MPI_Datatype *), INTO_EACH(N, D, const MPI_Datatype *), COMM) \
    COLLECTIVE(S, Reduce_scatter_block, Ireduce_scatter_block, gives_members(call, comm, SENT), \
               REDUCTION(N), COMM) \
    COLLECTIVE(S, Reduce_scatter, Ireduce_scatter, \
               gives_members(call, comm, COUNTED_BLOCKS(count, type)), REDUCTION(const N *), COMM) \
    COLLECTIVE(S, Neighbor_allgather, Ineighbor_allgather, gives_one(call, comm, SENT), \
               FROM(N), INTO(N), COMM) \
    COLLECTIVE(S, Neighbor_allgatherv, Ineighbor_allgatherv, gives_one(call, comm, SENT), \
               FROM(N), INTO_EACH(N, D, MPI_Datatype), COMM) \
    COLLECTIVE(S, Neighbor_alltoall, Ineighbor_alltoall, on_communicator(call, comm), \
               FROM(N), INTO(N), COMM) \
    COLLECTIVE(S, Neighbor_alltoallv, Ineighbor_alltoallv, on_communicator(call, comm), \
               FROM_EACH(N, D, MPI_Datatype), INTO_EACH(N, D, MPI_Datatype), COMM) \
    COLLECTIVE(S, Neighbor_alltoallw, Ineighbor_alltoallw, on_communicator(call, comm), \
               FROM_EACH(N, MPI_Aint, const MPI_Datatype *), \
               INTO_EACH(N, MPI_Aint, const MPI_Datatype *), COMM)

/* ---- Communicators. A duplicate gets its id as MPI copies the attributes ---- */

#define DERIVE(name, ...) \
    CALL(name, , on_communicator(call, comm), derived(call, made), COMM, __VA_ARGS__, NEW_COMM)
#define LINK(name, ...) \
    CALL(name, , on_communicator(call, comm), gathered(call, 0, made), __VA_ARGS__)
#define INTS(name) (const int *, name)

#define COMMUNICATOR_CALLS \
    COLLECTIVE(, Barrier, Ibarrier, on_communicator(call, comm), COMM) \
    BOTH_WAYS(, Comm_dup, Comm_idup, on_communicator(call, comm), COMM, NEW_COMM) \
    CALL(Comm_dup_with_info, , on_communicator(call, comm), NOTHING, COMM, INFO, NEW_COMM) \
    DERIVE(Comm_split, (int, colour), (int, key)) \
    DERIVE(Comm_split_type, (int, kind), (int, key), INFO) \
    DERIVE(Comm_create, (MPI_Group, group)) \
    DERIVE(Intercomm_merge, (int, high)) \
    DERIVE(Cart_create, (int, dimensions), INTS(sizes), INTS(periods), (int, reorder)) \
    DERIVE(Cart_sub, INTS(kept)) \
    DERIVE(Graph_create, (int, nodes), INTS(index), INTS(edges), (int, reorder)) \
    DERIVE(Dist_graph_create, (int, count), INTS(sources), INTS(degrees), INTS(targets), \
           INTS(weights), INFO, (int, reorder)) \
    DERIVE(Dist_graph_create_adjacent, (int, in), INTS(sources), INTS(in_weights), (int, out), \
           INTS(targets), INTS(out_weights), INFO, (int, reorder)) \
    CALL(Comm_create_group, , NOTHING, gathered(call, tag, made), \
         COMM, (MPI_Group, group), (int, tag), NEW_COMM) \
    CALL(Intercomm_create, , on_communicator(call, comm), gathered(call, tag, made), \
         COMM, (int, leader), (MPI_Comm, bridge), (int, far_leader), (int, tag), NEW_COMM) \
    LINK(Comm_spawn, (const char *, command), (char **, words), (int, count), INFO, ROOT, COMM, \
         NEW_COMM, (int *, errors)) \
    LINK(Comm_spawn_multiple, (int, count), (char **, commands), (char ***, words), INTS(counts), \
         (const MPI_Info *, infos), ROOT, COMM, NEW_COMM, (int *, errors)) \
    LINK(Comm_accept, (const char *, port), INFO, ROOT, COMM, NEW_COMM) \
    LINK(Comm_connect, (const char *, port), INFO, ROOT, COMM, NEW_COMM) \
    CALL(Comm_join, , NOTHING, gathered(call, 0, made), (int, socket), NEW_COMM) \
    CALL(Comm_free, , freeing_communicator(call, freed), NOTHING, (MPI_Comm *, freed)) \
    CALL(Comm_disconnect, , freeing_communicator(call, freed), NOTHING, (MPI_Comm *, freed))

#define NAMED_BY_TAG(name, ...) \
    CALL(name, , NOTHING, gathered_by_name(call, tag, made), \
         __VA_ARGS__, (const char *, tag), INFO, (MPI_Errhandler, handler), NEW_COMM)
#define MPI_4_COMMUNICATOR_CALLS \
    CALL(Comm_idup_with_info, , on_communicator(call, comm), post(call, POST_OTHER, request), \
         COMM, INFO, NEW_COMM, REQUEST) \
    NAMED_BY_TAG(Comm_create_from_group, (MPI_Group, group)) \
    NAMED_BY_TAG(Intercomm_create_from_groups, (MPI_Group, group), (int, leader), \
                 (MPI_Group, far_group), (int, far_leader))

/* ---- One-sided communication ---- */

#define WINDOW (MPI_Win, window)
#define ASSERTION (int, assertion)
#define NEW_WINDOW(name, S, ...) \
    CALL(name, S, on_communicator(call, comm), opened(call, made ? HANDLE(*made) : 0), \
         __VA_ARGS__, (MPI_Win *, made))
#define ON_WINDOW(name, ...) CALL(name, , on_object(call, HANDLE(window)), NOTHING, __VA_ARGS__)
#define ON_TARGET(name, ...) \
    CALL(name, , on_target(call, HANDLE(window), peer), NOTHING, __VA_ARGS__)
#define TARGET(N) (int, peer), (MPI_Aint, place), (N, target_count), (MPI_Datatype, target_type)
#define BEFORE_TRANSFER \
    (on_target(call, HANDLE(window), peer), \
     moves(call, peer == MPI_PROC_NULL ? 0 : target_count, target_type))
#define TRANSFER(S, plain, with_request, ...) \
    CALL(plain, S, BEFORE_TRANSFER, NOTHING, __VA_ARGS__, WINDOW) \
    CALL(with_request, S, BEFORE_TRANSFER, post(call, POST_OTHER, request), \
         __VA_ARGS__, WINDOW, REQUEST)

#define TRANSFER_CALLS(S, N) \
    TRANSFER(S, Put, Rput, OUTGOING(N), TARGET(N)) \
    TRANSFER(S, Get, Rget, INCOMING(N), TARGET(N)) \
    TRANSFER(S, Accumulate, Raccumulate, OUTGOING(N), TARGET(N), (MPI_Op, operation)) \
    TRANSFER(S, Get_accumulate, Rget_accumulate, OUTGOING(N), INTO(N), TARGET(N), \
             (MPI_Op, operation))

#define NEW_WINDOW_CALLS(S, D) \
    NEW_WINDOW(Win_create, S, (void *, base), (MPI_Aint, size), (D, unit), INFO, COMM) \
    NEW_WINDOW(Win_allocate, S, (MPI_Aint, size), (D, unit), INFO, COMM, (void *, base)) \
    NEW_WINDOW(Win_allocate_shared, S, (MPI_Aint, size), (D, unit), INFO, COMM, (void *, base))

#define WINDOW_CALLS \
    NEW_WINDOW(Win_create_dynamic, , INFO, COMM) \
    CALL(Win_free, , closing(call, freed ? HANDLE(*freed) : 0), NOTHING, (MPI_Win *, freed)) \
    ON_WINDOW(Win_fence, ASSERTION, WINDOW) \
    ON_WINDOW(Win_post, (MPI_Group, group), ASSERTION, WINDOW) \
    ON_WINDOW(Win_start, (MPI_Group, group), ASSERTION, WINDOW) \
    ON_WINDOW(Win_complete, WINDOW) \
    ON_WINDOW(Win_wait, WINDOW) \
    CALL(Win_test, , (polls(call), on_object(call, HANDLE(window))), polled(call, flag), \
         WINDOW, FLAG) \
    ON_WINDOW(Win_lock_all, ASSERTION, WINDOW) \
    ON_WINDOW(Win_unlock_all, WINDOW) \
    ON_WINDOW(Win_flush_all, WINDOW) \
    ON_WINDOW(Win_flush_local_all, WINDOW) \
    ON_WINDOW(Win_sync, WINDOW) \
    ON_TARGET(Win_lock, (int, kind), (int, peer), ASSERTION, WINDOW) \
    ON_TARGET(Win_unlock, (int, peer), WINDOW) \
    ON_TARGET(Win_flush, (int, peer), WINDOW) \
    ON_TARGET(Win_flush_local, (int, peer), WINDOW) \
    ON_TARGET(Fetch_and_op, (const void *, from), (void *, into), (MPI_Datatype, type), \
              (int, peer), (MPI_Aint, place), (MPI_Op, operation), WINDOW) \
    ON_TARGET(Compare_and_swap, (const void *, from), (const void *, expected), (void *, into), \
              (MPI_Datatype, type), (int, peer), (MPI_Aint, place), WINDOW)

/* ---- Files ---- */

#define A_FILE (MPI_File, file)
#define AT (MPI_Offset, offset)
#define ON_FILE(name, ...) CALL(name, , on_object(call, HANDLE(file)), NOTHING, __VA_ARGS__)
#define BEFORE_ACCESS (on_object(call, HANDLE(file)), moves(call, count, type))
#define ACCESS(S, name, ...) CALL(File_##name, S, BEFORE_ACCESS, NOTHING, __VA_ARGS__)
#define BOTH_ACCESSES(S, name, ...) \
    ACCESS(S, name, __VA_ARGS__, STATUS) \
    CALL(File_i##name, S, BEFORE_ACCESS, post(call, POST_OTHER, request), __VA_ARGS__, REQUEST)

#define ACCESS_CALLS(S, verb, ...) \
    BOTH_ACCESSES(S, verb, A_FILE, __VA_ARGS__) \
    BOTH_ACCESSES(S, verb##_all, A_FILE, __VA_ARGS__) \
    BOTH_ACCESSES(S, verb##_shared, A_FILE, __VA_ARGS__) \
    BOTH_ACCESSES(S, verb##_at, A_FILE, AT, __VA_ARGS__) \
    BOTH_ACCESSES(S, verb##_at_all, A_FILE, AT, __VA_ARGS__) \
    ACCESS(S, verb##_ordered, A_FILE, __VA_ARGS__, STATUS) \
    ACCESS(S, verb##_all_begin, A_FILE, __VA_ARGS__) \
    ACCESS(S, verb##_ordered_begin, A_FILE, __VA_ARGS__) \
    ACCESS(S, verb##_at_all_begin, A_FILE, AT, __VA_ARGS__)

#define ACCESS_END_CALLS(verb, buffer) \
    ON_FILE(File_##verb##_all_end, A_FILE, buffer, STATUS) \
    ON_FILE(File_##verb##_ordered_end, A_FILE, buffer, STATUS) \
    ON_FILE(File_##verb##_at_all_end, A_FILE, buffer, STATUS)

#define FILE_CALLS \
    CALL(File_open, , on_communicator(call, comm), opened(call, made ? HANDLE(*made) : 0), \
         COMM, (const char *, name), (int, mode), INFO, (MPI_File *, made)) \
    CALL(File_close, , closing(call, closed ? HANDLE(*closed) : 0), NOTHING, (MPI_File *, closed)) \
    CALL(File_delete, , NOTHING, NOTHING, (const char *, name), INFO) \
    ON_FILE(File_sync, A_FILE) \
    ON_FILE(File_set_size, A_FILE, AT) \
    ON_FILE(File_preallocate, A_FILE, AT) \
    ON_FILE(File_seek_shared, A_FILE, AT, (int, whence)) \
    ON_FILE(File_set_view, A_FILE, AT, (MPI_Datatype, unit), (MPI_Datatype, layout), \
            (const char *, representation), INFO) \
    ACCESS_END_CALLS(read, (void *, data)) \
    ACCESS_END_CALLS(write, (const void *, data))

/* ---- All of them, but for MPI_Finalize, which has no parameter to list ---- */

#define COUNTED_CALLS(S, N, D) \
    MESSAGE_CALLS(S, N) \
    COLLECTIVE_CALLS(S, N, D) \
    NEW_WINDOW_CALLS(S, D) \
    TRANSFER_CALLS(S, N) \
    ACCESS_CALLS(S, read, INCOMING(N)) \
    ACCESS_CALLS(S, write, OUTGOING(N))

#define MPI_4_CALLS \
    COUNTED_CALLS(_c, MPI_Count, MPI_Aint) \
    MPI_4_MESSAGE_CALLS(, int) \
    MPI_4_MESSAGE_CALLS(_c, MPI_Count) \
    PARTITIONED_CALLS MPI_4_COMMUNICATOR_CALLS

#define ALL_CALLS \
    PROCESS_CALLS PROBE_CALLS REQUEST_CALLS COMMUNICATOR_CALLS WINDOW_CALLS FILE_CALLS \
    COUNTED_CALLS(, int, int) IF_MPI_4(MPI_4_CALLS)

// clang-format on
#endif
