#include "launcher.h"

#include "layup/import/import.h"

#include <unistd.h>

struct place {
    int64_t number, count;
};

static bool read_variable(const char *name, int64_t *value)
{
    return parse_integer(text_of(getenv(name)), value) && *value >= 0 && *value <= INT32_MAX;
}

static bool find_task(struct place *task)
{
    /* MPI's come first, since mpirun inside a Slurm job inherits those of its own daemon. A batch
     * script has SLURM_PROCID and SLURM_NTASKS too, but only a step has SLURM_STEP_NUM_TASKS. */
    static const struct {
        const char *number, *count;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    /* The one shell of `srun --pty` has a task's variables. What srun starts from that shell
     * inherits SLURM_PTY_PORT, but has no terminal. */
    bool is_in_shell = getenv("SLURM_PTY_PORT") && (isatty(STDIN_FILENO) || isatty(STDERR_FILENO));
    for (size_t i = 0; i < COUNT_OF(launchers) - is_in_shell; i++)
        if (read_variable(launchers[i].number, &task->number) &&
            read_variable(launchers[i].count, &task->count))
            return true;
    *task = (struct place){0, 1};
    return false;
}

static bool find_array_job(struct place *job, bool *is_in_array, struct error *err)
{
    int64_t id, least, most;
    *job = (struct place){0, 1};
    *is_in_array = read_variable("SLURM_ARRAY_TASK_ID", &id) &&
                   read_variable("SLURM_ARRAY_TASK_MIN", &least) &&
                   read_variable("SLURM_ARRAY_TASK_MAX", &most) &&
                   read_variable("SLURM_ARRAY_TASK_COUNT", &job->count);
    if (!*is_in_array)
        return true;
    job->number = id - least;
    return most - least + 1 == job->count ||
           fail_as(err, ERROR_USAGE,
                   "--shard auto: this job array has gaps; say --shard $SLURM_ARRAY_TASK_ID/N");
}

bool launcher_task(unsigned *number, unsigned *count, struct error *err)
{
    struct place task, job;
    bool is_task = find_task(&task), is_in_array;
    if (!find_array_job(&job, &is_in_array, err))
        return false;
    if (!is_task && !is_in_array)
        return fail_as(err, ERROR_USAGE,
                       "--shard auto: no launcher started this; run it under srun or mpirun or in "
                       "a Slurm array, or say --shard K/N");
    int64_t tasks = job.count * task.count, place = job.number * task.count + task.number;
    if (place < 0 || place >= tasks || tasks > PART_LIMIT)
        return fail_as(
            err, ERROR_USAGE,
            "--shard auto: the launcher says task %lld of %lld; say --shard K/N, with N up to %d",
            (long long)place, (long long)tasks, PART_LIMIT);
    *number = (unsigned)place;
    *count = (unsigned)tasks;
    return true;
}
