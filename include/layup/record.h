/* layup's recorder, for C and C++ programs. Link with -llayup-record.
 *
 * Nothing is recorded unless the program runs under `layup record`, or calls layup_start(); until
 * then every call returns at once. No call fails or changes errno, and an event takes no lock but
 * when its thread first uses a state or needs more room. If the disk fills up, one message goes to
 * stderr and the program goes on unrecorded.
 *
 * Any thread may call any function, but not a signal handler. Texts are copied. What was recorded
 * is in the file at once, so it survives a crash or kill -9. */
#ifndef LAYUP_RECORD_H
#define LAYUP_RECORD_H
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Says that this process is `rank` of `size`, and starts recording into `folder`. Under `layup
 * record` that command's folder is used instead; with a NULL folder, it records only then. A rank
 * of -1 leaves the numbering to MPI or to layup. Returns whether it is recording. */
int layup_start(const char *folder, int rank, int size);

/* For all threads. An interval that was begun before a pause still ends. */
void layup_pause(void);
void layup_resume(void);

void layup_name_thread(const char *name);

/* Describes a state, an instant or a counter. It may be called before the start, and again with
 * the same name. The category may be NULL; the colour is 0xRRGGBB or LAYUP_ANY_COLOUR. It takes a
 * lock, so keep the result. */
typedef uint32_t layup_state;
#define LAYUP_ANY_COLOUR UINT32_MAX
layup_state layup_describe(const char *name, const char *category, uint32_t colour);

/* They nest within a thread: an end closes the latest begin. The cpu is sampled at the begin. */
void layup_begin(layup_state state);
void layup_end(void);

void layup_instant(layup_state state);
void layup_counter(layup_state counter, double value);

/* The n-th send from one rank to another with a tag pairs with the n-th such receive. */
void layup_send(int to_rank, int tag, uint64_t bytes);
void layup_receive(int from_rank, int tag, uint64_t bytes);

/* ---- Work on a device ---- */

/* The recorder's clock: CLOCK_MONOTONIC, in nanoseconds. */
int64_t layup_now(void);

/* Call it within the interval of the host call that launches the work. */
typedef uint64_t layup_launch;
layup_launch layup_mark_launch(void);

/* Work that ran on a device's stream, at times on layup_now()'s clock. It may be reported at any
 * later time, from any thread. `launch` may be 0. A state without a category counts as "kernel". */
void layup_device_interval(int device, int stream, layup_state state, int64_t begin_ns,
                           int64_t end_ns, layup_launch launch);

#ifdef __cplusplus
}
#endif
#endif
