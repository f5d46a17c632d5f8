#include "layup/analysis/classes.h"

#include "layup/base/file.h"
#include "layup/base/lines.h"

enum { RULES_FILE_LIMIT = 1 << 20 };

static const char *const class_names[] = {
    "mpi",    "communication", "wait", "all-to-all",  "broadcast",  "reduce",
    "memory", "annotation",    "step", "nonblocking", "completion", "exchange",
    "io",     "operator",      "sync", "loader",
};

/* The kernels with which vLLM, SGLang, TensorRT-LLM and PyTorch's symmetric memory bypass NCCL. */
#define OWN_COLLECTIVES                                                                    \
    "*cross_device_reduce_*, *multimem_all_*, *_shot_all_reduce*, *ShotAllReduceKernel*, " \
    "*allreduce_fusion_kernel*, *quickreduce::allreduce*"

/* In the form of the user's file. MPE's old logs leave "MPI_" off the names. */
static const char built_in_rules[] =
    "mpi MPI_*, PMPI_*, category:MPI\n"
    "communication MPI_*, PMPI_*, category:MPI, nccl*, *ncclKernel*, *ncclDevKernel*, rccl*, "
    "hccl*\n"
    "all-to-all *MPI_Barrier, *MPI_Allreduce*, *MPI_Alltoall*, *MPI_Allgather*, "
    "*MPI_Reduce_scatter*\n"
    "all-to-all BARRIER, ALLREDUCE, ALLTOALL, ALLTOALLV, ALLGATHER, ALLGATHERV, REDUCE_SCATTER\n"
    "all-to-all *nccl*Kernel*AllReduce*, *nccl*Kernel*AllGather*, *nccl*Kernel*ReduceScatter*\n"
    "all-to-all ncclAllReduce*Kernel*, ncclAllGather*Kernel*, ncclReduceScatter*Kernel*\n"
    "all-to-all *nccl*Kernel_Generic*, mscclKernel*, gloo:all*, gloo:reduce_scatter*, "
    "gloo:barrier\n"
    "all-to-all " OWN_COLLECTIVES "\n"
    "communication gloo:*, mscclKernel*, " OWN_COLLECTIVES "\n"
    "not all-to-all *MPI_*_init, category:cpu_op, category:python_function\n"
    "broadcast *MPI_Bcast, *MPI_Scatter, *MPI_Scatterv, BCAST\n"
    "broadcast *nccl*Kernel_Broadcast*, gloo:broadcast, gloo:scatter\n"
    "reduce *nccl*Kernel_Reduce_*, gloo:reduce, gloo:gather\n"
    "reduce *MPI_Reduce, *MPI_Gather, *MPI_Gatherv\n"
    "wait *MPI_Wait*, *MPI_Recv, *MPI_Sendrecv*, *MPI_Probe, *MPI_Barrier, *MPI_Allreduce*\n"
    "wait *MPI_Alltoall*, *MPI_Allgather*, *MPI_Reduce*, *MPI_Bcast, *MPI_Win_fence, BARRIER, "
    "RECV\n"
    "wait *MPI_Send, *MPI_Ssend, *MPI_Mprobe, *MPI_Neighbor_*, *MPI_Finalize\n"
    "wait *MPI_Scan, *MPI_Exscan\n"
    "wait *omp*barrier*, *omp*taskwait*, pthread_barrier_wait, pthread_join, pthread_cond_*wait\n"
    "wait category:Paraver wait\n"
    "wait omp critical, omp lock, pthread_rwlock_??lock\n"
    "wait pthread_mutex_lock, cu*Synchronize, hip*Synchronize, ze*Synchronize, clFinish\n"
    "memory Memcpy*, Memset*, dma*, category:gpu_memcpy, category:gpu_memset\n"
    "memory CopyHostTo*, CopyDeviceTo*, ze*AppendMemoryCopy*, ze*AppendMemoryFill*\n"
    "memory ?CUDA memcpy *, ?CUDA memset?, category:MEMORY_COPY\n"
    "annotation category:Trace, category:user_annotation\n"
    "not annotation gloo:*\n"
    "annotation category:gpu_user_annotation, category:cuda_sync, ProfilerStep#*\n"
    "operator category:cpu_op, category:Operator, aten::*\n"
    "sync cu*Synchronize, hip*Synchronize, ze*Synchronize, clFinish\n"
    "sync cudaMemcpy, cuMemcpyDtoH, cuMemcpyDtoH_v2, hipMemcpy, hipMemcpyDtoH, "
    "hipMemcpyWithStream\n"
    "loader enumerate(DataLoader)*, IteratorGetNext*, */dataloader.py(*): __next__\n"
    "nonblocking *MPI_I*send, *MPI_I*recv, *MPI_Test*, *MPI_Start*, ISEND, IRECV, TEST, TESTALL\n"
    "completion *MPI_Wait*, *MPI_Test*, WAIT, WAITALL, WAITANY, WAITSOME, TEST, TESTALL\n"
    "exchange *nccl*Kernel*SendRecv*, ncclSendRecv*Kernel*\n"
    "io *MPI_File_*, H5Dread, H5Dwrite, pread, pread64, pwrite, pwrite64, fread, fwrite, fsync\n"
    "io category:file I/O\n"
    "step ProfilerStep#*, category:xla_step\n"
    "annotation category:xla_step\n"
    "communication category:xla_collective, category:xla_transfer\n"
    "all-to-all category:xla_collective\n"
    /* XLA calls a launch by the name of its kernel. */
    "not communication category:xla_launch\n"
    "not all-to-all category:xla_launch\n"
    "not broadcast category:xla_launch\n"
    "not reduce category:xla_launch\n"
    "not exchange category:xla_launch\n";

