#include "track_table.h"

#include "dialect.h"
#include "layup/base/buffer.h"

#include <pthread.h>

enum { DEVICE_NUMBER_LIMIT = 256 }; /* a larger pid is no device's number */

struct process_entry {
    uint32_t id; /* the sink's; NO_ID while it has no event */
    struct text name, label;
    int64_t sort_index;
    struct process_facts facts;
};

struct track_entry {
    uint32_t id; /* the sink's; NO_ID while it has no event */
    uint32_t process;
    struct text tid, name;
    struct text device; /* as layup's export gives it */
    int64_t sort_index;
    unsigned traits;
};

struct track_table {
    pthread_mutex_t lock;
    struct names pids; /* indexes `processes` */
    struct names texts;
    struct map track_indexes; /* by process and tid */
    ARRAY(struct process_entry) processes;
    ARRAY(struct track_entry) tracks;
};

struct track_table *track_table_new(void)
{
    struct track_table *track_table = xcalloc(1, sizeof *track_table);
    pthread_mutex_init(&track_table->lock, NULL);
    return track_table;
}

void track_table_free(struct track_table *track_table)
{
    pthread_mutex_destroy(&track_table->lock);
    names_free(&track_table->pids);
    names_free(&track_table->texts);
    map_free(&track_table->track_indexes);
    free(track_table->processes.items);
    free(track_table->tracks.items);
    free(track_table);
}

/* ---- Gathering ---- */

static struct process_entry *process_entry(struct track_table *track_table, struct text pid)
{
    ARRAY_RESERVE(&track_table->processes, track_table->processes.count + 1);
    uint32_t index = names_add(&track_table->pids, pid);
    if (index == track_table->processes.count)
        track_table->processes.items[track_table->processes.count++] =
            (struct process_entry){.id = NO_ID, .name = TEXT(""), .label = TEXT("")};
    return &track_table->processes.items[index];
}

static uint64_t track_key(uint32_t process, uint32_t tid)
{
    return (uint64_t)process << 32 | tid;
}

static struct track_entry *track_entry(struct track_table *track_table, struct text pid,
                                       struct text tid)
{
    struct process_entry *process = process_entry(track_table, pid);
    uint32_t tid_index = names_add(&track_table->texts, tid);
    ARRAY_RESERVE(&track_table->tracks, track_table->tracks.count + 1);

    uint32_t process_index = (uint32_t)(process - track_table->processes.items);
    uint64_t key = track_key(process_index, tid_index);
    uint32_t index = map_get(&track_table->track_indexes, key);
    if (index == NO_ID) {
        index = (uint32_t)track_table->tracks.count;
        map_put(&track_table->track_indexes, key, index);
        track_table->tracks.items[track_table->tracks.count++] =
            (struct track_entry){.id = NO_ID,
                                 .process = process_index,
                                 .tid = track_table->texts.texts.items[tid_index]};
    }
    return &track_table->tracks.items[index];
}

struct track track_table_track(struct track_table *track_table, struct sink *sink, struct text pid,
                               struct text tid, unsigned traits)
{
    struct track found = {0};
    pthread_mutex_lock(&track_table->lock);
    struct track_entry *track = track_entry(track_table, pid, tid);
    struct process_entry *process = &track_table->processes.items[track->process];
    if (process->id == NO_ID)
        process->id = sink_process(sink, pid);
    found.process = process->id;
    if (track->id == NO_ID)
        track->id = sink_thread(sink, found.process, tid);
    found.thread = track->id;
    track->traits |= traits;
    pthread_mutex_unlock(&track_table->lock);
    return found;
}

static void keep_text(struct track_table *track_table, struct text text, struct text *kept)
{
    uint32_t index = names_add(&track_table->texts, text);
    *kept = track_table->texts.texts.items[index];
}

static void describe_thread(struct track_table *track_table, struct track_entry *track,
                            struct metadata said)
{
    if (text_is(said.event, "thread_name") && text_is(said.key, "name")) {
        keep_text(track_table, said.value, &track->name);
        return;
    }
    if (text_is(said.key, "layup_device")) {
        keep_text(track_table, said.value, &track->device);
        return;
    }
    if (text_is(said.key, "sort_index"))
        parse_scaled(said.value, 0, &track->sort_index);
}

static void describe_pid(struct track_table *track_table, struct process_entry *process,
                         struct metadata said)
{
    if (text_is(said.event, "process_name") && text_is(said.key, "name")) {
        keep_text(track_table, said.value, &process->name);
        return;
    }
    if (text_is(said.event, "process_labels") && text_is(said.key, "labels")) {
        keep_text(track_table, said.value, &process->label);
        return;
    }
    if (text_is(said.key, "sort_index"))
        parse_scaled(said.value, 0, &process->sort_index);
}

