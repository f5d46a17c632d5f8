#include "dialect.h"

#include "layup/base/file.h"

unsigned category_traits(struct text category)
{
    static const struct {
        const char *name;
        unsigned traits;
    } categories[] = {
        {"cpu_op", TRAIT_HOST | TRAIT_PROFILER},
        {"user_annotation", TRAIT_HOST},
        {"python_function", TRAIT_HOST},
        {"cuda_runtime", TRAIT_HOST | TRAIT_LAUNCHES | TRAIT_PROFILER},
        {"cuda_driver", TRAIT_HOST | TRAIT_LAUNCHES | TRAIT_PROFILER},
        {"xpu_runtime", TRAIT_HOST | TRAIT_LAUNCHES | TRAIT_PROFILER},
        {"xpu_driver", TRAIT_HOST | TRAIT_LAUNCHES | TRAIT_PROFILER},
        {"mtia_runtime", TRAIT_HOST | TRAIT_LAUNCHES | TRAIT_PROFILER},
        {"privateuse1_runtime", TRAIT_HOST | TRAIT_LAUNCHES | TRAIT_PROFILER},
        {"privateuse1_driver", TRAIT_HOST | TRAIT_LAUNCHES | TRAIT_PROFILER},
        {"kernel", TRAIT_DEVICE | TRAIT_LAUNCHED},
        {"mtia_ccp_events", TRAIT_DEVICE | TRAIT_LAUNCHED | TRAIT_PROFILER},
        {"gpu_memcpy", TRAIT_DEVICE | TRAIT_LAUNCHED | TRAIT_PROFILER},
        {"gpu_memset", TRAIT_DEVICE | TRAIT_LAUNCHED | TRAIT_PROFILER},
        {"cuda_sync", TRAIT_DEVICE | TRAIT_PROFILER},
        {"gpu_user_annotation", TRAIT_DEVICE | TRAIT_PROFILER},
        /* Kineto in 2021 */
        {"Operator", TRAIT_HOST},
        {"Runtime", TRAIT_HOST | TRAIT_LAUNCHES},
        {"Kernel", TRAIT_DEVICE | TRAIT_LAUNCHED},
        {"Memcpy", TRAIT_DEVICE | TRAIT_LAUNCHED},
        {"Memset", TRAIT_DEVICE | TRAIT_LAUNCHED},
        /* unitrace */
        {"gpu_op", TRAIT_DEVICE},
    };
    for (size_t i = 0; category.size && i < COUNT_OF(categories); i++)
        if (category.data[0] == categories[i].name[0] && text_is(category, categories[i].name))
            return categories[i].traits;
    return 0;
}

struct text flow_family(struct text category)
{
    bool is_old = text_is(category, "async") || text_is(category, "async_cpu_to_gpu");
    return is_old ? LAUNCH_CATEGORY : category;
}

enum arrow_type flow_type(struct text category, struct text name)
{
    bool is_launch;
    if (text_is(name, "dep")) /* rocprof and unitrace */
        is_launch = text_is(category, "DataFlow") || text_find(category, "Flow_H2D_");
    else if (text_is(category, "async"))
        is_launch = text_is(name, "launch");
    else
        is_launch = text_equal(flow_family(category), LAUNCH_CATEGORY);
    return is_launch ? ARROW_LAUNCH : ARROW_FLOW;
}

static bool take_prefix(struct text *rest, const char *prefix)
{
    if (!text_starts_any_case(*rest, prefix))
        return false;
    *rest = text_after(*rest, strlen(prefix));
    return true;
}

static bool take_space(struct text *rest)
{
    return take_prefix(rest, " ") || take_prefix(rest, "\u00a0");
}

static struct text take_digits(struct text *rest)
{
    struct text digits = {rest->data, 0};
    while (digits.size < rest->size && is_digit(rest->data[digits.size]))
        digits.size++;
    *rest = text_after(*rest, digits.size);
    return digits;
}

/* Moves past the first `word`, in any case. */
static bool take_through(struct text *rest, const char *word)
{
    for (struct text from = *rest; from.size; from = text_after(from, 1))
        if (take_prefix(&from, word)) {
            *rest = from;
            return true;
        }
    return false;
}

