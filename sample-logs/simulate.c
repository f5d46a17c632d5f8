/* Writes a simulated sample trace to standard output: `simulate heat|training|warm-up`.
 * All arithmetic is in whole numbers, so every machine writes the same bytes. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef long long ns;
#define US 1000LL
#define MS 1000000LL

static ns later(ns a, ns b)
{
    return a > b ? a : b;
}

/* The length, give or take `percent` of it. */
static ns about(ns length, int percent)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    ns spread = length * percent / 100;
    return length - spread + (ns)((state >> 24) % (uint64_t)(2 * spread + 1));
}

/* ---- heat: an MPI and OpenMP stencil solver, as CSV ---- */

enum { RANKS = 8, THREADS = 2, RANKS_PER_NODE = 2, STEPS = 280, CHECKPOINT_EVERY = 70 };
enum { SLOW_RANK = 5 };

/* Steps during which a thread runs on a cpu of the far socket, away from its memory. */
static const struct move {
    int rank, thread, first_step, last_step, cpu, slowdown_percent;
} moves[] = {
    {1, 1, 20, 45, 4, 10},
    {SLOW_RANK, 0, 100, 175, 4, 55},
    {SLOW_RANK, 1, 100, 175, 5, 55},
    {6, 1, 225, 260, 5, 10},
};

struct heat {
    int step;
    ns now[RANKS][THREADS];
};

static const struct move *move_of(const struct heat *heat, int rank, int thread)
{
    for (const struct move *move = moves; move < moves + sizeof moves / sizeof *moves; move++)
        if (move->rank == rank && move->thread == thread && heat->step >= move->first_step &&
            heat->step <= move->last_step)
            return move;
    return NULL;
}

static void run_until(struct heat *heat, int rank, int thread, const char *state,
                      const char *category, ns end)
{
    const struct move *move = move_of(heat, rank, thread);
    int cpu = move ? move->cpu : rank % RANKS_PER_NODE * THREADS + thread;
    ns begin = heat->now[rank][thread];
    printf("node%d,%d,%d,%d,%s,%s,%lld,%lld,%d\n", rank / RANKS_PER_NODE + 1, rank, thread, cpu,
           state, category, begin, end, heat->step);
    heat->now[rank][thread] = end;
}

static void run_for(struct heat *heat, int rank, int thread, const char *state,
                    const char *category, ns length)
{
    run_until(heat, rank, thread, state, category, heat->now[rank][thread] + length);
}

static ns stencil_length(const struct heat *heat, int rank, int thread)
{
    const struct move *move = move_of(heat, rank, thread);
    ns length = about(rank == SLOW_RANK ? 24 * MS : 18 * MS, 3);
    return move ? length + length * move->slowdown_percent / 100 : length;
}

/* Returns when the rank's edge cells were sent. */
static ns compute_and_send(struct heat *heat, int rank)
{
    for (int thread = 0; thread < THREADS; thread++)
        run_for(heat, rank, thread, "stencil", "compute", stencil_length(heat, rank, thread));
    run_for(heat, rank, 0, "pack_halo", "compute", about(1800 * US, 10));
    run_for(heat, rank, 0, "MPI_Isend", "mpi", about(400 * US, 20));
    return heat->now[rank][0];
}

static void heat_step(struct heat *heat)
{
    ns sent[RANKS];
    for (int rank = 0; rank < RANKS; rank++)
        sent[rank] = compute_and_send(heat, rank);

    ns all_arrived = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        ns halos = later(sent[(rank + RANKS - 1) % RANKS], sent[(rank + 1) % RANKS]);
        run_until(heat, rank, 0, "MPI_Waitall", "mpi",
                  later(halos, sent[rank]) + about(300 * US, 20));
        all_arrived = later(all_arrived, later(heat->now[rank][0], heat->now[rank][1]));
    }

    for (int rank = 0; rank < RANKS; rank++) {
        ns reduced = all_arrived + about(250 * US, 10);
        run_until(heat, rank, 0, "MPI_Allreduce", "mpi", reduced);
        run_until(heat, rank, 1, "omp_barrier", "openmp", reduced);
        if (heat->step % CHECKPOINT_EVERY != 0)
            continue;
        ns length = about(330 * MS, 15);
        for (int thread = 0; thread < THREADS; thread++)
            run_for(heat, rank, thread, "checkpoint", "io", length);
    }
}

