/* The files of a recording, as the recorder writes and formats/ reads them.
 * docs/recording-format.md describes them. Fixed numbers are little-endian; times are the process's
 * monotonic clock, in nanoseconds. Not installed. */
#ifndef LAYUP_RECORD_LAYOUT_H
#define LAYUP_RECORD_LAYOUT_H
#include <stdint.h>

#define RECORDING_MAGIC "\x89layrec\n"
#define RECORDING_ENDING ".lrec"
#define RECORDING_JOB_FILE "job" RECORDING_ENDING

/* How `layup record` asks for a recording: an absolute path; and a number in hexadecimal, followed
 * by those of the words "+mpi", "+samples", "+threads" and "+io" that apply. */
#define RECORDING_FOLDER_VARIABLE "LAYUP_RECORD_DIR"
#define RECORDING_JOB_VARIABLE "LAYUP_RECORD_JOB"

/* While the job runs, each MPI world has a link of this name and its first rank: see worlds.c. */
#define RECORDING_WORLD_PREFIX ".layup-world-"

enum {
    RECORDING_VERSION = 2,
    RECORDING_UNIT = 256, /* the header's size; blocks are multiples of it */
    RECORDING_BLOCK_MAGIC = 0x6b6c62fe,
    RECORDING_BLOCK_LIMIT = 1 << 18,
    RECORDING_TEXT_LIMIT = 1 << 14, /* longer texts are cut */
};

enum recording_flag {
    RECORDING_IS_JOB = 1,    /* the note of `layup record`: a header alone */
    RECORDING_HAS_MAIN = 2,  /* thread 0, the main one, has a block */
    RECORDING_IS_FORKED = 4, /* its rank is its parent's */
    RECORDING_STOPPED = 8,   /* the recorder gave up at `last_time` */
};

/* At `time`, adding `base` to the process's clock gave the job's wall clock. */
struct recording_clock {
    int64_t time, base;
};

struct recording_header {
    char magic[8];
    uint32_t version, flags;
    uint64_t size; /* of the file, up to the end of its latest block */
    uint64_t job;  /* the same in all files of one `layup record`; else 0 */
    int32_t pid, rank;
    union {
        int32_t rank_count;
        int32_t failure; /* in a job's note: its exit status if it failed by itself, else 0 */
    };
    uint32_t clock_count; /* only version 1 measured clocks; with 0, the first is the wall clock */
    struct recording_clock clocks[2];
    int64_t last_time; /* in a job's note: when the job was last seen to run */
    char node[72], program[96];
};

/* One thread's records follow it. */
struct recording_block {
    uint32_t magic;
    uint32_t size, used; /* with this header; `used` grows only by whole records */
    uint32_t thread;
    uint32_t sequence; /* counts the thread's blocks from 0 */
    uint32_t depth;    /* the intervals open at its start */
    int64_t time;      /* the thread's time at its start */
    uint64_t rewrites; /* how often a record of polls has grown in place */
};

_Static_assert(sizeof(struct recording_header) == RECORDING_UNIT, "the header has no padding");
_Static_assert(sizeof(struct recording_block) == 40, "a block's header has no padding");

/* A record is one of these bytes and its values, which are LEB128; those marked ± are zigzag coded
 * first. A STEP moves the thread's time on, and a ±TIME is counted from it. A TEXT is its size and
 * its bytes. A MESSAGE is ±communicator ±peer ±tag bytes. */
enum record_type {
    RECORD_BEGIN = 1,   /* state STEP */
    RECORD_END,         /* STEP */
    RECORD_HIDDEN,      /* count: so many intervals began during a pause, and are still open */
    RECORD_CPU,         /* ±cpu, for the rest of the block */
    RECORD_STATE,       /* state colour TEXT(name) TEXT(category), before a thread's first use */
    RECORD_THREAD_NAME, /* TEXT */
    RECORD_FIELDS,      /* a bit for each of communicator, root, peer, tag, bytes; ±each */
    RECORD_POLLS,       /* state STEP, then 4 bytes each: its length, also a step, and its calls */
    RECORD_INSTANT,     /* state ±TIME */
    RECORD_COUNTER,     /* state ±TIME, then the 8 bytes of a double */
    RECORD_SEND,        /* MESSAGE ±TIME id, which is 0 for a blocking one */
    RECORD_SEND_DONE,   /* id ±TIME */
    RECORD_RECEIVE,     /* MESSAGE ±TIME, and how long before that it was posted */
    RECORD_LAUNCH,      /* id ±TIME */
    RECORD_DEVICE_WORK, /* state ±device ±stream ±TIME ±length, and its launch's id or 0 */
    RECORD_NOTE,        /* TEXT */

    /* Since version 2. */
    RECORD_PAUSED_SEND,    /* as RECORD_SEND; it gets no arrow, but keeps later ones in order */
    RECORD_PAUSED_RECEIVE, /* likewise, as RECORD_RECEIVE */
    RECORD_SEND_CANCELLED, /* as RECORD_SEND_DONE, for a message that was never delivered */
    RECORD_THREAD_ID,      /* the kernel's number of the thread, which its samples have */

    /* These describe the innermost open interval. A place is a frame in the file of calls. */
    RECORD_SITE,   /* place: where it was called */
    RECORD_REGION, /* a number that the threads of one parallel region share */
    RECORD_LOCK,   /* place or 0, address: what it waited on */
    RECORD_WOKEN,  /* thread ±TIME place: who ended the wait, when and where */
    RECORD_FILE,   /* TEXT: what it read or wrote */
};
#endif
