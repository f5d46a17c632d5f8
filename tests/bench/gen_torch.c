/* gen-torch DIR RANKS STEPS: writes a PyTorch profile for each rank into an existing folder.
 *
 * A step is 17 intervals: its mark, four operators and an all-reduce with a launch and a kernel
 * each, and a synchronisation. Rank 10's kernels take 1.6 times as long as the others'. */
#include <stdio.h>
#include <stdlib.h>

enum { STRAGGLER = 10, LAYERS = 4, RANKS_PER_NODE = 8, HOST = 1000, STREAM = 7 };
enum { KERNEL = 250, SLOW_KERNEL = 400, OPERATOR = 20, STEP = 1700 }; /* microseconds */

static void put(FILE *file, const char *category, const char *name, int tid, long begin, long end,
                long correlation)
{
    fprintf(file,
            ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%ld,"
            "\"dur\":%ld,\"args\":{\"correlation\":%ld}}",
            category, name, tid == HOST ? HOST : 0, tid, begin, end - begin, correlation);
}

static void put_step(FILE *file, long rank, long step)
{
    long begin = step * STEP, device = begin + OPERATOR, host = begin;
    char name[40];
    snprintf(name, sizeof name, "ProfilerStep#%ld", step);
    put(file, "user_annotation", name, HOST, begin, begin + STEP, 0);
    for (long i = 0; i <= LAYERS; i++, host += OPERATOR) {
        long correlation = step * (LAYERS + 1) + i + 1;
        long length = (rank == STRAGGLER ? SLOW_KERNEL : KERNEL) + (rank * 7 + step * 3 + i) % 10;
        long end = i < LAYERS ? device + length : begin + STEP - 2;
        put(file, "cpu_op", i < LAYERS ? "aten::mm" : "record_param_comms", HOST, host + 1,
            host + OPERATOR, 0);
        put(file, "cuda_runtime", "cudaLaunchKernel", HOST, host + 5, host + 15, correlation);
        put(file, "kernel", i < LAYERS ? "sgemm" : "ncclDevKernel_AllReduce_Sum_f32", STREAM,
            device, end, correlation);
        device = end;
    }
    put(file, "cuda_runtime", "cudaDeviceSynchronize", HOST, host, begin + STEP - 1, 0);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: gen-torch DIR RANKS STEPS\n", stderr);
        return 2;
    }
    long ranks = strtol(argv[2], NULL, 10), steps = strtol(argv[3], NULL, 10);
    for (long rank = 0; rank < ranks; rank++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/rank-%ld.json", argv[1], rank);
        FILE *file = fopen(path, "w");
        if (file) {
            fprintf(file,
                    "{\"schemaVersion\":1,\"host_name\":\"node%ld\",\"distributedInfo\":{\"rank\":%"
                    "ld},\"traceEvents\":["
                    "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":"
                    "\"python\"}}",
                    rank / RANKS_PER_NODE, rank, HOST);
            for (long step = 0; step < steps; step++)
                put_step(file, rank, step);
            fputs("]}\n", file);
        }
        if (!file || fclose(file) != 0) {
            perror(path);
            return 1;
        }
    }
    return 0;
}
