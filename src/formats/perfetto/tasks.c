/* The names of processes and threads. A trace may list all that a machine runs, so only those of
 * tasks with events are passed on. */
#include "formats/chrome/dialect.h"
#include "reader.h"

#include <inttypes.h>
#include <stdio.h>

enum { TREE_PROCESS = 1, TREE_THREAD };
enum { PROCESS_PID = 1, PROCESS_COMMAND = 3 };
enum { THREAD_TID = 1, THREAD_NAME, THREAD_PID };

static uint64_t thread_key(int64_t pid, int64_t tid)
{
    return hash_number((uint64_t)tid, (uint64_t)pid);
}

void tasks_name_process(struct reader *reader, int64_t pid, struct text name)
{
    if (name.size)
        map_put(&reader->tasks.process_names, (uint64_t)pid, names_add(&reader->strings, name));
}

void tasks_name_thread(struct reader *reader, int64_t pid, int64_t tid, struct text name)
{
    if (name.size)
        map_put(&reader->tasks.thread_names, thread_key(pid, tid),
                names_add(&reader->strings, name));
}

void tasks_read_tree(struct reader *reader, struct text tree)
{
    for (struct protobuf field = protobuf_of(tree); protobuf_next(&field);) {
        if (field.number == TREE_PROCESS) {
            struct text command = protobuf_find(field.bytes, PROCESS_COMMAND).bytes;
            tasks_name_process(reader, (int64_t)protobuf_find(field.bytes, PROCESS_PID).value,
                               text_split(&command, ' ')); /* its arguments are private */
        } else if (field.number == TREE_THREAD) {
            uint64_t tid = protobuf_find(field.bytes, THREAD_TID).value;
            int32_t pid = (int32_t)protobuf_find(field.bytes, THREAD_PID).value;
            if (pid > 0)
                map_put(&reader->tasks.parents, tid, (uint32_t)pid);
            tasks_name_thread(reader, pid, (int64_t)tid,
                              protobuf_find(field.bytes, THREAD_NAME).bytes);
        }
    }
}

uint32_t tasks_process(struct reader *reader, int64_t pid)
{
    uint32_t process = map_get(&reader->tasks.processes, (uint64_t)pid);
    if (process == NO_ID) {
        char id[24];
        snprintf(id, sizeof id, "%" PRId64, pid);
        process = sink_process(reader->sink, text_of(id));
        map_put(&reader->tasks.processes, (uint64_t)pid, process);
    }
    return process;
}

uint32_t tasks_thread(struct reader *reader, int64_t pid, int64_t tid)
{
    uint32_t thread = map_get(&reader->tasks.threads, thread_key(pid, tid));
    if (thread == NO_ID) {
        thread = sink_numbered_thread(reader->sink, tasks_process(reader, pid), tid);
        map_put(&reader->tasks.threads, thread_key(pid, tid), thread);
    }
    return thread;
}

static struct text name_of(const struct reader *reader, const struct map *names,
                           struct map_slot slot)
{
    return string_at(reader, slot.value == NO_ID ? NO_ID : map_get(names, slot.key));
}

void tasks_pass_names(struct reader *reader)
{
    struct tasks *tasks = &reader->tasks;
    for (size_t i = 0; i < tasks->processes.capacity; i++) {
        struct map_slot slot = tasks->processes.slots[i];
        struct text name = name_of(reader, &tasks->process_names, slot);
        if (!name.size)
            continue;
        sink_name_process(reader->sink, slot.value, name);
        sink_set_rank(reader->sink, slot.value, read_process_name(name).rank);
    }
    for (size_t i = 0; i < tasks->threads.capacity; i++) {
        struct text name = name_of(reader, &tasks->thread_names, tasks->threads.slots[i]);
        if (name.size)
            sink_name_thread(reader->sink, tasks->threads.slots[i].value, name);
    }
    map_free(&tasks->process_names);
    map_free(&tasks->thread_names);
    map_free(&tasks->parents);
    map_free(&tasks->processes);
    map_free(&tasks->threads);
}