const char *class_name(enum state_class class)
{
    return class_names[__builtin_ctz(class)];
}

static struct text take_word(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != ' ' && rest->data[size] != '\t')
        size++;
    struct text word = {rest->data, size};
    *rest = text_trim(text_after(*rest, size));
    return word;
}

/* "[not] CLASS PATTERN, PATTERN...". Gives what is wrong with it, or NULL. */
static const char *add_rules(struct classes *classes, struct text line, unsigned number)
{
    struct class_rule rule = {.line = number};
    struct text word = take_word(&line);
    rule.removes = text_is(word, "not");
    if (rule.removes)
        word = take_word(&line);
    for (unsigned i = 0; i < COUNT_OF(class_names); i++)
        if (text_is_any_case(word, class_names[i]))
            rule.class = (enum state_class)(1U << i);
    if (!rule.class)
        return "begin with mpi, communication, wait, all-to-all, broadcast, reduce, memory, "
               "annotation, step, nonblocking, completion, exchange, io, operator, sync or loader";
    if (!line.size)
        return "put a pattern after the class, such as: wait my_barrier*";

    while (line.size) {
        struct text pattern = text_trim(text_split(&line, ','));
        rule.is_on_category = text_starts(pattern, "category:");
        rule.pattern = arena_copy(
            &classes->arena, text_after(pattern, rule.is_on_category ? strlen("category:") : 0));
        if (pattern.size)
            ARRAY_PUSH(&classes->rules, rule);
    }
    return NULL;
}

static void read_rules(struct classes *classes, struct text text, const char *path)
{
    struct text line;
    for (unsigned number = 1; text_next_line(&text, &line); number++) {
        line = text_trim(line);
        const char *problem =
            line.size && line.data[0] != '#' ? add_rules(classes, line, path ? number : 0) : NULL;
        if (problem)
            buffer_printf(&classes->problems, "%s:%u: %s\n", text_of(path).data, number, problem);
    }
}

/* Most names lack the pattern's first plain part, which is quick to see. */
static bool matches(const char *pattern, const char *plain_part, const char *name)
{
    return strcasestr(name, plain_part) && glob_matches(pattern, name, true);
}

static const char *plain_part_of(const char *pattern, struct arena *arena)
{
    const char *start = pattern + strspn(pattern, "*?");
    return arena_copy(arena, (struct text){start, strcspn(start, "*?[\\")});
}

/* `is_matched` is working memory, for each state and each category. */
static void apply(struct classes *classes, const struct trace *trace, struct class_rule *rule,
                  bool *is_matched)
{
    const char *plain = plain_part_of(rule->pattern, &classes->arena);
    size_t count = rule->is_on_category ? trace->category_count : trace->state_count, found = 0;
    for (size_t i = 0; i < count; i++) {
        is_matched[i] =
            matches(rule->pattern, plain,
                    rule->is_on_category ? trace->categories[i] : trace->states[i].name);
        found += is_matched[i];
    }
    for (size_t i = 0; found && i < trace->kind_count; i++) {
        if (!is_matched[rule->is_on_category ? trace->kinds[i].category : trace->kinds[i].state])
            continue;
        if (!rule->line && state_is_sampled(trace, trace->kinds[i].state))
            continue; /* a function that is named like a call is none */
        if (rule->removes)
            classes->of_kind[i] &= (uint16_t)~rule->class;
        else
            classes->of_kind[i] |= (uint16_t)rule->class;
        rule->intervals += trace->kind_intervals[i];
    }
}

static struct classes *classes_from_text(const struct trace *trace, struct text user_rules,
                                         const char *path)
{
    struct classes *classes = xcalloc(1, sizeof *classes);
    bool *is_matched = xcalloc(MAX(trace->state_count, trace->category_count), sizeof *is_matched);
    classes->of_kind = arena_allocate(&classes->arena, trace->kind_count, sizeof *classes->of_kind);
    read_rules(classes, text_of(built_in_rules), NULL);
    read_rules(classes, user_rules, path);
    for (size_t i = 0; i < classes->rules.count; i++)
        apply(classes, trace, &classes->rules.items[i], is_matched);
    for (size_t i = 0; i < trace->kind_count; i++)
        classes->present |= classes->of_kind[i];
    free(is_matched);
    return classes;
}

struct classes *classes_new(const struct trace *trace, struct error *err)
{
    char *folder = folder_for_user("XDG_CONFIG_HOME", ".config");
    char *path = folder ? path_join(folder, "rules") : NULL;
    bool has_file = path && !file_is_absent(path);
    struct input *input = has_file ? input_open(path, (struct input_watch){0}, err) : NULL;
    if (input)
        input_decode_text(input);
    struct text rules = input ? input_peek(input, RULES_FILE_LIMIT) : TEXT("");
    bool ok = input ? !input_problem(input) || fail(err, "%s: %s", path, input_problem(input))
                    : !has_file;
    struct classes *classes = ok ? classes_from_text(trace, rules, path) : NULL;
    input_close(input);
    free(path);
    free(folder);
    return classes;
}

void classes_free(struct classes *classes)
{
    if (!classes)
        return;
    free(classes->rules.items);
    buffer_free(&classes->problems);
    arena_free(&classes->arena);
    free(classes);
}

bool *classes_select(const struct classes *classes, const struct trace *trace, unsigned wanted)
{
    bool *kinds = xcalloc(trace->kind_count, sizeof *kinds);
    for (size_t i = 0; i < trace->kind_count; i++)
        kinds[i] = classes->of_kind[i] & wanted;
    return kinds;
}