static void write_heat(void)
{
    struct heat heat = {0};
    puts("node,rank,thread,cpu,state,category,start_ns,end_ns,step");
    for (heat.step = 1; heat.step <= STEPS; heat.step++)
        heat_step(&heat);
}

/* ---- training: a PyTorch profile of one process and one GPU, as Chrome JSON ---- */

enum { HOST_PID = 4100, MAIN_THREAD = 4100, AUTOGRAD_THREAD = 4131 };
enum { GPU_PID = 0, COMPUTE_STREAM = 7, NCCL_STREAM = 20 };
enum { TRAINING_STEPS = 6, SLOW_LOAD_STEP = 4, LAYERS = 8 };
#define ACTIVATION_BYTES (32LL << 20)

#define MICROSECONDS "%lld.%03lld"
#define MICROSECONDS_OF(time) (time) / US, (time) % US

struct operation {
    const char *name, *inner_name, *kernel;
    ns kernel_length;
    int stream;
};

static const char gemm[] = "void cutlass::Kernel<cutlass_80_tensorop_bf16_s16816gemm_256x128_32x3_"
                           "tn_align8>(cutlass_80_tensorop_bf16_s16816gemm_256x128_32x3_tn_align8::"
                           "Params)";
static const char activation[] =
    "void at::native::vectorized_elementwise_kernel<4, at::native::GeluCUDAKernelImpl(at::"
    "TensorIteratorBase&)::{lambda(c10::BFloat16)#1}, at::detail::Array<char*, 2> >(int, at::"
    "native::GeluCUDAKernelImpl(at::TensorIteratorBase&)::{lambda(c10::BFloat16)#1}, at::detail::"
    "Array<char*, 2>)";
static const char adam[] =
    "void at::native::multi_tensor_apply_kernel<at::native::"
    "TensorListMetadata<4>, at::native::FusedAdamMathFunctor<float, 4> >(at::"
    "native::TensorListMetadata<4>, float*, double, double)";
static const char reduction[] = "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevComm*, unsigned "
                                "long, ncclWork*)";

static const struct operation linear = {"aten::linear", "aten::addmm", gemm, 900 * US,
                                        COMPUTE_STREAM};
static const struct operation gelu = {"aten::gelu", NULL, activation, 220 * US, COMPUTE_STREAM};
static const struct operation gelu_backward = {"GeluBackward0", "aten::gelu_backward", activation,
                                               300 * US, COMPUTE_STREAM};
static const struct operation linear_backward = {"AddmmBackward0", "aten::mm", gemm, 1700 * US,
                                                 COMPUTE_STREAM};
static const struct operation all_reduce = {"c10d::allreduce_", "nccl:all_reduce", reduction,
                                            2900 * US, NCCL_STREAM};
static const struct operation update = {"aten::_fused_adam_", NULL, adam, 1500 * US,
                                        COMPUTE_STREAM};

struct training {
    ns now;
    int thread; /* the host thread that is at work */
    ns compute_free, nccl_free;
    int correlation;
    long long allocated;
};

/* Leaves the event open for more members. */
static void open_event(char phase, const char *category, const char *name, int pid, int tid, ns at)
{
    printf(",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,"
           "\"ts\":" MICROSECONDS,
           phase, category, name, pid, tid, MICROSECONDS_OF(at));
}

/* An interval of the host that ends now. */
static void host_interval(const struct training *run, const char *category, const char *name,
                          ns begin, const char *arguments)
{
    open_event('X', category, name, HOST_PID, run->thread, begin);
    printf(",\"dur\":" MICROSECONDS ",\"args\":{%s}}", MICROSECONDS_OF(run->now - begin),
           arguments);
}

