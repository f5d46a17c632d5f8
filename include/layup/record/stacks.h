/* The text files in a recording's folder "stacks", and the states that have a meaning beyond their
 * name. docs/recording-format.md describes them. Not installed. */
#ifndef LAYUP_RECORD_STACKS_H
#define LAYUP_RECORD_STACKS_H
#include <stdint.h>
#include <sys/stat.h>

#define STACKS_FOLDER "stacks"
#define STACKS_CALLS_ENDING ".calls"
#define STACKS_SAMPLES_ENDING ".samples"
#define STACKS_NAMES_FILE "names"
#define STACKS_PROGRAM "layup-stacks"

enum { SAMPLE_PERIOD = 9973000 }; /* of cpu time; not round, so that it keeps step with no timer */

#define SAMPLED_CATEGORY "sampled"
#define SAMPLED_PREFIX "~"
#define THREAD_START_STATE "thread start"
#define THREAD_END_STATE "thread end"
#define PARALLEL_STATE "omp parallel"
#define TASK_STATE "omp task"
#define BARRIER_STATE "omp barrier"
#define CRITICAL_STATE "omp critical"
#define OMP_LOCK_STATE "omp lock"

/* Tells modules apart, and a module from one that was built in its place later. 0 if it is gone. */
static inline uint64_t module_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    uint64_t stamp = (uint64_t)status.st_size << 32 ^ (uint64_t)status.st_mtime;
    for (; *path; path++)
        stamp = (stamp ^ (unsigned char)*path) * UINT64_C(1099511628211);
    return stamp | 1;
}
#endif
