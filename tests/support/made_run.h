/* A made trace with one thread to a rank, and the request that analyses it. One at a time. */
#ifndef LAYUP_TESTS_SUPPORT_MADE_RUN_H
#define LAYUP_TESTS_SUPPORT_MADE_RUN_H
#include "made_trace.h"

#include "layup/analysis/findings.h"

enum { ABSENT = -1 };

/* Its fields are all set, unless they are ABSENT. */
struct envelope {
    int64_t communicator, peer, tag, bytes;
};

#define NO_ENVELOPE ((struct envelope){ABSENT, ABSENT, ABSENT, ABSENT})
#define ON(communicator) ((struct envelope){communicator, ABSENT, ABSENT, ABSENT})
#define WITH(peer, tag) ((struct envelope){0, peer, tag, ABSENT})

/* Closes the run before. Events past `end` are left out, and a call across it is unfinished. */
struct sink *run_start(int64_t end);
void run_call(int rank, const char *name, int64_t from, int64_t to, struct envelope envelope);
void run_message(int sender, int64_t sent, int receiver, int64_t posted, int64_t received);
struct analysis_request *run_open(void); /* of the whole run */
int run_close(void **state);             /* a teardown */

/* "RANK: TEXT" for each finding of this kind, with "-" for no rank. It lasts until run_close(). */
const char *run_findings(enum finding_kind kind);
#endif