static void launch(struct training *run, const struct operation *operation)
{
    char arguments[40];
    snprintf(arguments, sizeof arguments, "\"correlation\":%d", ++run->correlation);
    ns launched = run->now;
    run->now += about(40 * US, 25);
    host_interval(run, "cuda_runtime", "cudaLaunchKernel", launched, arguments);

    bool is_collective = operation->stream == NCCL_STREAM;
    ns *stream_free = is_collective ? &run->nccl_free : &run->compute_free;
    ns begin = later(run->now, later(run->compute_free, *stream_free)) + about(6 * US, 30);
    ns length = about(operation->kernel_length, is_collective ? 20 : 4);
    *stream_free = begin + length;
    open_event('X', "kernel", operation->kernel, GPU_PID, operation->stream, begin);
    printf(",\"dur\":" MICROSECONDS ",\"args\":{%s,\"device\":0,\"stream\":%d,%s}}",
           MICROSECONDS_OF(length), arguments, operation->stream,
           is_collective
               ? "\"Collective name\":\"allreduce\",\"In msg nelems\":33554432,\"Group size\":8"
               : "\"grid\":[512,1,1],\"block\":[256,1,1]");

    open_event('s', "ac2g", "ac2g", HOST_PID, run->thread, launched);
    printf(",\"id\":%d}", run->correlation);
    open_event('f', "ac2g", "ac2g", GPU_PID, operation->stream, begin);
    printf(",\"id\":%d,\"bp\":\"e\"}", run->correlation);
}

static void operate(struct training *run, const struct operation *operation)
{
    const char *shapes = "\"Input Dims\":[[4096,4096]],\"Input type\":[\"c10::BFloat16\"]";
    ns begin = run->now;
    run->now += about(70 * US, 25);
    ns inner_begin = run->now;
    run->now += about(130 * US, 25);
    launch(run, operation);
    run->now += about(30 * US, 25);
    if (operation->inner_name)
        host_interval(run, "cpu_op", operation->inner_name, inner_begin, shapes);
    run->now += about(30 * US, 25);
    host_interval(run, "cpu_op", operation->name, begin, shapes);
    run->now += about(90 * US, 25);
}

static void allocate(struct training *run, long long bytes)
{
    run->allocated += bytes;
    open_event('i', "cpu_instant_event", "[memory]", HOST_PID, run->thread, run->now);
    printf(",\"s\":\"t\",\"args\":{\"Bytes\":%lld,\"Total Allocated\":%lld}}", bytes,
           run->allocated);
    open_event('C', "memory", "GPU memory", HOST_PID, run->thread, run->now);
    printf(",\"args\":{\"allocated\":%lld}}", run->allocated);
}

static void forward(struct training *run)
{
    ns begin = run->now;
    run->now += 20 * US;
    for (int layer = 0; layer < LAYERS; layer++) {
        allocate(run, ACTIVATION_BYTES);
        operate(run, &linear);
        operate(run, &gelu);
    }
    host_interval(run, "user_annotation", "forward", begin, "");
}

static void backward(struct training *run)
{
    ns begin = run->now;
    run->thread = AUTOGRAD_THREAD;
    for (int layer = 0; layer < LAYERS; layer++) {
        operate(run, &gelu_backward);
        operate(run, &linear_backward);
        allocate(run, -ACTIVATION_BYTES);
        if (layer % 2 == 1)
            operate(run, &all_reduce);
    }
    run->thread = MAIN_THREAD;
    host_interval(run, "user_annotation", "backward", begin, "");
}

static void training_step(struct training *run, int step)
{
    ns step_begin = run->now;
    run->now += 30 * US;
    ns begin = run->now;
    run->now += about(step == SLOW_LOAD_STEP ? 24 * MS : 2 * MS, 10);
    host_interval(run, "user_annotation", "enumerate(DataLoader)#__next__", begin, "");

    forward(run);
    backward(run);

    begin = run->now;
    run->now += 60 * US;
    run->compute_free = later(run->compute_free, run->nccl_free);
    operate(run, &update);
    host_interval(run, "user_annotation", "Optimizer.step#Adam.step", begin, "");

    begin = run->now;
    run->now = later(run->now, run->compute_free) + 15 * US;
    host_interval(run, "cuda_runtime", "cudaDeviceSynchronize", begin, "");

    char name[40];
    snprintf(name, sizeof name, "ProfilerStep#%d", step);
    run->now += 30 * US;
    host_interval(run, "user_annotation", name, step_begin, "");
}