void track_table_describe(struct track_table *track_table, struct text pid, struct text tid,
                          struct metadata metadata)
{
    pthread_mutex_lock(&track_table->lock);
    if (text_starts(metadata.event, "thread_")) {
        struct track_entry *track = track_entry(track_table, pid, tid);
        describe_thread(track_table, track, metadata);
    } else if (text_starts(metadata.event, "process_")) {
        struct process_entry *process = process_entry(track_table, pid);
        describe_pid(track_table, process, metadata);
    }
    pthread_mutex_unlock(&track_table->lock);
}

/* ---- Conclusions ---- */

struct verdict {
    size_t named_by[PRODUCER_COUNT]; /* how many processes */
    bool is_gpu_profile;             /* Kineto's categories mean what they mean there */
    bool has_several_ranks;
    int64_t rank; /* the only one, or NO_RANK */
};

static int compare_tasks(const void *a, const void *b)
{
    return natural_compare(((const struct text *)a)->data, ((const struct text *)b)->data);
}

/* Where several TensorFlow jobs share a file, each has a task 0: number them all afresh. */
static void number_tasks(struct track_table *track_table)
{
    struct names tasks = {0};
    struct map by_number = {0};
    for (size_t i = 0; i < track_table->processes.count; i++) {
        const struct process_facts *facts = &track_table->processes.items[i].facts;
        if (facts->task.size) {
            names_add(&tasks, facts->task);
            map_put(&by_number, (uint64_t)facts->rank, 0);
        }
    }
    if (by_number.count < tasks.texts.count) {
        ARRAY_SORT(&tasks.texts, compare_tasks);
        for (size_t i = 0; i < track_table->processes.count; i++) {
            struct process_facts *facts = &track_table->processes.items[i].facts;
            struct text task;
            if (!facts->task.size)
                continue;
            keep_text(track_table, facts->task, &task);
            const struct text *found =
                bsearch(&task, tasks.texts.items, tasks.texts.count, sizeof task, compare_tasks);
            facts->rank = found ? found - tasks.texts.items : NO_RANK;
        }
    }
    names_free(&tasks);
    map_free(&by_number);
}

static struct verdict judge(const struct track_table *track_table, const struct file_facts *file)
{
    struct verdict verdict = {.rank = NO_RANK};
    for (size_t i = 0; i < track_table->processes.count; i++) {
        const struct process_facts *facts = &track_table->processes.items[i].facts;
        verdict.named_by[facts->producer]++;
        if (facts->rank == NO_RANK)
            continue;
        verdict.has_several_ranks |= verdict.rank != NO_RANK && verdict.rank != facts->rank;
        verdict.rank = facts->rank;
    }
    if (file->rank != NO_RANK)
        verdict.rank = file->rank;

    unsigned traits = 0;
    for (size_t i = 0; i < track_table->tracks.count; i++)
        traits |= track_table->tracks.items[i].traits;
    verdict.is_gpu_profile =
        traits & TRAIT_PROFILER || (traits && file->has_schema_version) || file->rank != NO_RANK;
    return verdict;
}

/* These profilers use pids for the parts of one process. */
static bool is_one_process(const struct verdict *verdict)
{
    return !verdict->has_several_ranks &&
           (verdict->is_gpu_profile || verdict->named_by[PRODUCER_UNITRACE] ||
            verdict->named_by[PRODUCER_ROCPROF] || verdict->named_by[PRODUCER_TENSORFLOW] ||
            verdict->named_by[PRODUCER_JAX] == 1);
}

static void describe_process(struct process_entry *process, struct sink *sink,
                             const struct verdict *verdict)
{
    struct process_facts *facts = &process->facts;
    if (verdict->named_by[PRODUCER_ROCPROF])
        read_device_label(process->name, facts);
    else if (verdict->is_gpu_profile)
        read_device_label(process->label, facts);

    if (facts->node.size && !verdict->has_several_ranks && facts->producer == PRODUCER_UNITRACE)
        sink_set_file_node(sink, facts->node);
    if (process->id == NO_ID)
        return;
    sink_sort_process(sink, process->id, process->sort_index);
    if (facts->rank != NO_RANK)
        sink_set_rank(sink, process->id, facts->rank);
    if (facts->node.size)
        sink_set_node(sink, process->id, facts->node);

    /* The name of a part would be misleading for the whole rank. */
    if (facts->task.size)
        sink_name_process(sink, process->id, facts->task);
    else if (process->name.size && !facts->is_device && !verdict->named_by[PRODUCER_ROCPROF] &&
             !verdict->named_by[PRODUCER_TENSORFLOW] && facts->producer != PRODUCER_JAX)
        sink_name_process(sink, process->id, process->name);
}

