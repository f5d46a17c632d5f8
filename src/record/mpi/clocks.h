/* Measures each node's clock against that of rank 0, now and again in MPI_Finalize.
 *
 * These are the only messages that the recorder sends, on communicators of its own. Whether they
 * are sent never depends on whether this process is recording, for the ranks must agree on it. */
#ifndef LAYUP_RECORD_MPI_CLOCKS_H
#define LAYUP_RECORD_MPI_CLOCKS_H

void clocks_start(void);
#endif