/* "rank 3" or "MPI Rank 3", alone or before other words. Returns those other words. */
static struct text read_rank(struct text name, struct process_facts *facts)
{
    struct text rest = name;
    if (take_prefix(&rest, "MPI"))
        take_space(&rest);
    if (!take_prefix(&rest, "rank") || !take_space(&rest))
        return name;
    struct text digits = take_digits(&rest);
    if (rest.size && rest.data[0] != ' ' && rest.data[0] != ':' && rest.data[0] != ',')
        return name;
    return parse_integer(digits, &facts->rank) ? text_trim(rest) : name;
}

static void set_device(struct process_facts *facts, struct text type, struct text number)
{
    facts->is_device = true;
    facts->device_type = type;
    facts->device_number = number;
}

/* "HOST<node>" or "DEVICE<node>[model] address #device.tile" */
static bool read_unitrace(struct text rest, struct process_facts *facts)
{
    bool is_device = take_prefix(&rest, "DEVICE<");
    if (!is_device && !take_prefix(&rest, "HOST<"))
        return false;
    facts->producer = PRODUCER_UNITRACE;
    facts->node = text_split(&rest, '>');
    if (is_device)
        set_device(facts, TEXT("GPU"), take_through(&rest, " #") ? text_trim(rest) : TEXT(""));
    return true;
}

/* "/job:worker/replica:0/task:3/cpu:0 Compute", "/device:GPU:0/stream:7" or "/host:CPU" */
static void read_xla_place(struct text name, struct process_facts *facts)
{
    struct text rest = name;
    if (take_prefix(&rest, "/job:") && take_through(&rest, "/task:") &&
        parse_integer(take_digits(&rest), &facts->rank)) {
        facts->producer = PRODUCER_TENSORFLOW;
        facts->task = (struct text){name.data, name.size - rest.size};
    } else if (text_starts(name, "/host:CPU") && !text_ends(name, " Compute")) {
        facts->producer = PRODUCER_JAX;
    }
    if (take_through(&rest, "gpu:"))
        set_device(facts, TEXT("GPU"), take_digits(&rest));
    else if (take_through(&rest, "tpu:"))
        set_device(facts, TEXT("TPU"), take_digits(&rest));
    /* Without a stream in its name, it shows the host dispatching to that device. */
    if (text_starts(rest, "/stream:all"))
        facts->role = LINE_SUMMARY;
    else if (facts->task.size && text_is(rest, " Compute"))
        facts->role = LINE_LABELS;
}

enum line_role line_role(struct text name)
{
    static const char *const labels[] = {
        "Steps",          "XLA Modules",          "XLA TraceMe",   "TensorFlow Name Scope",
        "TensorFlow Ops", "Framework Name Scope", "Framework Ops", "Source code",
        "Launch Stats",
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (text_is(name, labels[i]))
            return LINE_LABELS;
    return text_is(name, "XLA Ops") ? LINE_SUMMARY : LINE_WORK;
}

struct process_facts read_process_name(struct text name)
{
    struct process_facts facts = {.rank = NO_RANK};
    if (read_unitrace(read_rank(name, &facts), &facts))
        return facts;
    if (text_starts(name, "/job:") || text_starts(name, "/host:") ||
        text_starts(name, "/device:") || text_starts(name, "/gpu:"))
        read_xla_place(name, &facts);
    else if (text_is(name, "CPU HIP API") || text_is(name, "CPU HSA API"))
        facts.producer = PRODUCER_ROCPROF;
    return facts;
}

void read_device_label(struct text label, struct process_facts *facts)
{
    if (text_is(label, "COPY")) {
        set_device(facts, TEXT("GPU"), TEXT("copy"));
    } else if (take_prefix(&label, "GPU")) {
        label = text_trim(label);
        struct text number = take_digits(&label);
        if (number.size && !label.size)
            set_device(facts, TEXT("GPU"), number);
    }
}

struct text jax_host_of(const char *path)
{
    const char *name = path_last_part(path);
    const char *ending = strstr(name, ".trace.json");
    return (struct text){name, ending ? (size_t)(ending - name) : 0};
}
