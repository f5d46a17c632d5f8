/* A thread's tape: its calls in order, each with the messages and the collective that it depends
 * on. The store is slow to read in order of time over thousands of threads; tapes are not. */
#ifndef LAYUP_ANALYSIS_TAPE_H
#define LAYUP_ANALYSIS_TAPE_H

#include "track.h"

enum message_role {
    MESSAGE_RECEIVED,      /* its time is that of the send */
    MESSAGE_SENT,          /* its time is when the receive was posted */
    MESSAGE_SENT_UNPOSTED, /* the posting is not known; its time is that of the receive */
};

/* A message that a call completes. */
struct tape_message {
    int64_t time; /* on the peer */
    uint32_t peer;
    uint8_t role;
    uint8_t size_bits; /* how many bits its size in bytes has; 0 if that is not known */
};

struct tape_call {
    int64_t enter, leave;
    uint32_t kind;   /* NO_ID for a message that arrives outside every call */
    uint32_t group;  /* of collectives, or NO_ID */
    uint64_t number; /* within the group; for another call that waits, among those of its state */
    bool is_root;
    bool touches_next; /* the next call enters as it leaves */
    bool is_polling;   /* a run of polls, with the gaps between them */
    size_t message_count;
    const struct tape_message *messages; /* in order of their times */
};

typedef ARRAY(struct tape_message) tape_messages;

bool tape_add(struct track_writer *writer, uint32_t thread, const struct tape_call *call,
              struct error *err);

/* Zeroed, it is ready for matching_seek(). */
struct tape_reader {
    struct track_reader track;
    uint32_t thread;
    int64_t from;
    struct tape_call call;
    tape_messages messages;
};

/* The next call that ends at or after `from`, which lasts until the one after it is read; NULL at
 * the end and after a failure. */
const struct tape_call *tape_next(struct tape_reader *reader);
bool tape_close(struct tape_reader *reader); /* false if reading failed */

#endif