static void describe(const char *what, int pid, int tid, const char *key, const char *value)
{
    open_event('M', "__metadata", what, pid, tid, 0);
    printf(",\"args\":{\"%s\":\"%s\"}}", key, value);
}

static void write_training(void)
{
    printf("{\"schemaVersion\":1,\"distributedInfo\":{\"backend\":\"nccl\",\"rank\":0,"
           "\"world_size\":8},\"traceEvents\":[\n"
           "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"python\"}}",
           HOST_PID);
    describe("process_labels", HOST_PID, 0, "labels", "CPU");
    describe("thread_name", HOST_PID, MAIN_THREAD, "name", "thread 4100 (python)");
    describe("thread_name", HOST_PID, AUTOGRAD_THREAD, "name", "thread 4131 (pt_autograd_0)");
    describe("process_name", GPU_PID, 0, "name", "python");
    describe("process_labels", GPU_PID, 0, "labels", "GPU 0");
    describe("thread_name", GPU_PID, COMPUTE_STREAM, "name", "stream 7");
    describe("thread_name", GPU_PID, NCCL_STREAM, "name", "stream 20");

    struct training run = {.now = 1000 * MS, .thread = MAIN_THREAD, .allocated = 1LL << 30};
    for (int step = 1; step <= TRAINING_STEPS; step++)
        training_step(&run, step);
    puts("\n]}");
}

/* ---- warm-up: one kernel launched twice, with a timer around each launch ---- */

static void timed_launch(struct training *run, ns call_length)
{
    char arguments[40];
    snprintf(arguments, sizeof arguments, "\"correlation\":%d", ++run->correlation);
    ns timer_begin = run->now, launched = run->now + 5 * US;
    run->now = launched + call_length;
    host_interval(run, "cuda_runtime", "cudaLaunchKernel", launched, arguments);
    run->now += 5 * US;
    host_interval(run, "user_annotation", "host timer", timer_begin, "");

    ns begin = run->now + 5 * US, length = 640 * MS;
    open_event('X', "kernel", "jacobi", GPU_PID, COMPUTE_STREAM, begin);
    printf(",\"dur\":" MICROSECONDS ",\"args\":{%s,\"device\":0,\"stream\":%d}}",
           MICROSECONDS_OF(length), arguments, COMPUTE_STREAM);

    ns wait_begin = run->now;
    run->now = begin + length + 15 * US;
    host_interval(run, "cuda_runtime", "cudaDeviceSynchronize", wait_begin, "");
}

static void write_warm_up(void)
{
    printf("{\"traceEvents\":[\n"
           "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"solver\"}}",
           HOST_PID);
    describe("process_labels", HOST_PID, 0, "labels", "CPU");
    describe("thread_name", HOST_PID, MAIN_THREAD, "name", "main");
    describe("process_labels", GPU_PID, 0, "labels", "GPU 0");
    describe("thread_name", GPU_PID, COMPUTE_STREAM, "name", "stream 7");

    struct training run = {.now = 1000 * MS, .thread = MAIN_THREAD};
    timed_launch(&run, 6700 * MS);
    timed_launch(&run, 70 * MS);
    puts("\n]}");
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "heat") == 0) {
        write_heat();
    } else if (argc == 2 && strcmp(argv[1], "training") == 0) {
        write_training();
    } else if (argc == 2 && strcmp(argv[1], "warm-up") == 0) {
        write_warm_up();
    } else {
        fputs("usage: simulate heat|training|warm-up >FILE\n", stderr);
        return 2;
    }
    return fflush(stdout) != 0 || ferror(stdout);
}