static struct text track_name(const struct track_table *track_table,
                              const struct track_entry *track, const struct verdict *verdict)
{
    if (track->name.size)
        return track->name;
    const struct process_entry *process = &track_table->processes.items[track->process];
    if (verdict->named_by[PRODUCER_ROCPROF] || verdict->named_by[PRODUCER_TENSORFLOW])
        return text_after(process->name,
                          process->facts.task.size ? process->facts.task.size + 1 : 0);

    /* uftrace names a thread as if it were a process, which then has no events. */
    uint32_t as_process = names_find(&track_table->pids, track->tid);
    if (as_process != NO_ID && track_table->processes.items[as_process].id == NO_ID) {
        uint64_t key = track_key(as_process, names_find(&track_table->texts, track->tid));
        uint32_t alias = map_get(&track_table->track_indexes, key);
        if (alias != NO_ID)
            return track_table->tracks.items[alias].name;
    }
    bool is_word = strspn(track->tid.data, "-0123456789") < track->tid.size;
    return is_word ? track->tid : TEXT("");
}

/* Leaves `device` empty for a thread of the host. In a container, the host's pid can equal a GPU's
 * number, so categories count for more than the process's label. */
static void name_device(const struct track_table *track_table, const struct track_entry *track,
                        const struct verdict *verdict, struct buffer *device)
{
    const struct process_facts *facts = &track_table->processes.items[track->process].facts;
    bool has_device_work = verdict->is_gpu_profile && track->traits & TRAIT_DEVICE;
    buffer_clear(device);
    if (track->device.size) {
        buffer_add_text(device, track->device);
    } else if (facts->is_device && (has_device_work || !(track->traits & TRAIT_HOST))) {
        buffer_printf(device, "%.*s %.*s", TEXT_ARGS(facts->device_type),
                      TEXT_ARGS(facts->device_number));
    } else if (has_device_work) {
        int64_t number;
        buffer_add_string(device, "GPU");
        if (facts->rank == NO_RANK &&
            parse_integer(track_table->pids.texts.items[track->process], &number) && number >= 0 &&
            number < DEVICE_NUMBER_LIMIT)
            buffer_printf(device, " %d", (int)number);
    }
}

static enum line_role role_of(const struct track_table *track_table,
                              const struct track_entry *track)
{
    const struct process_facts *facts = &track_table->processes.items[track->process].facts;
    return facts->is_device && !track->device.size ? MAX(facts->role, line_role(track->name))
                                                   : LINE_WORK;
}

static void describe_tracks(const struct track_table *track_table, struct sink *sink,
                            const struct verdict *verdict)
{
    struct buffer device = {0};
    struct map has_streams = {0};
    for (enum line_role role = LINE_WORK; role <= LINE_LABELS; role++) {
        for (size_t i = 0; i < track_table->tracks.count; i++) {
            const struct track_entry *track = &track_table->tracks.items[i];
            if (track->id == NO_ID || role_of(track_table, track) != role)
                continue;
            struct text name = text_trim(track_name(track_table, track, verdict));
            if (name.size && !text_equal(name, track->device))
                sink_name_thread(sink, track->id, name);
            if (track->sort_index)
                sink_sort_thread(sink, track->id, track->sort_index);
            name_device(track_table, track, verdict, &device);
            if (!device.size || role == LINE_LABELS)
                continue;
            int64_t rank = track_table->processes.items[track->process].facts.rank;
            uint64_t key =
                text_hash(buffer_text(&device), verdict->has_several_ranks ? (uint64_t)rank : 0);
            if (role == LINE_WORK)
                map_put(&has_streams, key, 0);
            if (role == LINE_WORK || map_get(&has_streams, key) == NO_ID)
                sink_set_device(sink, track->id, text_trim(buffer_text(&device)));
        }
    }
    map_free(&has_streams);
    buffer_free(&device);
}

void track_table_finish(struct track_table *track_table, struct sink *sink,
                        const struct file_facts *file)
{
    for (size_t i = 0; i < track_table->processes.count; i++)
        track_table->processes.items[i].facts =
            read_process_name(track_table->processes.items[i].name);
    number_tasks(track_table);

    struct verdict verdict = judge(track_table, file);
    if (is_one_process(&verdict)) {
        sink_join_processes(sink);
        if (verdict.rank != NO_RANK)
            sink_set_file_rank(sink, verdict.rank);
    }
    if (verdict.named_by[PRODUCER_JAX] == 1 && jax_host_of(file->path).size)
        sink_set_file_node(sink, jax_host_of(file->path));

    for (size_t i = 0; i < track_table->processes.count; i++)
        describe_process(&track_table->processes.items[i], sink, &verdict);
    describe_tracks(track_table, sink, &verdict);
}
